#include <algorithm>
#include <deque>
#include <map>
#include <memory>

#include "stepbench/support/parse_json.hpp"
#include "stepbench/tracers/formats/json_stream.hpp"
#include "stepbench/tracers/formats/readers.hpp"
#include "stepbench/tracers/formats/several_ranks.hpp"
#include "stepbench/tracers/formats/trace_builder.hpp"

// The JSON of `rocprofv3 --output-format json`. Its metadata holds the command and the settings of
// the recording, so of that only the pid is read.
namespace stepbench::formats {
namespace {

constexpr std::string_view rocprof_tool_key = "rocprofiler-sdk-tool";

// The members that we need of any object in the file's lists. -1: absent.
struct RocprofRecord {
  Ns start_ns = -1, end_ns = -1;
  std::int64_t kind = -1, operation = -1, thread = 0, correlation = 0, kernel = -1, bytes = 0;
  std::int64_t agent = -1, source_agent = -1, queue = 0, stream = 0, type = -1, key = -1;
  JsonText text{}, mangled{};

  bool read(JsonCursor& at, std::string_view within = {}) {
    return at.object([&](std::string_view name) {
      if (at.peek() == '{') {
        return within.empty() || within == "dispatch_info" ? read(at, name) : at.skip_value();
      }
      JsonText value;
      if (!at.value(value)) return false;
      if (std::int64_t* number = number_for(name == "handle" ? within : name))
        *number = scaled_integer(value.raw).value_or(-1);
      if (name == "formatted_kernel_name" || name == "value" || name == "product_name")
        text = value;
      if (name == "kernel_name") mangled = value;
      return true;
    });
  }

  std::int64_t* number_for(std::string_view name) {
    if (name == "start_timestamp") return &start_ns;
    if (name == "end_timestamp") return &end_ns;
    if (name == "kind") return &kind;
    if (name == "operation") return &operation;
    if (name == "thread_id" || name == "pid") return &thread;
    if (name == "internal") return &correlation;
    if (name == "kernel_id") return &kernel;
    if (name == "bytes") return &bytes;
    if (name == "agent_id" || name == "dst_agent_id" || name == "id") return &agent;
    if (name == "src_agent_id") return &source_agent;
    if (name == "queue_id") return &queue;
    if (name == "stream_id") return &stream;
    if (name == "type") return &type;
    return name == "key" ? &key : nullptr;
  }
};

// One process of the file.
class RocprofProcess {
 public:
  RocprofProcess(TraceFile& file, const Reading& reading) : file_{file}, builder_{file, reading} {
    file.source.format = "rocprofv3";
  }

  void read(JsonWalk& json) {
    json.object([&](const std::string& key) {
      if (key == "metadata") {
        pid_ = std::to_string(one(json).thread);
      } else if (key == "agents") {
        json.array([&] { add_agent(one(json)); });
      } else if (key == "kernel_symbols") {
        json.array([&] { add_symbol(one(json)); });
      } else if (key == "strings") {
        json.object([&](const std::string& table) { read_strings(table, json); });
      } else if (key == "buffer_records") {
        json.object([&](const std::string& list) { read_records(list, json); });
      } else {
        json.skip();
      }
    });
  }

  bool is_empty() const { return timed_.size() == 0; }

  // The names and the agents may follow the records that use them.
  void finish() {
    timed_.drain([&](const Timed& each) {
      const bool on_device = runs_on_device(each.origin);
      const auto name = name_of(each);
      if (!name) return;
      RawEvent event{each.start_ns, each.end_ns, *name, lane_of(each, on_device), each.origin};
      if (each.origin != Origin::marker && each.correlation > 0)
        event.correlation = correlation_of(each.correlation);
      event.set_amount(each.bytes);
      builder_.add(event);
    });
    builder_.finish(0);
  }

 private:
  struct Timed {
    Ns start_ns, end_ns;
    Origin origin;
    std::int32_t kind;
    std::int64_t what;  // an operation of its kind, or a kernel
    std::int64_t correlation, bytes, agent, other_agent, lane;
  };

  static RocprofRecord one(JsonWalk& json) {
    RocprofRecord record;
    json.value([&](JsonCursor& at) { return (record = {}).read(at); });
    return record;
  }

  NameId intern(const JsonText& text) {
    DamageSet ignored;
    return builder_.intern(sound_name(unescape(text), ignored));
  }

  void add_agent(const RocprofRecord& agent) {
    constexpr std::int64_t gpu = 2;
    if (agent.type != gpu) return;
    gpus_.try_emplace(agent.agent, gpus_.size());
    DamageSet ignored;
    if (file_.source.device.empty())
      file_.source.device = sound_name(unescape(agent.text), ignored);
  }

  void add_symbol(const RocprofRecord& symbol) {
    kernels_[symbol.kernel] = intern(symbol.text.raw.empty() ? symbol.mangled : symbol.text);
  }

