#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>
#include "stepbench/support/parse_json.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/chrome_dialect.hpp"
#include "stepbench/tracers/formats/chrome_header.hpp"
#include "stepbench/tracers/formats/json_stream.hpp"
#include "stepbench/tracers/formats/readers.hpp"
#include "stepbench/tracers/formats/several_ranks.hpp"

namespace stepbench::formats {
namespace {

// Reads the file's outer structure, and resumes at the next event after damaged text.
class ChromeReader {
 public:
  // With `merged`, each rank's events go to a file of their own.
  ChromeReader(ByteStream& in, const Reading& reading, std::optional<MergedRanks> merged = {})
      : in_{in}, reading_{reading}, merged_{std::move(merged)} {
    for (std::size_t i = 0; merged_ && i < merged_->ranks.size(); ++i)
      rank_dialects_.push_back(profiler_dialect(ranks_.emplace_back(), reading, true));
  }

  // Returns the ranks that were merged into the file, if there are several.
  std::optional<MergedRanks> read() {
    const char first = peek();
    if (first != '[' && first != '{') {
      throw BadTrace(fmt::format("not a trace: it does not start as JSON; {}", known_formats));
    }
    bool closed = read_document();
    while (closed && events_ > 0 && another_follows()) {
      note(Damage::joined_traces);
      closed = read_document();
    }
    if (!closed && !file_.trace.quality.contains("cut_short")) {
      // The format allows a bare list to stay open, so that a tracer may be killed.
      if (first == '{' || in_.cut_short()) note(Damage::cut_short);
    } else if (closed && peek() != '\0') {
      note(Damage::broken_header);
    } else if (closed && in_.cut_short()) {
      note(Damage::missing_end);
    }
    if (events_ == 0) refuse_unless_empty_trace(closed);
    return dialect().merged_ranks();
  }

  std::vector<TraceFile> finish() {
    if (!merged_) {
      dialect().finish(header_.base_ns());
      std::vector<TraceFile> one;
      one.push_back(std::move(file_));
      return one;
    }
    return finish_ranks(ranks_, [&](std::size_t i) {
      TraceFile& rank = ranks_[i];
      rank.source = file_.source;
      rank.source.rank = merged_->ranks[i];
      rank.rank_is_position = merged_->ranks_are_positions;
      rank.trace.quality.insert(file_.trace.quality.begin(), file_.trace.quality.end());
      if (!merged_->left_out.empty()) {
        rank.notes.push_back(fmt::format("left out these processes, which are of no rank: {:.300}",
                                         join(merged_->left_out, ", ")));
      }
      rank_dialects_[i]->finish(header_.base_ns());
    });
  }

 private:
  bool read_document() {
    const bool list = peek() == '[';
    in_.consume(1);
    return list ? read_events() : read_members();
  }

  // As after `cat`, or where a program appended to its last trace.
  bool another_follows() {
    if (peek() == ',') in_.consume(1);
    return !is_own_ && (peek() == '[' || peek() == '{');
  }

  void refuse_unless_empty_trace(bool closed) const {
    if (has_event_list_ && closed && others_ == 0 && file_.source.repairs.empty()) return;
    if (file_.trace.quality.contains("skipped_deep_events")) {
      throw BadTrace(fmt::format("not a trace: its values nest more than {} deep", max_nesting));
    }
    if (!closed && others_ == 0) throw BadTrace("not a trace, or cut short before its first event");
    throw BadTrace(fmt::format("not a trace: its JSON holds no trace events; {}", known_formats));
  }

  ChromeDialect& dialect() {
    if (!dialect_) dialect_ = profiler_dialect(file_, reading_, false);
    return *dialect_;
  }

