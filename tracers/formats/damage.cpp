#include "stepbench/tracers/formats/damage.hpp"

#include <array>

#include <algorithm>
#include "stepbench/support/encoding.hpp"
#include "stepbench/tracers/formats/limits.hpp"

namespace stepbench::formats {
namespace {

constexpr std::int64_t places_listed = 5;

struct Wording {
  const char* counter;
  const char* message;
};

constexpr std::array<Wording, damage_kinds> wordings{{
    {"repaired_quotes", "a string holds unescaped quotes; kept them"},
    {"repaired_backslashes", "a string holds unescaped backslashes; kept them"},
    {"repaired_control_characters", "a string holds control characters; kept them"},
    {"repaired_utf8", "a name is not valid UTF-8; put U+FFFD for each bad byte"},
    {"repaired_numbers", "a bare inf or nan; read it as no value"},
    {"repaired_commas", "a comma is missing or stray; read on"},
    {"truncated_names", "a name is longer than 64 KiB; kept its start"},
    {"skipped_deep_events", "values nest more than 128 deep; skipped the event"},
    {"skipped_events", "an event is malformed; skipped it"},
    {"skipped_headers", "text outside the events is malformed; skipped it"},
    {"skipped_planes", "a plane is malformed; skipped it and the rest of the file"},
    {"joined_traces", "another trace follows the first; read them as one"},
    {"repaired_end", "the compressed data lacks its end, but the trace is whole"},
    {"cut_short", "the file is cut short; read what is complete before this"},
}};

}  // namespace

void note_damage(TraceFile& file, Damage damage, std::int64_t byte,
                 std::optional<std::int64_t> line) {
  const Wording& wording = wordings[static_cast<std::size_t>(damage)];
  if (++file.trace.quality[wording.counter] > places_listed) return;
  file.source.repairs.push_back({wording.counter, wording.message, byte, line});
}

void note_loss(TraceFile& file, std::string_view message) {
  constexpr std::size_t longest = 400;
  ++file.trace.quality["profiler_warnings"];
  std::vector<std::string>& warnings = file.source.warnings;
  const std::string text = valid_utf8(leading_bytes(message, longest));
  if (std::ssize(warnings) < places_listed && std::ranges::count(warnings, text) == 0)
    warnings.push_back(text);
}

std::string sound_name(std::string_view name, DamageSet& damage) {
  if (name.size() > max_name_bytes) {
    damage.add(Damage::long_name);
    name = leading_bytes(name, max_name_bytes);
  }
  std::string valid = valid_utf8(name);
  if (valid.size() != name.size()) damage.add(Damage::invalid_utf8);
  return valid;
}

}  // namespace stepbench::formats
