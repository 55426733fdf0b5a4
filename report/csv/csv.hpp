#pragma once

#include <iosfwd>

#include "stepbench/result/result.hpp"

// RFC 4180 in UTF-8, with times in nanoseconds. A job's files hold every rank. Text that a
// spreadsheet would run as a formula gets an apostrophe in front.
namespace stepbench {

/// A line for each step with a ledger. A row that was not measured is empty.
void write_steps_csv(const Result& result, std::ostream& out);

/// A line for each op.
void write_ops_csv(const Result& result, std::ostream& out);

}  // namespace stepbench