  void add(const ChromeEvent& event, DamageSet& damage) {
    if (!merged_) return dialect().add(event, damage);
    std::string storage;
    const auto rank = merged_->of_process.find(name_text(event.pid, storage, damage));
    if (rank != merged_->of_process.end()) return rank_dialects_[rank->second]->add(event, damage);
    // The profiler's overhead is in a process of its own, with no work.
    const auto stated = std::ranges::find(merged_->ranks, scaled_integer(event.rank.raw));
    if (event.cat.raw == "overhead" && stated != merged_->ranks.end())
      rank_dialects_[stated - merged_->ranks.begin()]->add(event, damage);
  }

  void note(Damage damage) { note_damage(file_, damage, in_.offset(), in_.line()); }

  void note(DamageSet damage) {
    for (int kind = 0; damage.bits != 0 && kind < damage_kinds; ++kind) {
      if (damage.has(static_cast<Damage>(kind))) note(static_cast<Damage>(kind));
    }
  }

  char peek() { return peek_json(in_); }

  template <class Parse>
  bool attempt(JsonCursor& cursor, Quotes quotes, Parse parse) {
    return attempt_json(in_, cursor, quotes, parse);
  }

  // Each of these returns whether it reached its closing bracket.
  bool read_members() {
    for (;;) {
      const char next = peek();
      if (next == '\0') return ends_list_and_object_;
      if (next == '}' || next == ',') {
        in_.consume(1);
        if (next == '}') return true;
        continue;
      }
      JsonCursor cursor{in_.window()};
      bool events_follow = false;
      const auto parse = [&](JsonCursor& at) { return parse_member(at, events_follow); };
      if (attempt(cursor, Quotes::strict, parse)) {
        note(cursor.damage);
        in_.consume(cursor.position());
        if (events_follow && !read_events()) return false;
      } else if (cursor.at_end()) {
        return false;
      } else {
        note(cursor.damage.has(Damage::too_deep) ? Damage::too_deep : Damage::broken_header);
        if (resume(false) == Resumed::nowhere) return true;
      }
    }
  }

  bool parse_member(JsonCursor& cursor, bool& events_follow) {
    std::string_view key;
    if (!cursor.key(key)) return false;
    events_follow = key == "traceEvents" && cursor.eat('[');
    if (events_follow) return true;
    const bool own_header = key == "stepbench" && cursor.peek() == '{' && events_ == 0;
    const std::size_t start = cursor.position();
    if (!header_.read(key, cursor)) return false;
    if (own_header) {
      dialect_ =
          own_dialect(file_, reading_, in_.window().substr(start, cursor.position() - start));
      is_own_ = true;
    }
    return true;
  }

  bool read_events() {
    has_event_list_ = true;
    bool after_comma = false;
    bool after_event = false;
    for (;;) {
      const char next = peek();
      if (next == '\0') return false;
      const bool stray = next == ',' ? !after_event : next == ']' ? after_comma : after_event;
      if (stray && (next == ',' || next == ']' || next == '{')) note(Damage::stray_comma);
      after_comma = next == ',';
      after_event = false;
      if (next == ',' || next == ']') {
        in_.consume(1);
        if (next == ']') return true;
      } else if (read_event()) {
        after_event = true;
      } else if (const Resumed place = skip_event(); place != Resumed::at_event) {
        return place == Resumed::at_member || ends_in_bracket_;
      }
    }
  }

  bool read_event() {
    JsonCursor cursor{in_.window()};
    ChromeEvent event;
    bool fresh = true;
    const auto parse = [&](JsonCursor& at) {
      if (!std::exchange(fresh, false)) event = {};
      return parse_event(at, in_.window().data(), event);
    };
    const auto parse_with_end = [&](JsonCursor& at) {
      if (!parse(at)) return false;
      const char next = at.peek();
      return next == ',' || next == ']' || next == '{' || at.at_end();
    };
    bool sound = attempt(cursor, Quotes::strict, parse_with_end);
    if (!sound) {
      failure_ = cursor.damage.has(Damage::too_deep) ? Damage::too_deep
                 : cursor.at_end()                   ? Damage::cut_short
                                                     : Damage::broken_event;
      // Try looser rules for quotes. Failing those, accept a valid event with stray text after it.
      sound = attempt(cursor, Quotes::balanced, parse_with_end) ||
              attempt(cursor, Quotes::loose, parse_with_end) ||
              attempt(cursor, Quotes::strict, parse);
    }
    if (!sound) return false;
    if (event.ph.present()) {
      ++events_;
      add(event, cursor.damage);
    } else {
      ++others_;
      if (event.ts.present() || event.dur.present()) cursor.damage.add(Damage::broken_event);
    }
    note(cursor.damage);
    in_.consume(cursor.position());
    return true;
  }

