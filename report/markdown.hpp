#pragma once

#include <iosfwd>

#include "stepbench/result/result.hpp"

namespace stepbench {

/// Tables for a pull request: a comparison's verdicts and changes, or a run's figures and ledger;
/// then the findings.
void write_markdown(const Result& result, std::ostream& out);

}  // namespace stepbench
