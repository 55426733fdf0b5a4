#pragma once

#include <string_view>

namespace stepbench::cli {

/// Opens /dev/null for reading in place of each closed standard stream, so that no file of ours or
/// of the workload's gets its number. Writing to it still fails.
void fill_closed_streams();

/// Keeps standard output for the result alone. From now until the process ends, whatever else is
/// written there goes to standard error.
void reserve_standard_output();

/// Undoes that, for a program that runs a further command.
void release_standard_output();

/// Where the result goes.
int result_descriptor();

/// Writes a line to standard error, as printable text. It gives up if nobody reads that for a
/// second.
void tell(std::string_view line);

/// Throws Error if it cannot be written.
void print_result_text(std::string_view text);

}  // namespace stepbench::cli
