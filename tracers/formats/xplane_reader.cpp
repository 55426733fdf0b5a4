#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <protozero/pbf_reader.hpp>

#include "stepbench/support/encoding.hpp"
#include "stepbench/trace/families.hpp"
#include "stepbench/tracers/formats/damage.hpp"
#include "stepbench/tracers/formats/hlo_module.hpp"
#include "stepbench/tracers/formats/op_sizes.hpp"
#include "stepbench/tracers/formats/proto_stream.hpp"
#include "stepbench/tracers/formats/readers.hpp"
#include "stepbench/tracers/formats/trace_builder.hpp"
#include "stepbench/tracers/formats/xplane_metadata.hpp"

// Field numbers are those of xplane.proto in OpenXLA's TSL.
namespace stepbench::formats {
namespace {

using namespace xplane;

// Reads the file twice, names first, so that it never holds more than one event's bytes.
class XPlaneReader {
 public:
  XPlaneReader(ByteStream& in, const Reading& reading) : in_{in}, builder_{file_, reading} {
    file_.source.format = "xplane";
  }

  TraceFile read() {
    in_.allow_rewind();
    const bool whole = read_planes();
    builder_.settle_lanes();
    in_.rewind();
    ProtoStream space{in_};
    std::int64_t events = 0;
    for (const Plane& plane : planes_) {
      while (space.next() && !space.is_message(1)) {
      }
      events += read_events(space.message(), plane);
    }
    if (!whole && events == 0) {
      throw BadTrace(
          "it starts like an XPlane, but is cut short or malformed before the names of "
          "its first events, which follow them in the file");
    }
    builder_.finish(0);
    report_messages();
    file_.source.bytes = size_;
    return std::move(file_);
  }

 private:
  // Keeps the planes before the first that is not whole. Returns whether that is all of them.
  bool read_planes() {
    std::int64_t start = 0;
    std::optional<Damage> damage;
    try {
      for (ProtoStream space{in_}; space.next(); start = in_.offset()) {
        if (space.is_message(1)) planes_.push_back(read_plane(space.message()));
        if (space.is_message(2) || space.is_message(3)) messages_.emplace_back(space.bytes());
        if (space.is_message(4)) hosts_.emplace_back(space.bytes());
      }
      if (in_.cut_short()) damage = Damage::cut_short;
    } catch (const protozero::end_of_buffer_exception&) {
      damage = Damage::cut_short;
    } catch (const protozero::exception&) {
      damage = Damage::broken_plane;
    }
    if (damage) note_damage(file_, *damage, start);
    size_ = in_.bytes_read();
    return !damage;
  }

  // The XSpace's errors and warnings. Each may start with the name of its host.
  void report_messages() {
    for (std::string_view message : messages_) {
      const std::string_view start = message.substr(0, message.find(": "));
      if (start.size() < message.size() && std::ranges::count(hosts_, start) > 0)
        message.remove_prefix(start.size() + 2);
      note_loss(file_, fmt::format("the profiler says: {}", message));
    }
  }

  std::string name_from(std::string_view bytes) {
    DamageSet damage;
    std::string name = sound_name(bytes, damage);
    for (const Damage kind : {Damage::invalid_utf8, Damage::long_name}) {
      if (damage.has(kind)) note_damage(file_, kind, in_.offset());
    }
    return name;
  }

  Plane read_plane(ProtoStream message) {
    const std::string id = fmt::format("plane {}", planes_.size());
    Plane plane;
    std::vector<std::string> stats;
    while (message.next()) {
      if (message.is_message(2)) builder_.lanes().name_process(id, name_from(message.bytes()));
      if (message.is_message(3)) plane.lines.push_back(read_line(message.message(), id));
      if (message.is_message(4)) read_metadata(message.bytes(), plane, true);
      if (message.is_message(5)) read_metadata(message.bytes(), plane, false);
      if (message.is_message(6)) stats.emplace_back(message.bytes());
    }
    for (const std::string& bytes : stats) {
      const Stat stat = read_stat(plane, bytes);
      if (stat.key == StatKey::profile_start && stat.number > 0 && stat.number < max_time_ns) {
        profile_start_ns_ = *stat.number;
      }
      if (stat.key == StatKey::dropped && stat.number > 0)
        messages_.push_back(fmt::format("{} traces of a device were dropped", *stat.number));
    }
    return plane;
  }

