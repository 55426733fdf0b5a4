#pragma once

#include <cstdint>
#include <span>

#include "stepbench/report/html/windows.hpp"
#include "stepbench/result/result.hpp"
#include "stepbench/support/json_writer.hpp"

// The JSON that the page's script reads. The script computes no statistics of its own.
namespace stepbench::html {

/// Writes the result (without its long lists), the figures derived from it, its step graph and its
/// timeline. Each arm or rank gets a shorter form of the same, without a timeline.
void write_view(JsonWriter& json, const Result& result, std::int64_t max_events);

/// Writes the events that overlap `windows`, with times counted from `extent.start_ns`.
void write_timeline(JsonWriter& json, const Trace& trace, const Window& extent,
                    std::span<const Window> windows);

}  // namespace stepbench::html
