#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>

#include "stepbench/result/result.hpp"

namespace stepbench {

struct HtmlOptions {
  /// Beyond about this many events, the timeline keeps some steps whole and leaves the rest out.
  /// The default is 1,500,000 for an imported trace or a fixed number of steps. For other runs it
  /// is low enough to keep the page under 500 kB.
  std::optional<std::int64_t> max_events{};
};

/// Writes report.html: one page that needs no other file. Without `result.trace` it has no
/// timeline.
void write_html(const Result& result, std::ostream& out);
void write_html(const Result& result, std::ostream& out, const HtmlOptions& options);

}  // namespace stepbench
