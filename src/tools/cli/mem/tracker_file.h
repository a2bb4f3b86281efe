// A checked copy of a tracker file, taken without any help from the process that writes it.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "track/file_format.h"

namespace omnisan::mem {

// Throws if the folder is not this user's alone.
std::filesystem::path tracker_directory();

// The processes that have a file, in rising order.
std::vector<int> tracked_pids();

class TrackerFile {
 public:
  // Throws std::runtime_error if the file is missing, damaged or of another version. Afterwards every index in it
  // is within its table, every stack ends, and the regions are disjoint.
  explicit TrackerFile(int pid);

  const track::File* operator->() const { return file_.get(); }
  u64 inode() const { return inode_; }

 private:
  struct Unmap {
    void operator()(track::File* file) const;
  };

  std::unique_ptr<track::File, Unmap> file_;
  u64 inode_ = 0;
};

}  // namespace omnisan::mem
