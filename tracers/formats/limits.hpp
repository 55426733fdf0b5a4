#pragma once

#include <cstddef>

#include "stepbench/support/clock.hpp"
#include "stepbench/support/errors.hpp"

// docs/trace-formats.md states each of these.
namespace stepbench::formats {

inline constexpr int max_nesting = 128;
inline constexpr std::size_t max_name_bytes = std::size_t{64} << 10;
/// The largest size of one event, or of any other member of the file's outermost object.
inline constexpr std::size_t max_item_bytes = std::size_t{256} << 20;
inline constexpr std::size_t max_lanes = 100'000;
inline constexpr std::size_t max_ranks_in_file = 1024;
inline constexpr std::size_t max_rules_bytes = std::size_t{1} << 20;
/// The year 2096 in Unix time. The difference of two such times fits 64 bits.
inline constexpr Ns max_time_ns = 4'000'000'000'000'000'000;
inline constexpr Ns max_duration_ns = 1'000'000'000'000'000;

/// Why a file cannot be read as a trace. The entry point puts the file's name in front.
class BadTrace : public InputError {
 public:
  using InputError::InputError;
};

/// The trace has no range of the name that the user gave for its steps.
class NoSuchStep : public BadTrace {
 public:
  using BadTrace::BadTrace;
};

}  // namespace stepbench::formats
