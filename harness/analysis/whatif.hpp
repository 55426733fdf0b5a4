#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "stepbench/harness/analysis/analyze_options.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench {

struct WhatIfOptions {
  /// Each gets a prediction, such as "workers=4" or "no_sync+speed=encoder:2". With none, the
  /// result lists the changes that gain most.
  std::vector<std::string> changes{};

  /// The CPUs that one rank may use. A run knows them; a trace from elsewhere does not.
  std::optional<std::int64_t> cpus{};
  /// The workers of the DataLoader that was traced, where the trace does not say.
  std::optional<std::int64_t> recorded_workers{};
  /// The launches that a stream's queue holds, where the trace does not show it. The default is
  /// 1,024.
  std::optional<std::int64_t> queue_depth{};

  AnalyzeOptions analyze{};  ///< how a trace file is read
};

/// The result of a saved run, a job's folder or trace files, with the predictions in `what_if`. A
/// change that the trace cannot support is in `refusals` instead. Throws InputError for a change
/// that is malformed, or names something that the step does not have.
Result whatif(const std::vector<std::filesystem::path>& paths, const WhatIfOptions& options = {});

/// The same for a result, as from `run`, `analyze` or `load`.
Result whatif(Result result, const WhatIfOptions& options = {});

/// "no prediction for …: …" for each of the result's refusals, or "" if it has none.
std::string refusals_of(const Result& result);

}  // namespace stepbench
