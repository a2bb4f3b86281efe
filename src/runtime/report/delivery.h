// Brings records to `omnisan run` and to the folder of the option findings_dir.
#pragma once

#include "report/json_record.h"

namespace omnisan {

// At start, once `surroundings` has its folders. `segment` is the value of run_folder::kSegmentVariable, or null.
void start_delivery(const char* segment);

// Covers each step of telling a finding that opens files, for which a seccomp filter may kill the process. One that
// ends meanwhile has lost a finding, which `omnisan run` learns.
class Delivery {
 public:
  explicit Delivery(bool can_fail_run);
  ~Delivery();
  Delivery(const Delivery&) = delete;
  Delivery& operator=(const Delivery&) = delete;

  void send(const Finding& finding, const Verdict& verdict);

 private:
  bool is_counted_;
  bool is_lost_ = false;
};

// Gives other threads a moment to finish theirs.
void wait_for_deliveries();

}  // namespace omnisan