  Line read_line(ProtoStream message, const std::string& plane) {
    std::int64_t id = 0;
    std::string name;
    Line line;
    while (message.next()) {
      if (message.is_integer(1)) id = message.integer();
      if (message.is_integer(3)) line.start_ns = message.integer();
      if (message.is_message(2) || (message.is_message(11) && name.empty())) {
        name = name_from(message.bytes());
      }
    }
    const std::string thread = fmt::format("{} {}", id, name);  // ids alone may repeat
    builder_.lanes().name_thread(plane, thread, name);
    line.lane = builder_.lanes().id(plane, thread);
    return line;
  }

  // An entry of either map: an id, and a message whose field 2 is a name.
  void read_metadata(std::string_view bytes, Plane& plane, bool of_events) {
    std::int64_t id = 0;
    std::string_view name;
    std::vector<std::string> stats;
    for (pbf_reader entry = reader_of(bytes); entry.next();) {
      if (entry.tag_and_type() == varint(1)) {
        id = entry.get_int64();
      } else if (entry.tag_and_type() != delimited(2)) {
        entry.skip();
      } else {
        for (pbf_reader value = entry.get_message(); value.next();) {
          const std::uint32_t field = value.tag_and_type();
          if (field == delimited(2) || (of_events && field == delimited(4) && name.empty())) {
            name = text_of(value);
          } else if (field == delimited(5)) {
            stats.emplace_back(text_of(value));
          } else {
            value.skip();
          }
        }
      }
    }
    if (of_events) {
      if (name.ends_with(')') && !stats.empty()) {
        const std::string_view digits = name.substr(name.rfind('(') + 1);
        std::uint64_t program = 0;
        if (std::from_chars(digits.begin(), digits.end(), program).ec == std::errc{})
          plane.programs[static_cast<std::int64_t>(program)] = id;
      }
      plane.types.set(id, event_type(name_from(name), std::move(stats)));
    } else {
      plane.stat_names.set(id, {std::string{name}, stat_key_of(name)});
    }
  }

  EventType event_type(std::string_view name, std::vector<std::string> stats) {
    constexpr std::string_view eager = "EagerLocalExecute: ";
    EventType type{builder_.intern(name), std::move(stats)};
    type.text = name;
    type.runs_kernel = name == "KernelAndDeviceFunc::Run";
    // A tf.function's name starts with "__", and its ops have events of their own.
    if (name.starts_with(eager) && !name.substr(eager.size()).starts_with("__")) {
      type.eager_op = builder_.intern(fmt::format("{0}:{0}", name.substr(eager.size())));
    }
    return type;
  }

  // TensorFlow writes no op event for an eager op. It names the op in an outer event and runs the
  // kernel in an inner one, so give the inner event the op's name.
  void name_eager_op(const EventType& type, RawEvent& event) {
    if (type.eager_op) {
      eager_call_ = event;
      eager_call_->name = *type.eager_op;
    } else if (type.runs_kernel && eager_call_ && eager_call_->lane == event.lane &&
               eager_call_->start_ns <= event.start_ns && event.end_ns <= eager_call_->end_ns) {
      event.name = eager_call_->name;
      eager_call_.reset();
    }
  }

  std::int64_t read_events(ProtoStream message, const Plane& plane) {
    std::int64_t count = 0;
    for (auto line = plane.lines.begin(); message.next() && line != plane.lines.end();) {
      if (!message.is_message(3)) continue;
      for (ProtoStream events = message.message(); events.next();) {
        if (!events.is_message(4)) continue;
        try {
          read_event(events.bytes(), plane, *line);
          ++count;
        } catch (const protozero::exception&) {
          note_damage(file_, Damage::broken_event, in_.offset());
        }
      }
      ++line;
    }
    return count;
  }

