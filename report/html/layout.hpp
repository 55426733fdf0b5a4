#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "stepbench/report/html/windows.hpp"

// A trace as the timeline draws it. Its string views point into the trace's names.
namespace stepbench::html {

/// The properties that all slices of one type share.
struct SliceType {
  std::string_view name{};
  Category category = Category::group;
  std::string_view kind{};  ///< an event's, or "step" or "ledger"
};

struct Slice {
  Ns start_ns = 0;
  Ns end_ns = 0;
  std::uint32_t type = 0;
  std::int64_t value = 0;  ///< a step's number, or a copy's bytes
};

/// One line of a track. Its slices are disjoint and in order, so the page can search them.
struct Lane {
  TrackId track = 0;
  std::string_view holds{};  ///< steps, ledger, events or off_cpu
  std::vector<Slice> slices{};
};

struct Arrow {
  Ns from_ns = 0;
  Ns to_ns = 0;
  std::uint32_t from_lane = 0;
  std::uint32_t to_lane = 0;
};

struct Layout {
  std::vector<SliceType> types{};
  std::vector<Lane> lanes{};
  std::vector<Arrow> arrows{};  ///< in order of `from_ns`
  std::int64_t events = 0;      ///< how many of the trace's are in the lanes
  std::int64_t steps = 0;
  std::int64_t too_deep = 0;  ///< left out, as `most_lanes` others were open on their track
};

inline constexpr std::size_t most_lanes = 64;

/// Lays out the events that overlap `windows`.
Layout lay_out(const Trace& trace, std::span<const Window> windows);

}  // namespace stepbench::html
