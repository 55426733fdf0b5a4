#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <optional>
#include <set>

#include "stepbench/ledger/account.hpp"
#include "stepbench/ledger/partition.hpp"
#include "stepbench/report/tensorboard/plane_writer.hpp"
#include "stepbench/report/tensorboard/profile.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/nested_rows.hpp"

// XProf infers steps and kinds of work from names and from links between events. We know both, so
// each event that counts says which step it is in (`group_id`), and has a name that XProf cannot
// take for something else.
namespace stepbench {
namespace {

using tensorboard::PlaneWriter;
using tensorboard::Stat;

constexpr std::int64_t device_steps_line = -559038737;  // 0xdeadbeef; XProf wants it signed

// With more steps than this, XProf drops the first and the last, in case the profiler cut them
// short. Ours are whole, so we add a dummy step of one nanosecond at each end for it to drop.
constexpr std::size_t most_steps_kept_whole = 5;

// XProf recognises a copy by these prefixes, and counts anything else as a kernel.
std::string_view copy_prefix(std::string_view name) {
  const std::string lower = lower_case(name);
  const auto has = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](auto word) { return lower.find(word) != lower.npos; });
  };
  if (has({"htod", "h2d", "hosttodevice", "host -> device"})) return "MemcpyHToD";
  if (has({"dtoh", "d2h", "devicetohost", "device -> host"})) return "MemcpyDToH";
  return "MemcpyDToD";
}

std::string device_name(const Event& event, const std::string& name) {
  if (event.category == Category::transfer) return fmt::format("{} {}", copy_prefix(name), name);
  const std::string lower = lower_case(name);
  const bool collective = event.category == Category::collective;
  if (collective == lower.starts_with("nccl") && !lower.starts_with("memcpy")) return name;
  return (collective ? "nccl/" : "kernel/") + name;
}

// The op table wants "name:type", with no other colon. The type is our row.
std::string op_name(std::string name, Category row) {
  for (std::size_t at = name.find("::"); at != name.npos; at = name.find("::", at)) {
    name.replace(at, 2, ".");
  }
  std::ranges::replace(name, ':', '.');
  if (name == "Iterator") name += '_';  // the mark of a tf.data stage
  return fmt::format("{}:{}", name, name_of(row));
}

// XProf counts every host event in a step as compute, so other events are kept out of its steps.
bool is_work(const Event& event) {
  return event.kind != EventKind::off_cpu && event.category != Category::group &&
         event.category != Category::wait && event.category != Category::preempted &&
         event.category != Category::unattributed;
}

class SpaceWriter {
 public:
  explicit SpaceWriter(const Trace& trace)
      : trace_{trace},
        steps_{ledger_steps(trace)},
        padded_{steps_.size() > most_steps_kept_whole},
        index_{trace} {
    if (padded_) {
      const Ns start = steps_.front().start_ns;
      const Ns end = std::ranges::max(steps_, {}, &Step::end_ns).end_ns;
      steps_.insert(steps_.begin(), {.start_ns = start - 1, .end_ns = start});
      steps_.push_back({.start_ns = end, .end_ns = end + 1});
    }
    for (const Event& event : trace.events) origin_ = std::min(origin_, event.start_ns);
    if (!steps_.empty()) origin_ = std::min(origin_, steps_.front().start_ns);
  }

  void write(std::ostream& out) {
    std::set<std::int32_t> devices;
    PlaneWriter host{0, "/host:CPU", origin_};
    add_steps(host);
    host.end_line(++last_line_, "Steps");
    add_step_starts(host, false);
    host.end_line(++last_line_, "Step starts");
    add_input_wait(host);
    host.end_line(++last_line_, "Ledger: input");
    for (TrackId id = 0; id < trace_.tracks.size(); ++id) {
      const Track& track = trace_.tracks[id];
      if (track.role != TrackRole::device) add_track(host, id);
      if (track.role == TrackRole::device && !index_.events_on(id).empty())
        devices.insert(track.device);
    }
    host.write(out);

    // An empty device plane would switch off the host's breakdown.
    for (const std::int32_t device : devices) {
      PlaneWriter plane{device, fmt::format("/device:GPU:{}", device), origin_};
      add_steps(plane);  // or a step would run only from its first kernel to its last
      plane.end_line(device_steps_line, "Steps");
      add_step_starts(plane, true);
      plane.end_line(++last_line_, "Step starts");
      for (TrackId id = 0; id < trace_.tracks.size(); ++id) {
        const Track& track = trace_.tracks[id];
        if (track.role == TrackRole::device && track.device == device) add_track(plane, id);
      }
      plane.write(out);
    }
  }

