#pragma once

#include <memory>

#include "stepbench/tracers/formats/byte_stream.hpp"
#include "stepbench/tracers/formats/chrome_event.hpp"
#include "stepbench/tracers/formats/merged_ranks.hpp"
#include "stepbench/tracers/formats/reading.hpp"

namespace stepbench::formats {

/// Gives meaning to the events of a Chrome trace, and puts them in the file that it was made for.
class ChromeDialect {
 public:
  virtual ~ChromeDialect() = default;

  /// Takes an event that has a `ph`, and adds what had to be repaired in it to `damage`.
  virtual void add(const ChromeEvent& event, DamageSet& damage) = 0;
  /// Once all events are added: the ranks that were merged into this file, if it has several.
  virtual std::optional<MergedRanks> merged_ranks() { return std::nullopt; }
  /// `base_ns` is the time that `ts` counts from.
  virtual void finish(Ns base_ns) = 0;
};

/// For every profiler's trace: categories and roles are worked out from names. `one_of_several`
/// says that the file is one rank of a merged trace.
std::unique_ptr<ChromeDialect> profiler_dialect(TraceFile& file, const Reading& reading,
                                                bool one_of_several);

/// For our own trace.json, which states them. `header` is the text of its `stepbench` member.
std::unique_ptr<ChromeDialect> own_dialect(TraceFile& file, const Reading& reading,
                                           std::string_view header);

/// A name's text, valid until `storage` changes.
inline std::string_view name_text(const JsonText& text, std::string& storage, DamageSet& damage) {
  if (text.plain && text.raw.size() <= max_name_bytes) return text.raw;
  return storage = sound_name(unescape(text), damage);
}

/// A `ts` or `dur`, which is in microseconds whatever `displayTimeUnit` says.
inline std::optional<Ns> nanoseconds(const JsonText& text) { return scaled_integer(text.raw, 3); }

inline bool valid_interval(std::optional<Ns> start, std::optional<Ns> duration) {
  return start && duration && *duration >= 0 && *duration <= max_duration_ns;
}

}  // namespace stepbench::formats
