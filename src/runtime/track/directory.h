// The folder that holds one user's tracker files, each named PID.track, and their baselines, PID.NAME.baseline.
#pragma once

#include "base/text.h"

namespace omnisan::track {

using Path = FixedText<1024>;

inline constexpr std::string_view kFileSuffix = ".track";
inline constexpr std::string_view kBaselineSuffix = ".baseline";
inline constexpr usize kDeadFilesKept = 16;

inline constexpr const char* kDirectoryVariable = "OMNISAN_TRACK_DIR";

// Keeps a copy of that variable's value, which may be null: the program may change its environment before it forks.
void choose_directory(const char* path);

// The chosen folder, or else one in memory that is named after the user.
void write_directory(Writer& out);
void write_file_path(Writer& out, int pid);

// Makes the folder if it is missing. Returns what is wrong with it, or null if it is this user's alone.
const char* prepare_directory();

// Of the processes that exited, and apart from them of those that were killed, keeps the files of the newest
// kDeadFilesKept, within a size and an age. Removes the others and their baselines.
void prune_directory();

// When the process started, in clock ticks since boot. Zero if it has ended, even if nobody has waited for it yet.
u64 start_ticks_of(int pid);

}  // namespace omnisan::track