 private:
  // With a device, XProf labels a step with this number, so it starts near the trace's own.
  Stat group_stat(std::int64_t position) const {
    const std::int64_t first = padded_ ? steps_[1].index - 1 : steps_[0].index;
    return {"group_id", std::clamp<std::int64_t>(first, 0, 1'000'000'000) + position};
  }

  bool is_padding(std::int64_t group) const {
    return padded_ && (group == 0 || group + 1 == std::ssize(steps_));
  }

  void add_steps(PlaneWriter& plane) const {
    for (std::int64_t group = 0; group < std::ssize(steps_); ++group) {
      const Step& step = steps_[group];
      const std::string name = is_padding(group) ? "padding" : std::to_string(step.index);
      plane.add_event(plane.event_type("step"), step.start_ns, step.end_ns,
                      {{group_stat(group), {"step_name", name}}});
    }
  }

  // XProf drops a step without compute events, so add one that lasts a picosecond.
  void add_step_starts(PlaneWriter& plane, bool device) const {
    for (std::int64_t group = 0; group < std::ssize(steps_); ++group) {
      const std::array<Stat, 2> stats{{group_stat(group), {"correlation_id", std::int64_t{0}}}};
      plane.add_event(plane.event_type("step start"), steps_[group].start_ns,
                      steps_[group].start_ns, std::span{stats}.first(device ? 2 : 1));
    }
  }

  // The ledger's input row, under the one name that XProf counts as waiting for input.
  void add_input_wait(PlaneWriter& plane) const {
    const Partition partition{index_};
    for (std::int64_t group = 0; group < std::ssize(steps_); ++group) {
      if (is_padding(group)) continue;
      for (const Segment& part : partition.of(steps_[group])) {
        if (part.row != Category::input) continue;
        const Ns start =
            std::max(part.start_ns, steps_[group].start_ns + 1);  // after the dummy event
        plane.add_event(plane.event_type("IteratorGetNext", "input"), start, part.end_ns,
                        std::array{group_stat(group)});
      }
    }
  }

  // The first of the steps that the event overlaps.
  std::optional<std::int64_t> group_of(const Event& event) const {
    const auto first = steps_.begin() + (padded_ ? 1 : 0);
    const auto last = steps_.end() - (padded_ ? 1 : 0);
    auto step = std::ranges::upper_bound(first, last, event.start_ns, {}, &Step::start_ns);
    if (step != first && std::prev(step)->end_ns > event.start_ns) --step;
    if (step == last || step->start_ns >= std::max(event.end_ns, event.start_ns + 1)) {
      return std::nullopt;
    }
    return step - steps_.begin();
  }

  struct Naming {
    std::int64_t type;
    std::string op;
  };

  void add_track(PlaneWriter& plane, TrackId id) {
    const Track& track = trace_.tracks[id];
    const bool device = track.role == TrackRole::device;
    std::map<std::pair<NameId, Category>, Naming> namings;
    std::vector<Stat> stats;
    const auto add = [&](const Event& event) {
      const auto [entry, added] = namings.try_emplace({event.name, event.category});
      Naming& naming = entry->second;
      if (added) {
        const std::string& name = trace_.names[event.name];
        // The "ROW/" prefix stops XProf from taking a name such as "train_op" for a step marker.
        naming = {plane.event_type(device ? device_name(event, name)
                                          : fmt::format("{}/{}", name_of(event.category), name),
                                   name),
                  op_name(name, event.category)};
      }
      stats.clear();
      if (const auto group = is_work(event) ? group_of(event) : std::nullopt) {
        stats.push_back({"tf_op", naming.op});
        if (track.role != TrackRole::background) stats.push_back(group_stat(*group));
      }
      if (device) stats.push_back({"correlation_id", std::int64_t{event.correlation}});
      if (event.bytes != 0) stats.push_back({"bytes_transferred", event.bytes});
      plane.add_event(naming.type, event.start_ns, event.end_ns, stats);
    };

    // A line's events must nest, so an event that partly overlaps another goes on an extra line.
    formats::NestedRows layout;
    std::vector<std::vector<EventIndex>> lines;
    for (const EventIndex index : index_.events_on(id)) {
      const Event& event = trace_.events[index];
      const std::size_t line = layout.place(event.start_ns, event.end_ns);
      if (line == lines.size()) lines.emplace_back();
      lines[line].push_back(index);
    }
    for (const std::vector<EventIndex>& line : lines) {
      for (const EventIndex index : line) add(trace_.events[index]);
      plane.end_line(++last_line_, track.name);
    }
  }

  const Trace& trace_;
  std::vector<Step> steps_;
  bool padded_;
  TraceIndex index_;
  Ns origin_ = std::numeric_limits<Ns>::max();
  std::int64_t last_line_ = 0;
};

}  // namespace

void write_xplane(const Trace& trace, std::ostream& out) { SpaceWriter{trace}.write(out); }

}  // namespace stepbench
