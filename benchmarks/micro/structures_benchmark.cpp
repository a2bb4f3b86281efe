// What the stack depot and the ring buffer cost on the paths of malloc and free.
#include <benchmark/benchmark.h>

#include <memory>
#include <mutex>
#include <random>
#include <vector>

#include "base/containers/ring_buffer.h"
#include "depot/stack_depot.h"

namespace omnisan {
namespace {

constexpr usize kStacks = 1024;

// As in a real program, the stacks share their outer frames and each function calls only a few others.
std::vector<std::vector<uptr>> make_stacks(usize depth) {
  std::mt19937_64 random(1);
  std::vector<std::vector<uptr>> stacks(kStacks, std::vector<uptr>(depth));
  for (std::vector<uptr>& frames : stacks)
    for (usize index = 0; index < depth; ++index)
      frames[index] = 0x400000 + index * 0x100 + (index < 5 ? random() % 4 : 0);
  return stacks;
}

StackDepot& shared_depot() {
  static StackDepot depot;
  static std::once_flag mapped;
  std::call_once(mapped, [] { depot.nodes().map(1 << 24, "the stack depot"); });
  return depot;
}

void put_known_stack(benchmark::State& state) {
  StackDepot& depot = shared_depot();
  const auto stacks = make_stacks(state.range(0));
  for (const auto& frames : stacks) depot.put(frames);
  usize next = 0;
  for (auto _ : state) benchmark::DoNotOptimize(depot.put(stacks[next++ % kStacks]));
}
BENCHMARK(put_known_stack)->Arg(8)->Arg(64)->ThreadRange(1, 2);

void get_stack(benchmark::State& state) {
  StackDepot& depot = shared_depot();
  std::vector<StackId> ids;
  for (const auto& frames : make_stacks(state.range(0))) ids.push_back(depot.put(frames));
  std::vector<uptr> frames(state.range(0));
  usize next = 0;
  for (auto _ : state) benchmark::DoNotOptimize(depot.get(ids[next++ % kStacks], frames));
}
BENCHMARK(get_stack)->Arg(8)->Arg(64);

void extend_through_cache(benchmark::State& state) {
  StackDepot& depot = shared_depot();
  const auto cache = std::make_unique<StackCache>();
  const StackId caller = depot.put(make_stacks(16)[0]);
  uptr next = 0;
  for (auto _ : state) benchmark::DoNotOptimize(cache->extend(depot, caller, 0x500000 + next++ % 16 * 5));
}
BENCHMARK(extend_through_cache);

void extend_by_new_frame(benchmark::State& state) {
  StackDepot& depot = shared_depot();
  static uptr next_pc = 0x600000;
  StackId stack = 0;
  for (auto _ : state) benchmark::DoNotOptimize(stack = depot.extend(stack, next_pc++));
}
// Each step takes a node for good.
BENCHMARK(extend_by_new_frame)->Iterations(1 << 20);

void push_into_ring_buffer(benchmark::State& state) {
  RingBuffer<Range> ring(state.range(0));
  uptr address = 0;
  for (auto _ : state) {
    ring.push({address, address + 16});
    address += 16;
    benchmark::ClobberMemory();
  }
  benchmark::DoNotOptimize(ring[0]);
}
BENCHMARK(push_into_ring_buffer)->Arg(1 << 10)->Arg(1 << 20);

}  // namespace
}  // namespace omnisan