  void read_strings(const std::string& table, JsonWalk& json) {
    if (table == "marker_api") {
      return json.array([&] {
        const RocprofRecord marker = one(json);
        markers_[marker.key] = intern(marker.text);
      });
    }
    if (table != "buffer_records") return json.skip();
    json.array([&] {
      std::vector<NameId>& names = operations_.emplace_back();
      json.object([&](const std::string& key) {
        if (key != "operations") return json.skip();
        json.array([&] {
          JsonText name;
          json.value([&](JsonCursor& at) { return at.value(name); });
          names.push_back(intern(name));
        });
      });
    });
  }

  void read_records(const std::string& list, JsonWalk& json) {
    const bool calls = list == "hip_api" || list == "hsa_api" || list == "rccl_api";
    const Origin origin = list == "kernel_dispatch" ? Origin::kernel
                          : list == "memory_copy"   ? Origin::copy
                          : list == "marker_api"    ? Origin::marker
                          : calls                   ? Origin::device_call
                                                    : Origin::repeat;
    if (origin == Origin::repeat) return json.skip();
    json.array([&] {
      const RocprofRecord record = one(json);
      if (record.start_ns <= 0 || record.end_ns < record.start_ns ||
          record.end_ns - record.start_ns > max_duration_ns) {
        ++file_.trace.quality["untimed_events"];
        return;
      }
      // Older files have no streams, but only the hardware's queues.
      const std::int64_t stream = record.stream > 0 ? record.stream : record.queue;
      timed_.push_back({record.start_ns, record.end_ns, origin,
                        static_cast<std::int32_t>(std::clamp<std::int64_t>(record.kind, -1, 1000)),
                        origin == Origin::kernel ? record.kernel : record.operation,
                        record.correlation, record.bytes, record.agent, record.source_agent,
                        runs_on_device(origin) ? stream : record.thread});
    });
  }

  // Nothing for a marker that is no range, such as roctxMark.
  std::optional<NameId> name_of(const Timed& event) {
    if (event.origin == Origin::marker) {
      const auto found = markers_.find(event.correlation);
      const bool range = found != markers_.end() && event.end_ns > event.start_ns;
      return range ? std::optional{found->second} : std::nullopt;
    }
    if (event.origin == Origin::kernel) {
      const auto found = kernels_.find(event.what);
      if (found != kernels_.end()) return found->second;
    } else if (event.kind >= 0 && event.kind < std::ssize(operations_) && event.what >= 0 &&
               event.what < std::ssize(operations_[event.kind])) {
      return operations_[event.kind][event.what];
    }
    // A name decides the row, so without one the row is a guess.
    if (event.origin != Origin::copy && unnamed_++ == 0)
      note_loss(file_, "the file lacks the names of some kernels or calls");
    return builder_.intern(event.origin == Origin::copy ? "memory copy" : "unnamed");
  }

  LaneId lane_of(const Timed& event, bool on_device) {
    if (!on_device) return builder_.lanes().id(pid_, std::to_string(event.lane));
    const bool from_gpu = !gpus_.contains(event.agent) && gpus_.contains(event.other_agent);
    const auto gpu = gpus_.try_emplace(from_gpu ? event.other_agent : event.agent, gpus_.size());
    return builder_.lanes().id(std::to_string(gpu.first->second), std::to_string(event.lane), true);
  }

  TraceFile& file_;
  TraceBuilder builder_;
  std::string pid_;
  BlockList<Timed> timed_;
  std::map<std::int64_t, std::size_t> gpus_;  // by an agent's handle: its number
  std::map<std::int64_t, NameId> kernels_, markers_;
  std::vector<std::vector<NameId>> operations_;  // by kind
  std::int64_t unnamed_ = 0;
};

std::vector<TraceFile> read_rocprofv3(ByteStream& in, const Reading& reading) {
  std::deque<TraceFile> files;
  std::deque<RocprofProcess> processes;
  JsonWalk json{in};
  const auto read_process = [&] {
    if (!processes.empty() && processes.back().is_empty()) {
      processes.pop_back();  // a launcher, which used no device
      files.pop_back();
    }
    check_rank_count(files.size() + 1);
    processes.emplace_back(files.emplace_back(), reading).read(json);
  };
  try {
    json.object([&](const std::string& key) {
      key == rocprof_tool_key ? json.array(read_process) : json.skip();
    });
  } catch (const JsonWalk::CutShort&) {
    if (files.empty() || (files.size() == 1 && processes.back().is_empty()))
      throw BadTrace("it is cut short before its first event");
    for (TraceFile& file : files) note_damage(file, Damage::cut_short, in.offset(), in.line());
  }
  if (files.empty()) throw BadTrace("it is rocprofv3's JSON, but holds no process");
  if (files.size() > 1 && processes.back().is_empty()) {
    processes.pop_back();
    files.pop_back();
  }
  return finish_ranks(files, [&](std::size_t i) {
    files[i].rank_is_position = files.size() > 1;
    if (files.size() > 1) files[i].source.rank = i;
    processes[i].finish();
  });
}

}  // namespace

Reader rocprofv3_reader() {
  return {.kind = FileKind::trace,
          .description = "rocprofv3's JSON",
          .recognises =
              [](std::string_view start) {
                return json::has_member(start.substr(0, margin_bytes), rocprof_tool_key);
              },
          .read_trace = read_rocprofv3};
}

}  // namespace stepbench::formats
