#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "stepbench/support/errors.hpp"

// Splits text into rows of cells, and reads the number in a cell.
namespace stepbench::timings {

struct Row {
  std::size_t line;
  std::vector<std::string> cells;
  std::size_t width = 0;  ///< with the empty cells at its end, which `cells` leaves out
};

InputError too_many_cells(std::size_t line, std::size_t cells, std::size_t expected);

/// A `separator` that leaves each line whole.
inline constexpr char no_separator = '\0';

/// Splits CSV into rows of trimmed cells. With a `separator` of ' ', any run of blanks separates
/// cells, except the blank in "9.5 ms". Empty rows and lines that start with # are left out.
std::vector<Row> split_rows(std::string_view text, char separator);

/// A cell that looks like a number: "1 234,5 ms" has the digits "1234,5" and 1e6 ns to its unit.
struct Numeral {
  std::string digits;
  std::optional<double> ns_per_unit;
};

inline constexpr std::string_view no_unit_message =
    "the numbers have no unit; give it with --unit ns, us, ms or s";

std::optional<Numeral> numeral_in(std::string_view cell);

/// The numeral's value, with `decimal` as the decimal mark and the other of '.' and ',' between
/// groups of digits.
std::optional<double> value_of(const Numeral& numeral, char decimal);

}  // namespace stepbench::timings
