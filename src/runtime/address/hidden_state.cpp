#include "address/hidden_state.h"

#include <atomic>

#include "base/allocator.h"
#include "base/log.h"

namespace omnisan {
namespace {

struct HiddenState {
  std::atomic<u64> key;
  std::atomic<const char*> name;
};

// The built-in contracts have some thirty names.
constinit HiddenState hidden_states[1024] = {};
constinit std::atomic<bool> is_out_of_hidden_states{false};

}  // namespace

Range place_of_hidden_state(u64 key, const char* name) {
  for (usize step = 0; step < std::size(hidden_states); ++step) {
    HiddenState& state = hidden_states[(hash_mix(key) + step) % std::size(hidden_states)];
    u64 found = state.key.load();
    // The name may go away with its module.
    if (found == 0 && state.key.compare_exchange_strong(found, key)) state.name = keep_string(name);
    if (found == 0 || found == key) return {address_of(&state), address_of(&state) + 1};
  }
  if (!is_out_of_hidden_states.exchange(true)) warn("the contracts name too much hidden state; some is not checked");
  return {};
}

const char* name_of_hidden_state(uptr address) {
  const usize index = (address - address_of(hidden_states)) / sizeof(HiddenState);
  return index < std::size(hidden_states) ? hidden_states[index].name.load() : nullptr;
}

}  // namespace omnisan
