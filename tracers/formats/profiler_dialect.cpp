#include <algorithm>

#include <utility>
#include "stepbench/trace/conventions.hpp"
#include "stepbench/tracers/formats/chrome_dialect.hpp"
#include "stepbench/tracers/formats/op_sizes.hpp"
#include "stepbench/tracers/formats/trace_builder.hpp"

namespace stepbench::formats {
namespace {

constexpr std::string_view torch_step = "ProfilerStep#";

XlaStats xla_stats(const ChromeEvent& event) {
  XlaStats stats{.hlo_op = event.hlo_op.present(),
                 .kernel = event.kernel_details.present(),
                 .memset = event.memset_details.present(),
                 .traced_function = event.tf_function_call.raw.starts_with("traced")};
  if (event.correlation.present()) stats.correlation = scaled_integer(event.correlation.raw);
  if (event.step_num.present()) stats.step_num = scaled_integer(event.step_num.raw);
  if (event.memcpy_details.present()) stats.memory_details = event.memcpy_details.raw;
  if (stats.memset) stats.memory_details = event.memset_details.raw;
  return stats;
}

// Kineto writes -1 for a stream or an event record that it does not know.
std::optional<DeviceWait> device_wait(const ChromeEvent& event) {
  const auto number = [&](std::string_view name) {
    return scaled_integer(argument(event, name).raw).value_or(-1);
  };
  const auto call = scaled_integer(event.correlation.raw);
  const std::int64_t device = number("device");
  if (!call || device < 0 || device > 1 << 30) return std::nullopt;
  DeviceWait wait{.device = static_cast<std::int32_t>(device), .call = correlation_of(*call)};
  const std::string_view type = event.name.raw;
  if (type == "Context Sync") {
    wait.kind = LinkKind::device_sync;
  } else if (type == "Stream Sync") {
    wait.awaited_stream = number("stream");
  } else if (type == "Event Sync" || type == "Stream Wait Event") {
    const std::int64_t record = number("wait_on_cuda_event_record_corr_id");
    if (record < 0) return std::nullopt;
    wait.record = correlation_of(record);
    wait.awaited_stream = number("wait_on_stream");
    if (type == "Stream Wait Event") {
      wait.kind = LinkKind::stream_wait;
      wait.waiting_stream = number("stream");
    }
  } else {
    return std::nullopt;
  }
  if (wait.awaited_stream < 0 || wait.waiting_stream < 0) return std::nullopt;
  return wait;
}

class ProfilerDialect : public ChromeDialect {
 public:
  ProfilerDialect(TraceFile& file, bool infer_work)
      : file_{file}, builder_{file}, infer_work_{infer_work} {
    file.source.format = "chrome";
  }

  void add(const ChromeEvent& event, DamageSet& damage) override {
    const char phase = event.ph.raw.size() == 1 ? event.ph.raw[0] : '?';
    if (phase == 'X' || phase == 'B') {
      add_range(event, phase == 'X', damage);
    } else if (phase == 'E') {
      end_range(event);
    } else if (phase == 'M') {
      add_name(event, damage);
    } else if (phase == 's' || phase == 't' || phase == 'f') {
      add_flow_end(event, phase == 's');
    } else if (phase == 'i' && event.name.raw == "[memory]") {
      add_allocation(event);
    } else if (phase == 'b' || phase == 'S') {
      count("async_ranges_ignored");  // they belong to no thread, so no rule of the ledger applies
    }
  }

  void finish(Ns base_ns, const ReadOptions& options) override {
    for (const FlowEnd& end : std::exchange(numbered_ops_, {})) builder_.links().add(end);
    for (const auto& [lane, ranges] : open_) {
      if (!ranges.empty()) file_.trace.quality["unmatched_ranges"] += std::ssize(ranges);
    }
    for (CounterSample& sample : file_.trace.counters) sample.time_ns += base_ns;
    std::erase_if(file_.trace.counters, [](const CounterSample& sample) {
      return std::abs(sample.time_ns) > max_time_ns;
    });
    std::ranges::stable_sort(file_.trace.counters, {}, &CounterSample::time_ns);
    builder_.finish(base_ns, options);
  }

 private:
  void count(const char* counter) { ++file_.trace.quality[counter]; }

