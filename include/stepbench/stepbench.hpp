#pragma once

// The API that most programs need. docs/cpp-api.md describes it.

#include "stepbench/cli/bench_main.hpp"
#include "stepbench/harness/analysis/analyze.hpp"
#include "stepbench/harness/analysis/load.hpp"
#include "stepbench/harness/analysis/whatif.hpp"
#include "stepbench/harness/compare/compare.hpp"
#include "stepbench/harness/latency/measure_latency.hpp"
#include "stepbench/harness/loop/loop_profiler.hpp"
#include "stepbench/harness/registry.hpp"
#include "stepbench/harness/run/cold_start.hpp"
#include "stepbench/harness/run/run.hpp"
#include "stepbench/report/json/google_benchmark_writer.hpp"
#include "stepbench/report/markdown.hpp"
#include "stepbench/report/run_folder.hpp"
#include "stepbench/report/terminal/terminal.hpp"
#include "stepbench/result/json/result_json.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/version.hpp"
#include "stepbench/tracers/host/span.hpp"
#include "stepbench/tracers/sampler/sampler.hpp"
