#pragma once

#include <cstdint>
#include <span>

#include "stepbench/report/html/windows.hpp"
#include "stepbench/result/result.hpp"
#include "stepbench/support/json_writer.hpp"

// The JSON that the page's script reads. Every figure that it shows is in here, ready made.
namespace stepbench::html {

/// The result without its long series, the figures that follow from it, its graph and timeline,
/// and the same, more briefly and with no timeline, for each of its arms or ranks.
void write_view(JsonWriter& json, const Result& result, std::int64_t max_events);

/// What touches `windows`, with times counted from `extent.start_ns`.
void write_timeline(JsonWriter& json, const Trace& trace, const Window& extent,
                    std::span<const Window> windows);

}  // namespace stepbench::html
