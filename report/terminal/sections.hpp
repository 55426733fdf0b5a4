#pragma once

#include "stepbench/report/terminal/page.hpp"
#include "stepbench/result/result.hpp"

// The parts of the terminal report. Each prints nothing for a result that has nothing for it.
namespace stepbench::terminal {

void heading_section(Page& page, const Result& result);
void timing_section(Page& page, const Result& result);
/// The statistics beyond the step time itself, and the warm-up.
void samples_section(Page& page, const Result& result);
void costs_section(Page& page, const Result& result);
void attribution_section(Page& page, const Result& result);
void latency_section(Page& page, const Result& result);
void ledger_section(Page& page, const Result& result);
void ops_section(Page& page, const Result& result);
void critical_path_section(Page& page, const Result& result);
void sampling_section(Page& page, const Result& result);
void collected_section(Page& page, const Result& result);
void gpu_section(Page& page, const Result& result);
void input_section(Page& page, const Result& result);
void comparison_section(Page& page, const Result& result);
void findings_section(Page& page, const Result& result);
/// The best few predictions, within a whole report.
void what_if_section(Page& page, const Result& result);
/// All of them, as the answer of `bench whatif`.
void predictions_section(Page& page, const Result& result);

}  // namespace stepbench::terminal
