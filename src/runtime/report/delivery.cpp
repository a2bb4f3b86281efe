#include "report/delivery.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cstring>

#include "abi/mailbox.h"
#include "abi/run_folder.h"
#include "base/log.h"
#include "base/system_call.h"
#include "report/startup.h"

namespace omnisan {
namespace {

constinit Mailbox* mailbox = nullptr;
constinit std::atomic<int> deliveries_under_way{0};

Mailbox* map_mailbox_file(const char* folder) {
  Text path;
  path << folder << '/' << run_folder::kMailboxFile;
  const long file = kernel::openat(AT_FDCWD, path.c_str(), O_RDWR | O_CLOEXEC);
  if (failed(file)) return nullptr;
  struct stat status{};
  kernel::fstat(file, &status);
  const long address = kernel::mmap(0, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  kernel::close(file);
  return failed(address) ? nullptr : pointer_to<Mailbox>(address);
}

Mailbox* attach_mailbox_segment(std::string_view description) {
  const u64 id = take_number(description, ":", 10);
  const long address = kernel::shmat(id, nullptr, 0);
  if (failed(address)) return nullptr;
  // In another namespace, or after the run, the id may be a stranger's.
  if (pointer_to<Mailbox>(address)->token == take_number(description, ":", 10)) return pointer_to<Mailbox>(address);
  kernel::shmdt(address);
  return nullptr;
}

bool post(std::string_view line) {
  if (mailbox == nullptr) return false;
  const u64 offset = mailbox->claimed.fetch_add(line.size());
  if (offset + line.size() > mailbox->capacity) return false;
  std::memcpy(mailbox->text() + offset, line.data(), line.size());
  return true;
}

bool append_record(const char* folder, std::string_view line, const Verdict& verdict) {
  Text path;
  path << folder << "/omnisan-" << process_id()
       << (verdict.is_unconfirmed ? run_folder::kUnconfirmedExtension : run_folder::kRecordsExtension);
  if (append_to_file(path.c_str(), line)) return true;
  Text problem;
  warn((problem << "cannot record a finding in " << path.view()).view());
  return false;
}

}  // namespace

void start_delivery(const char* segment) {
  if (surroundings.run_folder != nullptr) mailbox = map_mailbox_file(surroundings.run_folder);
  if (mailbox == nullptr && segment != nullptr) mailbox = attach_mailbox_segment(segment);
  if (mailbox != nullptr) ++mailbox->started_processes;
  if (surroundings.findings_dir != nullptr) {
    Text path;
    append_to_file((path << surroundings.findings_dir << '/' << run_folder::kCheckedFile).c_str(), "");
  }
}

Delivery::Delivery(bool can_fail_run) : is_counted_(can_fail_run && mailbox != nullptr) {
  ++deliveries_under_way;
  if (is_counted_) ++mailbox->undelivered;
}

Delivery::~Delivery() {
  if (is_counted_ && !is_lost_) --mailbox->undelivered;
  --deliveries_under_way;
}

void Delivery::send(const Finding& finding, const Verdict& verdict) {
  const bool has_run = mailbox != nullptr || surroundings.run_folder != nullptr;
  if (!has_run && surroundings.findings_dir == nullptr) return;
  Text record;
  write_json_record(record, finding, verdict);
  const std::string_view line = record.view();
  if (has_run) {
    const bool is_whole = line.ends_with('\n');  // memory may have run out
    const bool has_arrived =
        is_whole &&
        (post(line) || (surroundings.run_folder != nullptr && append_record(surroundings.run_folder, line, verdict)));
    is_lost_ = !has_arrived && verdict.suppression == nullptr;
  }
  if (surroundings.findings_dir != nullptr) append_record(surroundings.findings_dir, line, verdict);
}

void wait_for_deliveries() {
  // Not for ever: the other thread may be stuck on a full pipe.
  constexpr int kMostNaps = 5000;
  const long nap[2] = {0, 1'000'000};
  for (int naps = 0; naps < kMostNaps && deliveries_under_way != 0; ++naps) kernel::nanosleep(nap, nullptr);
}

}  // namespace omnisan
