#pragma once

#include <iosfwd>
#include <vector>

#include "stepbench/harness/doctor/check.hpp"
#include "stepbench/report/terminal/terminal.hpp"

namespace stepbench {

void print(const std::vector<Check>& checks, std::ostream& out, const Terminal& terminal);

/// {"healthy": bool, "checks": [{"name", "health", "summary", "fix", "details"}]}
void write_json(const std::vector<Check>& checks, std::ostream& out);

}  // namespace stepbench
