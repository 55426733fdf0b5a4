#pragma once

#include "stepbench/cli/command.hpp"

// One for each file in cli/commands/.
namespace stepbench::cli {

Command run_command();
Command compare_command();
Command suite_command();
Command latency_command();
Command stats_command();
Command analyze_command();
Command whatif_command();
Command record_command();
Command report_command();
Command doctor_command();
Command list_command();
Command rules_command();
Command schema_command();
Command worker_command();
Command rescue_command();

}  // namespace stepbench::cli
