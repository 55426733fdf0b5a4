#pragma once

#include "stepbench/report/terminal/page.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench::terminal {

/// The file that the result came from, and what was repaired in it.
void source_section(Page& page, const Result& result);
/// An imported trace's steps, and those left out of the statistics.
void steps_section(Page& page, const Result& result);
/// Why the device was idle, and which ops its work came from.
void device_section(Page& page, const Result& result);
/// An imported trace's largest gaps.
void gaps_section(Page& page, const Result& result);
void ranks_section(Page& page, const Result& result);

}  // namespace stepbench::terminal