  enum class Resumed : std::uint8_t { at_event, at_member, nowhere };

  Resumed skip_event() {
    const std::int64_t byte = in_.offset();
    const std::int64_t line = in_.line();
    const Resumed place = resume(true);
    if (place == Resumed::nowhere && failure_ == Damage::cut_short)
      ends_in_bracket_ = ends_list_and_object_ = false;
    const bool cut = place == Resumed::nowhere && !ends_in_bracket_;
    if (failure_ != Damage::too_deep) failure_ = cut ? Damage::cut_short : Damage::broken_event;
    others_ += cut ? 0 : 1;
    note_damage(file_, failure_, byte, line);
    return place;
  }

  // Consumes text up to the next event, or the next member of the outermost object that matters.
  Resumed resume(bool among_events) {
    bool closes_both = false;
    char before = in_.window()[0];
    for (in_.consume(1); peek() != '\0'; in_.consume(1)) {
      JsonCursor cursor{in_.at_least(margin_bytes).substr(0, margin_bytes)};
      const bool opens = cursor.eat('{');
      std::string_view key;
      if (cursor.peek() == '"' && cursor.key(key)) {
        if (opens && among_events && before != ':' && is_event_key(key)) return Resumed::at_event;
        if (!opens && ChromeHeader::is_key(key)) return Resumed::at_member;
      }
      closes_both = before == ']' && in_.window()[0] == '}';
      before = in_.window()[0];
    }
    ends_in_bracket_ = before == ']' || before == '}';
    ends_list_and_object_ = closes_both;
    return Resumed::nowhere;
  }

  ByteStream& in_;
  const Reading& reading_;
  TraceFile file_;
  ChromeHeader header_{file_, reading_.rules};
  std::unique_ptr<ChromeDialect> dialect_;
  bool is_own_ = false;
  std::optional<MergedRanks> merged_;
  std::deque<TraceFile> ranks_;
  std::vector<std::unique_ptr<ChromeDialect>> rank_dialects_;
  std::int64_t events_ = 0;
  std::int64_t others_ = 0;  // elements of the list that are not events
  Damage failure_ = Damage::broken_event;
  bool has_event_list_ = false;
  // These two say how the file ends, where damage reaches to its end.
  bool ends_in_bracket_ = false;
  bool ends_list_and_object_ = false;
};

bool is_chrome_trace(std::string_view start) {
  // A plain search, because the JSON before the first event may be damaged.
  const char bracket = json::opener(start);
  return bracket != '\0' &&
         start.find(bracket == '[' ? "\"ph\"" : "\"traceEvents\"") != std::string_view::npos;
}

// A process may be named after its events, so a merged file is only found out at its end.
std::vector<TraceFile> read_chrome(ByteStream& in, const Reading& reading) {
  std::optional<MergedRanks> merged;
  {
    ChromeReader whole{in, reading};
    merged = whole.read();
    if (!merged) return whole.finish();
  }
  if (!in.can_rewind()) {
    throw BadTrace(fmt::format("it holds {} ranks, so it must be read twice; save it as a file",
                               merged->ranks.size()));
  }
  in.rewind();
  in.decode();
  ChromeReader apart{in, reading, std::move(merged)};
  apart.read();
  return apart.finish();
}

}  // namespace

Reader chrome_reader() {
  return {.kind = FileKind::trace,
          .description = "a Chrome trace",
          .recognises = is_chrome_trace,
          .read_trace = read_chrome};
}

}  // namespace stepbench::formats
