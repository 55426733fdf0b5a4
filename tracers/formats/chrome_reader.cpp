#include <fmt/format.h>

#include "stepbench/support/parse_json.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/tracers/formats/chrome_dialect.hpp"
#include "stepbench/tracers/formats/readers.hpp"

namespace stepbench::formats {
namespace {

// A value this close to the window's end may be cut off by it, so it is parsed again with more
// text.
constexpr std::size_t margin_bytes = 1024;

// Reads the file's outer structure, and resumes at the next event after damaged text.
class ChromeReader {
 public:
  ChromeReader(ByteStream& in, MakeDialect make_dialect) : in_{in}, make_dialect_{make_dialect} {}

  TraceFile read(const ReadOptions& options) {
    infer_work_ = options.infer_work;
    const char first = peek();
    if (first != '[' && first != '{') {
      throw BadTrace(fmt::format("not a trace: it does not start as JSON; {}", known_formats));
    }
    in_.consume(1);
    const bool closed = first == '[' ? read_events() : read_members();
    if (!closed && !file_.trace.quality.contains("cut_short")) {
      // The format allows a bare list to stay open, so that a tracer may be killed.
      if (first == '{' || in_.cut_short()) note(Damage::cut_short);
    } else if (closed && peek() != '\0') {
      note(Damage::broken_header);
    } else if (closed && in_.cut_short()) {
      note(Damage::missing_end);
    }
    if (events_ == 0) refuse_unless_empty_trace(closed);
    dialect().finish(base_ns_, options);
    return std::move(file_);
  }

 private:
  void refuse_unless_empty_trace(bool closed) const {
    if (has_event_list_ && closed && others_ == 0 && file_.source.repairs.empty()) return;
    if (file_.trace.quality.contains("skipped_deep_events")) {
      throw BadTrace(fmt::format("not a trace: its values nest more than {} deep", max_nesting));
    }
    if (!closed && others_ == 0) throw BadTrace("not a trace, or cut short before its first event");
    throw BadTrace(fmt::format("not a trace: its JSON holds no trace events; {}", known_formats));
  }

  ChromeDialect& dialect() {
    if (!dialect_) dialect_ = make_dialect_(file_, infer_work_);
    return *dialect_;
  }

  void note(Damage damage) { note_damage(file_, damage, in_.offset(), in_.line()); }

  void note(DamageSet damage) {
    for (int kind = 0; damage.bits != 0 && kind < damage_kinds; ++kind) {
      if (damage.has(static_cast<Damage>(kind))) note(static_cast<Damage>(kind));
    }
  }

  // Consumes white space, and returns the next character, or zero at the end.
  char peek() {
    for (;;) {
      JsonCursor cursor{in_.window()};
      const char next = cursor.peek();
      in_.consume(cursor.position());
      if (!in_.window().empty()) return next == '\0' ? '?' : next;
      if (!in_.extend()) return '\0';
    }
  }

  // Calls `parse(cursor)` at the start of the window. If it stops near the end, reads more and
  // retries.
  template <class Parse>
  bool attempt(JsonCursor& cursor, Quotes quotes, Parse parse) {
    for (;;) {
      cursor = JsonCursor{in_.window(), quotes};
      const bool sound = parse(cursor);
      if (cursor.position() + margin_bytes < in_.window().size()) return sound;
      if (in_.window().size() > max_item_bytes) {
        throw BadTrace(fmt::format("the value on line {} is larger than the limit of {}",
                                   in_.line(), format_bytes(max_item_bytes)));
      }
      if (!in_.extend()) return sound;
    }
  }

