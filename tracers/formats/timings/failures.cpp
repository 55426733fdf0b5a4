#include "stepbench/tracers/formats/timings/failures.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <array>
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/tracers/formats/timings/headings.hpp"

namespace stepbench::timings {
namespace {

// These take a cell in lower case that is not empty.

bool says_no(const std::string& cell) {
  return to_number(cell) == 0.0 || cell == "false" || cell == "no" || cell == "n";
}

bool holds_error(const std::string& cell) {
  constexpr std::array no_error{"-", "na", "n/a", "nan", "null", "none", "ok", "success", "[]"};
  return !says_no(cell) && std::ranges::count(no_error, cell) == 0;
}

bool names_a_failure(const std::string& cell) {
  return has_word(cell, {"error", "err", "fail", "failed", "failure", "timeout", "timed", "crashed",
                         "oom", "aborted", "cancelled", "canceled", "exception", "rejected"});
}

bool is_failed_status(const std::string& cell) {
  return to_number(cell).value_or(0) >= 400 || names_a_failure(cell);
}

// Load generators write 0 where no response came.
bool is_failed_http(const std::string& cell) {
  return to_number(cell) == 0.0 || is_failed_status(cell);
}

bool is_failed_exit(const std::string& cell) {
  return to_number(cell).value_or(0) != 0 || is_failed_status(cell);
}

template <class Holds>
bool any_number(const Table& table, std::size_t column, Holds holds) {
  return std::ranges::any_of(table.rows, [&](const Row& row) {
    const auto number = to_number(cell_at(row, column));
    return number && holds(*number);
  });
}

}  // namespace

Failures::Failures(const Table& table) {
  for (std::size_t i = 0; i < table.headings.size(); ++i) {
    const std::string& heading = table.headings[i];
    // A training error of 0.12 is a metric, and so is a count of the errors so far.
    if (!names_an_outcome(heading) ||
        any_number(table, i, [](double number) { return number != std::trunc(number); }) ||
        has_word(heading, {"rate", "total", "count", "num", "train", "val", "test", "std", "abs"}))
      continue;
    const bool http = !has_word(heading, {"exit", "return", "returncode"}) &&
                      any_number(table, i, [](double code) { return code >= 200 && code < 300; });
    if (has_word(heading, {"result"}) && !has_word(heading, {"code", "status"})) {
      signs_.push_back({i, heading, names_a_failure});  // a number there is the program's answer
    } else if (has_word(heading, {"success", "succeeded", "ok", "passed"})) {
      signs_.push_back({i, heading, says_no});
    } else if (has_word(heading, {"error", "err", "exception", "failure", "failed"})) {
      signs_.push_back({i, heading, holds_error});
    } else if (has_word(heading,
                        {"exit", "return", "returncode", "status", "outcome", "response"}) ||
               http) {
      signs_.push_back({i, heading, http ? is_failed_http : is_failed_exit});
    }
  }
}

std::string Failures::of(const Row& row) const {
  for (const Sign& sign : signs_) {
    const std::string_view cell = cell_at(row, sign.column);
    if (!cell.empty() && sign.failed(lower_case(cell)))
      return fmt::format("{} '{:.80}'", sign.heading, cell);
  }
  return {};
}

}  // namespace stepbench::timings
