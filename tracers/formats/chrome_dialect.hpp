#pragma once

#include <memory>

#include "stepbench/tracers/formats/byte_stream.hpp"
#include "stepbench/tracers/formats/chrome_event.hpp"

namespace stepbench::formats {

/// Gives meaning to the events of a Chrome trace, and puts them in the file that it was made for.
class ChromeDialect {
 public:
  virtual ~ChromeDialect() = default;

  /// Takes an event that has a `ph`, and adds what had to be repaired in it to `damage`.
  virtual void add(const ChromeEvent& event, DamageSet& damage) = 0;
  /// `base_ns` is the time that `ts` counts from.
  virtual void finish(Ns base_ns, const ReadOptions& options) = 0;
};

using MakeDialect = std::unique_ptr<ChromeDialect> (*)(TraceFile& file, bool infer_work);

/// Reads Chrome's trace event format, and hands each event to the dialect. A file with a
/// `stepbench` member goes to `own_dialect` instead.
TraceFile read_chrome(ByteStream& in, const ReadOptions& options, MakeDialect make_dialect);

/// For every profiler's trace: categories and roles are worked out from names.
std::unique_ptr<ChromeDialect> profiler_dialect(TraceFile& file, bool infer_work);

/// For our own trace.json, which states them. `header` is the text of its `stepbench` member.
std::unique_ptr<ChromeDialect> own_dialect(TraceFile& file, std::string_view header);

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