  // A file has only a few categories, so cache the latest ones.
  Origin origin_of(std::string_view category) {
    for (const auto& [known, origin] : origins_) {
      if (known == category) return origin;
    }
    if (category == "cpu_op" || category == "Operator" || category == "user_annotation" ||
        category == "cuda_runtime") {
      file_.source.format = "kineto";
    } else if (category == "Session" || category == "Node") {
      file_.source.format = "onnxruntime";
    } else if (category == "Op") {
      file_.source.format = "tf1_timeline";
    }
    if (origins_.size() == 16) origins_.clear();
    return origins_.emplace_back(category, origin_of_category(category)).second;
  }

  LaneId lane_of(const ChromeEvent& event, Origin origin) {
    const bool stream = origin >= Origin::kernel && origin <= Origin::memset;
    return builder_.lane(id_text(event.pid), id_text(event.tid), stream);
  }

  std::string_view id_text(const JsonText& id) {
    const bool usable = id.plain && id.raw.size() <= max_name_bytes;
    return usable ? id.raw : unusual_ids_[unusual_ids_.intern(clean(id))];
  }

  static std::string clean(const JsonText& text) {
    DamageSet ignored;
    return sound_name(unescape(text), ignored);
  }

  void add_range(const ChromeEvent& event, bool complete, DamageSet& damage) {
    const Origin origin = origin_of(event.cat.raw);
    if (origin == Origin::not_work && complete) return add_record(event);
    const auto start = nanoseconds(event.ts);
    const auto duration = complete ? nanoseconds(event.dur) : 0;
    if (!valid_interval(start, duration)) return count("untimed_events");

    const std::string_view name =
        name_text(event.long_name.present() ? event.long_name : event.name, storage_, damage);
    RawEvent raw{*start, *start + *duration, builder_.intern(name), lane_of(event, origin), origin};
    if (origin == Origin::device_call || origin >= Origin::kernel) {
      if (const auto id = scaled_integer(event.correlation.raw)) {
        raw.correlation = correlation_of(*id);
      }
      if (event.bytes.present()) raw.amount = scaled_integer(event.bytes.raw).value_or(0);
    } else if (name.starts_with(torch_step)) {
      raw.origin = Origin::step_mark;
      raw.amount = scaled_integer(name.substr(torch_step.size())).value_or(-1);
    } else if (origin == Origin::framework && name == "model_run") {
      raw.origin = Origin::step_mark;
      raw.amount = -1;
    } else if (origin == Origin::unknown) {
      xla_stats(event).apply(raw);
    }
    if (origin == Origin::op && !has_backward_flows_) note_sequence_number(event, raw, name);
    // The op within aten::convolution has the marks, since the time is in that one.
    if (infer_work_ && origin == Origin::op && name != "aten::convolution") {
      if (const auto work = inferred_work(name, event.args)) builder_.add_work(raw, *work);
    }
    RawDetail detail = event.detail;
    if (event.label.raw.find('/') != std::string_view::npos &&
        (event.cat.raw == "Op" || event.hlo_op.present()))
      detail.scope = event.label.raw;
    detail.name = name;
    detail.args = event.args;
    builder_.set_detail(raw, detail);
    if (complete) return builder_.add(raw);
    open_[lane_of(event, Origin::unknown)].push_back(raw);
  }

  // A backward op has the number of the forward op that made it. Forward ops that need no gradient
  // share the number of the next one that does, so the last with a number is the right one.
  void note_sequence_number(const ChromeEvent& event, const RawEvent& op, std::string_view name) {
    const auto number = scaled_integer(event.sequence_number.raw);
    if (!number || *number < 0) return;
    const NameId flow = builder_.intern("fwdbwd");
    numbered_ops_.push_back({.id = static_cast<std::uint64_t>(*number),
                             .time_ns = op.start_ns,
                             .scope = flow,
                             .lane = op.lane,
                             .name = flow,
                             .kind = LinkKind::backward,
                             .starts = name.find("Backward") == std::string_view::npos});
  }

  // Takes what a range that is no work says about the order of work, or about the profiler.
  void add_record(const ChromeEvent& event) {
    if (event.cat.raw == "cuda_sync") {
      if (const auto wait = device_wait(event)) builder_.links().add(*wait);
    } else if (event.cat.raw == "overhead") {
      const auto start = nanoseconds(event.ts);
      const auto duration = nanoseconds(event.dur);
      if (!valid_interval(start, duration)) return;
      file_.trace.overheads.push_back(
          {*start, *start + *duration, file_.trace.names.intern(id_text(event.name))});
    }
  }