  // Each of these returns whether it reached its closing bracket.
  bool read_members() {
    for (;;) {
      const char next = peek();
      if (next == '\0') return false;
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

  bool read_devices(JsonCursor& cursor) {
    const auto read_property = [&](std::string_view name) {
      JsonText text;
      DamageSet ignored;
      if (!cursor.value(text)) return false;
      if (name == "name" && file_.source.device.empty())
        file_.source.device = sound_name(unescape(text), ignored);
      return true;
    };
    return cursor.array(
        [&] { return cursor.peek() == '{' ? cursor.object(read_property) : cursor.skip_value(); });
  }

  bool parse_member(JsonCursor& cursor, bool& events_follow) {
    std::string_view key;
    if (!cursor.key(key)) return false;
    events_follow = key == "traceEvents" && cursor.eat('[');
    if (events_follow) return true;
    JsonText text;
    if (key == "distributedInfo" && cursor.peek() == '{') {
      return cursor.object([&](std::string_view name) {
        text = {};
        if (!cursor.value(text)) return false;
        if (name == "rank") file_.source.rank = scaled_integer(text.raw);
        if (name == "world_size") file_.source.world_size = scaled_integer(text.raw);
        return true;
      });
    }
    if (key == "deviceProperties" && cursor.peek() == '[') return read_devices(cursor);
    const bool own_header = key == "stepbench" && cursor.peek() == '{' && events_ == 0;
    const std::size_t start = cursor.position();
    if (!cursor.value(text) || (cursor.peek() != ',' && cursor.peek() != '}')) return false;
    if (key == "baseTimeNanoseconds") base_ns_ = scaled_integer(text.raw).value_or(0);
    if (own_header) {
      dialect_ = own_dialect(file_, in_.window().substr(start, cursor.position() - start));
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
    const auto parse = [&](JsonCursor& at) {
      event = {};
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
      dialect().add(event, cursor.damage);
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
    if (place == Resumed::nowhere && failure_ == Damage::cut_short) ends_in_bracket_ = false;
    const bool cut = place == Resumed::nowhere && !ends_in_bracket_;
    if (failure_ != Damage::too_deep) failure_ = cut ? Damage::cut_short : Damage::broken_event;
    others_ += cut ? 0 : 1;
    note_damage(file_, failure_, byte, line);
    return place;
  }

  // Consumes text up to the next event, or the next member of the outermost object that matters.
  Resumed resume(bool among_events) {
    char before = in_.window()[0];
    for (in_.consume(1); peek() != '\0'; in_.consume(1)) {
      JsonCursor cursor{in_.at_least(margin_bytes).substr(0, margin_bytes)};
      const bool opens = cursor.eat('{');
      std::string_view key;
      if (cursor.peek() == '"' && cursor.key(key)) {
        if (opens && among_events && before != ':' && is_event_key(key)) return Resumed::at_event;
        const bool member =
            key == "traceEvents" || key == "baseTimeNanoseconds" || key == "distributedInfo";
        if (!opens && member) return Resumed::at_member;
      }
      before = in_.window()[0];
    }
    ends_in_bracket_ = before == ']' || before == '}';
    return Resumed::nowhere;
  }

  ByteStream& in_;
  MakeDialect make_dialect_;
  bool infer_work_ = false;
  TraceFile file_;
  std::unique_ptr<ChromeDialect> dialect_;
  Ns base_ns_ = 0;
  std::int64_t events_ = 0;
  std::int64_t others_ = 0;  // elements of the list that are not events
  Damage failure_ = Damage::broken_event;
  bool has_event_list_ = false;
  bool ends_in_bracket_ = false;
};

bool is_chrome_trace(std::string_view start) {
  // A plain search, because the JSON before the first event may be damaged.
  const char bracket = json::opener(start);
  return bracket != '\0' &&
         start.find(bracket == '[' ? "\"ph\"" : "\"traceEvents\"") != std::string_view::npos;
}

}  // namespace

TraceFile read_chrome(ByteStream& in, const ReadOptions& options, MakeDialect make_dialect) {
  return ChromeReader{in, make_dialect}.read(options);
}

Reader chrome_reader() {
  return {.kind = FileKind::trace,
          .description = "a Chrome trace",
          .recognises = is_chrome_trace,
          .read_trace = [](ByteStream& in, const ReadOptions& options) {
            return read_chrome(in, options, profiler_dialect);
          }};
}

}  // namespace stepbench::formats