  void read_event(std::string_view bytes, const Plane& plane, const Line& line) {
    std::int64_t type_id = 0;
    std::int64_t offset_ps = 0;
    std::int64_t duration_ps = 0;
    bool aggregated = false;
    XlaStats stats;
    OrderStats order;
    for (pbf_reader message = reader_of(bytes); message.next();) {
      switch (message.tag_and_type()) {
        case varint(1):
          type_id = message.get_int64();
          break;
        case varint(2):
          offset_ps = message.get_int64();
          break;
        case varint(3):
          duration_ps = message.get_int64();
          break;
        case delimited(4):
          take_stat(read_stat(plane, text_of(message)), stats, order);
          break;
        default:
          aggregated |= message.tag() == 5;
          message.skip();
      }
    }
    const EventType* type = plane.types.find(type_id);
    if (type == nullptr) return note_damage(file_, Damage::broken_event, in_.offset());
    for (const std::string& stat : type->stats) take_stat(read_stat(plane, stat), stats, order);

    const auto in_range = [](std::int64_t time) {
      return time > -max_time_ns && time < max_time_ns;
    };
    if (aggregated || duration_ps < 0 || duration_ps / 1000 > max_duration_ns ||
        !in_range(offset_ps) || !in_range(line.start_ns)) {
      ++file_.trace.quality["untimed_events"];
      return;
    }
    // Older files have Unix time in each line; newer ones count from the start of the profile.
    const bool unix_time = line.start_ns > profile_start_ns_ / 2;
    const Ns origin = line.start_ns + (unix_time ? 0 : profile_start_ns_);
    RawEvent raw{origin + (offset_ps + 500) / 1000, origin + (offset_ps + duration_ps + 500) / 1000,
                 type->name, line.lane};
    name_eager_op(*type, raw);
    stats.apply(raw);
    builder_.set_detail(raw, detail_of(*type, order));
    builder_.add(raw);
    add_flow_end(raw, order.produces, true);
    add_flow_end(raw, order.consumes, false);
  }

  // A file holds every program of its process, so only those that ran are read.
  const HloOps& program(std::int64_t id) {
    const auto [entry, added] = programs_.try_emplace(id);
    if (!added) return entry->second;
    for (const Plane& plane : planes_) {
      const auto type = plane.programs.find(id);
      if (type == plane.programs.end()) continue;
      for (const std::string& bytes : plane.types.find(type->second)->stats) {
        if (const Stat stat = read_stat(plane, bytes); stat.key == StatKey::hlo_proto)
          entry->second = read_hlo_module(stat.text);
      }
    }
    return entry->second;
  }

  RawDetail detail_of(const EventType& type, const OrderStats& stats) {
    RawDetail detail{.shapes = stats.shapes, .scope = stats.scope};
    detail.name = stats.scope.empty() ? type.text : stats.scope;
    if (stats.program) {
      const HloOps& ops = program(*stats.program);
      if (const auto op = ops.find(stats.hlo_op); op != ops.end()) {
        detail.scope = op->second.scope;
        detail.work = op->second.work;
      }
    }
    if (stats.counted.bytes > 0) {
      const CountedWork own =
          detail.work.value_or(CountedWork{.matrix = multiplies_matrices(family_of_op(
                                               stats.scope.empty() ? type.text : stats.scope))});
      detail.work = counted_work(static_cast<double>(stats.counted.flops),
                                 static_cast<double>(stats.counted.bytes), own.matrix, own.type);
    }
    return detail;
  }

  void add_flow_end(const RawEvent& event, const FlowStats& flow, bool starts) {
    if (!flow.id) return;
    builder_.links().add(FlowEnd{.id = static_cast<std::uint64_t>(*flow.id),
                                 .time_ns = event.start_ns,
                                 .scope = static_cast<std::uint32_t>(flow.type),
                                 .lane = event.lane,
                                 .name = event.name,
                                 .starts = starts});
  }

  ByteStream& in_;
  TraceFile file_;
  TraceBuilder builder_;
  std::vector<std::string> messages_, hosts_;
  std::vector<Plane> planes_;
  std::map<std::int64_t, HloOps> programs_;
  std::optional<RawEvent> eager_call_;
  Ns profile_start_ns_ = 0;
  std::int64_t size_ = 0;
};

bool looks_like_xplane(std::string_view start) {
  // A plane's tag and length, perhaps its id, then its name.
  try {
    const char* at = start.data();
    const char* const end = at + start.size();
    const auto next = [&] { return protozero::decode_varint(&at, end); };
    const std::uint64_t tag = next();
    // A profiler that failed at once leaves only its errors.
    if (tag != delimited(1) && tag != delimited(2)) return false;
    if (next() == 0) return false;
    if (tag == delimited(2)) return true;
    std::uint64_t field = next();
    if (field == varint(1)) {
      next();
      field = next();
    }
    return field == delimited(2);
  } catch (const protozero::exception&) {
    return false;
  }
}

std::vector<TraceFile> read_xplane(ByteStream& in, const Reading& reading) {
  try {
    std::vector<TraceFile> one;
    one.push_back(XPlaneReader{in, reading}.read());
    return one;
  } catch (const protozero::exception&) {
    throw BadTrace("it changed while it was being read");
  }
}

}  // namespace

Reader xplane_reader() {
  return {.kind = FileKind::trace,
          .description = "an XPlane",
          .recognises = looks_like_xplane,
          .read_trace = read_xplane};
}

}  // namespace stepbench::formats
