// The threads and thread pools of Qt 5 and 6.
#include "entry/models/qt.h"
#include "foreign/loaded_module.h"
#include "foreign/means.h"
#include "sync/libraries.h"
#include "sync/sync.h"

namespace omnisan {
namespace {

// Its private pointer, to which no instrumented code writes.
uptr name_of_thread(uptr object) { return object + sizeof(uptr); }

// True if the thread goes straight into a `run` of the program's, or into the function of QThread::create.
bool runs_programs_function(uptr object) {
  constexpr usize kPlaceOfRun = 12;
  const uptr run = (*pointer_to<const uptr*>(object))[kPlaceOfRun];
  const uptr event_loop = address_of(qt_functions.run_event_loop);
  if (run == event_loop) return false;
  const std::optional<LoadedModule> owner = LoadedModule::at(run);
  const std::optional<LoadedModule> core = LoadedModule::at(event_loop);
  return (owner && core && owner->identity() == core->identity()) || judge_function(run) == nullptr;
}

uptr start_thread(const ModelledCall& call) {
  const uptr object = call.arguments[0];
  next_worker = {.releases_at = name_of_thread(object)};
  in_runtime([&](Thread&) { next_worker.starts_alone = runs_programs_function(object); });
  const uptr result = call.forward();
  next_worker = {};
  return result;
}

// The two names differ, so that one task does not come before the next for certain.
uptr tasks_given_to(uptr pool) { return outlasting_name(pool); }
uptr tasks_done_by(uptr pool) { return outlasting_name(pool + 1); }

// A pool also starts threads that the model does not hear of, so the call stays a possible order.
uptr forward_as_undescribed(const ModelledCall& call) {
  if (!call.caller.instrumented) return call.forward();
  in_runtime([&](Thread& thread) { enter_library(thread, {.undescribed = judge_function(address_of(call.real))}); });
  const uptr result = call.forward();
  in_runtime(leave_current_library);
  return result;
}

uptr give_task(const ModelledCall& call) {
  const uptr pool = call.arguments[0];
  in_runtime([&](Thread& thread) { release_at(thread, tasks_given_to(pool)); });
  next_worker = {.acquires_at = tasks_given_to(pool), .releases_at = tasks_done_by(pool)};
  const uptr result = forward_as_undescribed(call);
  next_worker = {};
  return result;
}

uptr wait_for_tasks(const ModelledCall& call, bool may_give_up) {
  const uptr result = forward_as_undescribed(call);
  if (may_give_up && !as_bool(result)) return result;
  in_runtime([&](Thread& thread) { acquire_at(thread, tasks_done_by(call.arguments[0])); });
  return result;
}

uptr ask_whether_running(const ModelledCall& call) {
  const uptr result = call.forward();
  if (!as_bool(result)) in_runtime([&](Thread& thread) { acquire_at(thread, name_of_thread(call.arguments[0])); });
  return result;
}

}  // namespace

// clang-format off
OMNISAN_QT("QThread::start", "_ZN7QThread5startENS_8PriorityE", start_thread(call))
OMNISAN_QT("QThread::wait(QDeadlineTimer)", "_ZN7QThread4waitE14QDeadlineTimer", acquire_if_true(call, name_of_thread(a)))
OMNISAN_QT("QThread::wait(unsigned long)", "_ZN7QThread4waitEm", acquire_if_true(call, name_of_thread(a)))
OMNISAN_QT("QThread::isFinished", "_ZNK7QThread10isFinishedEv", acquire_if_true(call, name_of_thread(a)))
OMNISAN_QT("QThread::isRunning", "_ZNK7QThread9isRunningEv", ask_whether_running(call))

OMNISAN_QT("QThreadPool::start(QRunnable*)", "_ZN11QThreadPool5startEP9QRunnablei", give_task(call))
OMNISAN_QT("QThreadPool::start(std::function)", "_ZN11QThreadPool5startESt8functionIFvvEEi", give_task(call))
OMNISAN_QT("QThreadPool::tryStart(QRunnable*)", "_ZN11QThreadPool8tryStartEP9QRunnable", give_task(call))
OMNISAN_QT("QThreadPool::tryStart(std::function)", "_ZN11QThreadPool8tryStartESt8functionIFvvEE", give_task(call))
OMNISAN_QT("QThreadPool::startOnReservedThread(QRunnable*)", "_ZN11QThreadPool21startOnReservedThreadEP9QRunnable", give_task(call))
OMNISAN_QT("QThreadPool::startOnReservedThread(std::function)", "_ZN11QThreadPool21startOnReservedThreadESt8functionIFvvEE", give_task(call))
OMNISAN_QT("QThreadPool::waitForDone(int)", "_ZN11QThreadPool11waitForDoneEi", wait_for_tasks(call, true))
OMNISAN_QT("QThreadPool::waitForDone(QDeadlineTimer)", "_ZN11QThreadPool11waitForDoneE14QDeadlineTimer", wait_for_tasks(call, true))
OMNISAN_QT("QThreadPool::~QThreadPool", "_ZN11QThreadPoolD1Ev", wait_for_tasks(call, false))
// clang-format on

}  // namespace omnisan