  // Older traces give only each change. Of several GPUs, the first to be seen is followed.
  void add_allocation(const ChromeEvent& event) {
    std::optional<std::int64_t> total, change, type, device;
    JsonCursor cursor{event.args};
    const auto time = nanoseconds(event.ts);
    if (!time || event.args.empty()) return;
    cursor.object([&](std::string_view key) {
      JsonText text;
      const bool sound = cursor.value(text);
      auto* number = key == "Total Allocated" ? &total
                     : key == "Bytes"         ? &change
                     : key == "Device Type"   ? &type
                     : key == "Device Id"     ? &device
                                              : nullptr;
      if (number != nullptr) *number = scaled_integer(text.raw);
      return sound;
    });
    const bool on_device = type.value_or(0) != 0;
    if (on_device && !followed_device_) followed_device_ = device;
    if (on_device && device != followed_device_) return;
    double& level = on_device ? device_bytes_ : host_bytes_;
    level = total ? static_cast<double>(*total) : level + static_cast<double>(change.value_or(0));
    const NameId name = file_.trace.names.intern(!on_device ? conventions::new_host_tensor_bytes
                                                 : total    ? conventions::device_tensor_bytes
                                                            : conventions::new_device_tensor_bytes);
    file_.trace.counters.push_back({*time, name, level});
  }

  void add_flow_end(const ChromeEvent& event, bool starts) {
    // Kineto's flows from launches to kernels only repeat the correlation ids.
    const std::string_view category = event.cat.raw;
    if (category == "ac2g" || category == "async_cpu_to_gpu" || category == "async_gpu" ||
        (category == "async" && event.name.raw == "launch")) {
      return;
    }
    const auto time = nanoseconds(event.ts);
    if (!time || !event.id.present()) return;
    const bool backward = category == "fwdbwd" || category == "forward_backward";
    if (backward && !std::exchange(has_backward_flows_, true)) numbered_ops_ = {};
    builder_.links().add(FlowEnd{.id = std::hash<std::string_view>{}(event.id.raw),
                                 .time_ns = *time,
                                 .scope = builder_.intern(id_text(event.cat)),
                                 .lane = lane_of(event, Origin::unknown),
                                 .name = builder_.intern(id_text(event.name)),
                                 .kind = backward ? LinkKind::backward : LinkKind::producer,
                                 .starts = starts});
  }

  void end_range(const ChromeEvent& event) {
    std::vector<RawEvent>& ranges = open_[lane_of(event, Origin::unknown)];
    if (ranges.empty()) return count("unmatched_ranges");
    RawEvent raw = ranges.back();
    ranges.pop_back();
    const auto end = nanoseconds(event.ts);
    if (!end || !valid_interval(raw.start_ns, *end - raw.start_ns)) return count("untimed_events");
    raw.end_ns = *end;
    if (raw.origin != Origin::not_work) builder_.add(raw);
  }

  void add_name(const ChromeEvent& event, DamageSet& damage) {
    const std::string_view name = name_text(event.label, storage_, damage);
    if (event.name.raw == "process_name") builder_.name_process(id_text(event.pid), name);
    if (event.name.raw == "thread_name") {
      builder_.name_thread(id_text(event.pid), id_text(event.tid), name);
    }
  }

  TraceFile& file_;
  TraceBuilder builder_;
  bool infer_work_;
  std::vector<std::pair<std::string, Origin>> origins_;
  std::map<LaneId, std::vector<RawEvent>> open_;
  bool has_backward_flows_ = false;
  std::vector<FlowEnd> numbered_ops_;  // they serve where there are no such flows
  std::string storage_;
  Names unusual_ids_;
  std::optional<std::int64_t> followed_device_;
  double host_bytes_ = 0;
  double device_bytes_ = 0;
};

}  // namespace

std::unique_ptr<ChromeDialect> profiler_dialect(TraceFile& file, bool infer_work) {
  return std::make_unique<ProfilerDialect>(file, infer_work);
}

}  // namespace stepbench::formats
