// Where the runtime's text goes: the destination that the option log_path names.
#pragma once

#include <string_view>

#include "base/text.h"

namespace omnisan {

// "stderr", "stdout", or a file's name without its ".PID". A relative one is fixed against the present folder.
void set_log_path(std::string_view path);

void set_log_descriptor(int descriptor);

// This process's log file. Nothing if the log goes to a descriptor.
void write_log_file_name(Writer& out);

bool log_is_terminal();

// A daemon closes its standard error, and the next file that it opens gets that number. So from the first of these
// calls until the program copies a descriptor there, the log goes to the file omnisan-log.PID in the spare folder.
void note_log_may_close(u32 first_descriptor, u32 last_descriptor);
void note_log_may_be_redirected(int descriptor);
void set_spare_log_folder(std::string_view folder);

// Text that cannot be written to the log file goes to standard error.
void write_log(std::string_view text);

// Logs each line of `message` behind "==PID==WARNING: OmniSanitizer: ".
void warn(std::string_view message);

// A lasting copy of `path` that holds after the program has changed its folder.
const char* keep_absolute_path(std::string_view path);

// Makes the file and its folders if need be. It is opened anew each time, since the program may close any descriptor.
bool append_to_file(const char* path, std::string_view text);

void write_program_path(Writer& out);

}  // namespace omnisan
