#pragma once

#include <cstdint>
#include <optional>

#include "stepbench/tracers/formats/trace_file.hpp"

namespace stepbench::formats {

enum class Damage : std::uint8_t {
  bare_quote,
  bare_backslash,
  control_character,
  invalid_utf8,
  non_finite_number,
  stray_comma,
  long_name,
  too_deep,
  broken_event,
  broken_header,
  broken_plane,
  joined_traces,
  missing_end,
  cut_short,
};

inline constexpr int damage_kinds = static_cast<int>(Damage::cut_short) + 1;

/// The kinds of damage met in one event.
struct DamageSet {
  unsigned bits = 0;

  void add(Damage damage) { bits |= 1U << static_cast<unsigned>(damage); }
  bool has(Damage damage) const { return (bits >> static_cast<unsigned>(damage) & 1U) != 0; }
};

/// Counts the damage in the file's `quality`, and lists the first few places of each kind.
void note_damage(TraceFile& file, Damage damage, std::int64_t byte,
                 std::optional<std::int64_t> line = {});

/// Records that the profiler failed or lost events. `message` says so to the user.
void note_loss(TraceFile& file, std::string_view message);

/// A name within the length limit and in valid UTF-8. What had to change is added to `damage`.
std::string sound_name(std::string_view name, DamageSet& damage);

}  // namespace stepbench::formats
