// What `omnisan run` and the processes under it agree on. It lasts for one run, so it needs no version.
#pragma once

namespace omnisan::run_folder {

// Names the folder. It is no part of OMNISAN_OPTIONS, which a test may well replace.
inline constexpr char kVariable[] = "OMNISAN_RUN_FOLDER";

// "ID:TOKEN" of a second mailbox in System V shared memory, for a process that cannot see the folder when it starts.
inline constexpr char kSegmentVariable[] = "OMNISAN_RUN_SEGMENT";

// Of the files of records, here and in a findings_dir. Readers that know no unconfirmed races take only the first.
inline constexpr char kRecordsExtension[] = ".jsonl";
inline constexpr char kUnconfirmedExtension[] = ".unconfirmed";
// An empty file, which tells a findings_dir without findings from one that no process has used.
inline constexpr char kCheckedFile[] = "omnisan.checked";

// Files in the folder, beside the records that did not fit into the mailbox.
inline constexpr char kMailboxFile[] = "mailbox";            // see abi/mailbox.h
inline constexpr char kSuppressionsFile[] = "suppressions";  // the paths of suppression files, one on each line
inline constexpr char kBaselineFile[] = "baseline";          // a suppression file of the known fingerprints

// Stands for the file of those entries in a record.
inline constexpr char kBaselineSource[] = "--baseline";

// Patterns, between colons, for the names of the plain programs that get the runtime preloaded.
inline constexpr char kHostsVariable[] = "OMNISAN_HOSTS";
// Set while such a program starts.
inline constexpr char kHostedVariable[] = "OMNISAN_HOSTED";

}  // namespace omnisan::run_folder
