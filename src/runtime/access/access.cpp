#include "access/access.h"

#include "address/address.h"
#include "address/guards/variable_guards.h"
#include "explore/explore.h"
#include "race/race.h"
#include "uninit/uninit.h"

namespace omnisan {

bool check_access(Thread& thread, const Access& access) {
  if (access.range.begin == access.range.end) return true;
  if (announces_accesses(thread)) [[unlikely]]
    explore::announce_access(thread, access);
  if (!(has_planes(access.range) && is_addressable(access.range)) && !check_address(thread, access)) {
    if (access.writes()) excuse_damage_in_frames(access.range);
    return false;
  }
  if (thread.ignores.accesses != 0) {
    if (access.writes() && thread.ignores.synchronization != 0) forget_overwritten(access.range);
    return true;
  }
  if (tracking_races()) {
    if (access.wants(kChecksRace)) check_race(thread, access);
  } else if (access.writes()) {
    forget_history(access.range);
  }
  return true;
}

void check_use_of_range(Thread& thread, const Access& access) {
  if (check_access(thread, access) && access.wants(kChecksValue)) check_initialized(thread, access);
}

}  // namespace omnisan
