// What `omnisan run` and the processes under it agree on. It lasts for one run, so it needs no version.
#pragma once

namespace omnisan::run_folder {

// Names the folder. It is no part of OMNISAN_OPTIONS, which a test may well replace.
inline constexpr char kVariable[] = "OMNISAN_RUN_FOLDER";

// Files in it, beside the records of each process.
inline constexpr char kStartedFile[] = "started";            // each process appends a byte
inline constexpr char kSuppressionsFile[] = "suppressions";  // the paths of suppression files, one on each line
inline constexpr char kBaselineFile[] = "baseline";          // a suppression file of the known fingerprints

// Stands for the file of those entries in a record.
inline constexpr char kBaselineSource[] = "--baseline";

// Patterns, between colons, for the names of the plain programs that get the runtime preloaded.
inline constexpr char kHostsVariable[] = "OMNISAN_HOSTS";
// Set while such a program starts.
inline constexpr char kHostedVariable[] = "OMNISAN_HOSTED";

}  // namespace omnisan::run_folder
