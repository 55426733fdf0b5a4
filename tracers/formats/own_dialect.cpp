#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "stepbench/support/units.hpp"
#include "stepbench/tracers/formats/chrome_dialect.hpp"
#include "stepbench/tracers/formats/costs_json.hpp"
#include "stepbench/tracers/formats/details_json.hpp"
#include "stepbench/tracers/formats/rules/reclassify.hpp"
#include "stepbench/tracers/formats/samples_json.hpp"
#include "stepbench/tracers/formats/trace_builder.hpp"

namespace stepbench::formats {
namespace {

constexpr std::int64_t most_calls = 10'000'000'000;

// The value of an enumeration, up to `last`, that has this name.
template <class Enum>
std::optional<Enum> named(std::string_view name, Enum last) {
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    if (name_of(static_cast<Enum>(value)) == name) return static_cast<Enum>(value);
  }
  return std::nullopt;
}

std::optional<std::int64_t> integer(const ChromeEvent& event, std::string_view name) {
  return scaled_integer(argument(event, name).raw);
}

// The inverse of chrome_writer.cpp.
class OwnDialect : public ChromeDialect {
 public:
  OwnDialect(TraceFile& file, const Reading& reading, std::string_view header)
      : file_{file}, trace_{file.trace}, reading_{reading} {
    file.source.format = "stepbench";
    trace_.calls_per_step = 0;
    JsonCursor cursor{header};
    JsonText text;
    const auto read_row = [&] {
      const bool sound = cursor.value(text);
      const auto row = category_named(text.raw);
      if (row && row != Category::group) trace_.observed[*row] = true;
      return sound;
    };
    const auto read_counter = [&](std::string_view name) {
      DamageSet ignored;
      const bool sound = cursor.value(text);
      trace_.quality[sound_name(name, ignored)] = scaled_integer(text.raw).value_or(0);
      return sound;
    };
    cursor.object([&](std::string_view key) {
      if (key == "observed") return cursor.array(read_row);
      if (key == "samples" || key == "details") {
        (key == "samples" ? read_samples : read_details)(cursor, trace_);
        return true;
      }
      if (key == "costs") {
        read_costs(cursor, trace_);
        return true;
      }
      if (key == "quality") return cursor.object(read_counter);
      const bool sound = cursor.value(text);
      const std::int64_t count =
          std::clamp<std::int64_t>(scaled_integer(text.raw).value_or(0), 0, most_calls);
      if (key == "calls_per_step") trace_.calls_per_step = count;
      if (key == "one_cpu") trace_.one_cpu = text.raw == "true";
      if (key == "warmup_calls") trace_.warmup_calls = count;
      if (key == "format" && scaled_integer(text.raw) != 1) {
        throw BadTrace("a later version of stepbench wrote it; this one reads format 1");
      }
      return sound;
    });
  }

  void add(const ChromeEvent& event, DamageSet& damage) override {
    const std::string_view name = name_text(event.name, storage_, damage);
    const std::string_view phase = event.ph.raw;
    const auto row = scaled_integer(event.tid.raw);
    const auto time = nanoseconds(event.ts);
    if (phase == "M") {
      if (name == "thread_name" && row) add_row(event, *row, damage);
      return;
    }
    const auto track = rows_.find(row.value_or(-1));
    bool sound = time && (phase == "C" || track != rows_.end());
    if (sound && phase == "C") {
      const double value = to_number(argument(event, "value").raw).value_or(0);
      trace_.counters.push_back({*time, trace_.names.intern(name), value});
    } else if (sound && phase == "X") {
      sound = add_range(event, name, *time, track->second);
    } else if (sound && (phase == "s" || phase == "f")) {
      add_arrow_end(event, name, *time, track->second);
    } else if (sound && event.cat.raw == "link") {
      sound = add_link(event, name, *time, track->second);
    }
    if (!sound) damage.add(Damage::broken_event);
  }

  void finish(Ns /*base_ns*/) override {
    const ReadOptions& options = reading_.options;
    trace_.events.reserve(events_.size());
    events_.drain([&](const Event& event) { trace_.events.push_back(event); });
    // The writer's order settles which of two equal intervals is the inner one.
    std::ranges::stable_sort(trace_.events, {}, [](const Event& event) {
      return std::tuple{event.track, event.start_ns, -event.end_ns};
    });
    if (!options.rules_file.empty() || !options.explain.empty()) {
      Explainer explainer{options.explain};
      reclassify(trace_, reading_.rules, explainer);
      file_.source.explained = explainer.list(reading_.rules);
    }
    choose_steps(file_, std::move(marks_), std::nullopt, options);
    for (const Step& step : trace_.steps) {
      TrackRole& role = trace_.tracks[step.track].role;
      if (role == TrackRole::background) role = TrackRole::step;
    }
  }

