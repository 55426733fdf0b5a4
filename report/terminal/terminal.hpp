#pragma once

#include <iosfwd>

#include "stepbench/report/terminal/screen.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench {

/// The settings for printing to a file descriptor: colour only on a terminal and without NO_COLOR,
/// and the terminal's width or COLUMNS, up to 100.
Terminal terminal_for(int descriptor);

/// Prints the report: the answer first, and then the evidence.
void print(const Result& result, std::ostream& out, const Terminal& terminal);

/// Prints only the predictions, as `bench whatif` does. With `detail`, each has what it assumes.
void print_predictions(const Result& result, std::ostream& out, const Terminal& terminal);

/// Prints for the terminal behind std::cout or std::cerr, and plain text to any other stream.
std::ostream& operator<<(std::ostream& out, const Result& result);

}  // namespace stepbench
