#pragma once

#include "stepbench/report/attribution_text.hpp"
#include "stepbench/report/terminal/page.hpp"

namespace stepbench::terminal {

/// Shows the table after a gap, without its empty columns. It shows nothing if it has no rows.
void show_table(Page& page, const TextTable& table);

}  // namespace stepbench::terminal