 private:
  void add_row(const ChromeEvent& event, std::int64_t row, DamageSet& damage) {
    if (tracks_.size() == max_lanes) {
      throw BadTrace(fmt::format("it has more than the limit of {} threads", max_lanes));
    }
    const auto [track, added] = tracks_.try_emplace(integer(event, "track").value_or(-1));
    if (added) {
      const auto device =
          std::clamp<std::int64_t>(integer(event, "device").value_or(0), 0, 1 << 30);
      track->second = trace_.add_track(
          {sound_name(unescape(argument(event, "track_name")), damage),
           named(argument(event, "role").raw, TrackRole::device).value_or(TrackRole::worker),
           to_id(argument(event, "id").raw), static_cast<std::int32_t>(device)});
    }
    rows_[row] = track->second;
  }

  static std::int64_t to_id(std::string_view text) {
    std::int64_t id = 0;
    std::from_chars(text.data(), text.data() + text.size(), id);
    return id;
  }

  bool add_range(const ChromeEvent& event, std::string_view name, Ns start, TrackId track) {
    const auto duration = nanoseconds(event.dur);
    if (!valid_interval(start, duration)) return false;
    if (event.cat.raw == "step") {
      Step step{start, start + *duration, track,
                named(argument(event, "phase").raw, Phase::traced).value_or(Phase::measured),
                integer(event, "index").value_or(0)};
      step.resumed = argument(event, "resumed").present();
      if (argument(event, "cpu_ns").present()) {
        for_each_counter(step.os.emplace(), [&](const char* key, auto& counter) {
          counter = std::clamp<Ns>(integer(event, key).value_or(0), 0, max_duration_ns);
        });
      }
      marks_.host.push_back({step, std::string{name}});
      return true;
    }
    const auto category = category_named(event.cat.raw);
    const auto kind = named(argument(event, "kind").raw, EventKind::off_cpu);
    if (!category || (category == Category::group && kind == EventKind::off_cpu)) return false;
    const auto correlation = scaled_integer(event.correlation.raw);
    Event range{start,
                start + *duration,
                trace_.names.intern(name),
                track,
                *category,
                kind.value_or(EventKind::span),
                correlation ? correlation_of(*correlation) : 0};
    range.set_bytes(scaled_integer(event.bytes.raw).value_or(0));
    if (!trace_.details.empty()) {
      const std::int64_t detail = integer(event, "detail").value_or(no_detail);
      if (detail < 0 || detail > std::ssize(trace_.details)) return false;
      range.set_detail(static_cast<DetailId>(detail));
    }
    events_.push_back(range);
    return true;
  }

  // The writer puts an arrow's two ends next to each other.
  void add_arrow_end(const ChromeEvent& event, std::string_view name, Ns time, TrackId track) {
    if (event.ph.raw == "s") {
      // Launches are left out, since the correlation ids hold them. A trace may also give one as a
      // flow named "launch".
      const auto kind = named(event.cat.raw, LinkKind::flow);
      arrow_.reset();
      if (kind && kind != LinkKind::launch) {
        arrow_ = Link{*kind, trace_.names.intern(name), track, track, time, time};
      }
      return;
    }
    if (arrow_ && (name != "launch" || trace_.tracks[track].role != TrackRole::device)) {
      arrow_->to_track = track;
      arrow_->to_ns = time;
      trace_.links.push_back(*arrow_);
    }
    arrow_.reset();
  }

  bool add_link(const ChromeEvent& event, std::string_view name, Ns time, TrackId track) {
    const auto kind = named(argument(event, "kind").raw, LinkKind::device_sync);
    const auto from = rows_.find(integer(event, "from_tid").value_or(-1));
    const auto from_ns = nanoseconds(argument(event, "from_ts"));
    if (!kind || kind == LinkKind::launch || from == rows_.end() || !from_ns) return false;
    trace_.links.push_back({*kind, trace_.names.intern(name), from->second, track, *from_ns, time});
    return true;
  }

  TraceFile& file_;
  Trace& trace_;
  const Reading& reading_;
  std::map<std::int64_t, TrackId> tracks_;  // by the writer's track number
  std::map<std::int64_t, TrackId> rows_;    // by tid
  BlockList<Event> events_;
  StepMarks marks_;
  std::optional<Link> arrow_;
  std::string storage_;
};

}  // namespace

std::unique_ptr<ChromeDialect> own_dialect(TraceFile& file, const Reading& reading,
                                           std::string_view header) {
  return std::make_unique<OwnDialect>(file, reading, header);
}

}  // namespace stepbench::formats
