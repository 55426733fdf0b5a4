#include <algorithm>
#include <utility>

#include "stepbench/support/units.hpp"
#include "stepbench/tracers/formats/chrome_dialect.hpp"
#include "stepbench/tracers/formats/kineto_records.hpp"
#include "stepbench/tracers/formats/op_sizes.hpp"
#include "stepbench/tracers/formats/trace_builder.hpp"

namespace stepbench::formats {
namespace {

// A category or a process's name that shows which profiler wrote the file. The
// first that the file has decides.
// clang-format off
constexpr std::pair<std::string_view, const char*> signatures[] = {
    {"ProfileStep", "paddle"}, {"CudaRuntime", "paddle"}, {"OperatorInner", "paddle"},
    {"cpu_op", "kineto"}, {"Operator", "kineto"}, {"user_annotation", "kineto"},
    {"cuda_runtime", "kineto"},
    {"Session", "onnxruntime"}, {"Node", "onnxruntime"},
    {"Op", "tf1_timeline"},
    {"Ascend Hardware", "ascend"},
    {"cpu/0", "mxnet"}, {"gpu/0", "mxnet"},
    {"CPU HIP API", "rocprof"}, {"CPU HSA API", "rocprof"},
    {"fee", "viztracer"}, {"FEE", "viztracer"},
    {"", "chrome"},
};
// clang-format on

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

// Paddle writes "matmul[1.200 ms]".
std::string_view without_duration(std::string_view name) {
  if (!name.ends_with(" ms]") && !name.ends_with(" us]")) return name;
  const std::size_t open = name.rfind('[');
  const bool timed = open != name.npos && to_number(name.substr(open + 1, name.size() - open - 5));
  return timed ? name.substr(0, open) : name;
}

class ProfilerDialect : public ChromeDialect {
 public:
  ProfilerDialect(TraceFile& file, const Reading& reading, bool one_of_several)
      : file_{file}, options_{reading.options}, builder_{file, reading}, merged_{one_of_several} {}

  void add(const ChromeEvent& event, DamageSet& damage) override {
    const char phase = event.ph.raw.size() == 1 ? event.ph.raw[0] : '?';
    if (event.rank.present() && phase != 'M') note_rank(event);
    if (phase == 'X') {
      add_range(event, nanoseconds(event.ts), nanoseconds(event.dur), damage);
    } else if (phase == 'B') {
      begin_range(event, damage);
    } else if (phase == 'E') {
      end_range(event, damage);
    } else if (phase == 'M') {
      add_name(event, damage);
    } else if (phase == 's' || phase == 't' || phase == 'f') {
      add_flow_end(event, phase == 's');
    } else if (phase == 'i' && event.name.raw == "[memory]") {
      allocations_.add(event);
    } else if (phase == 'b' || phase == 'S') {
      count("async_ranges_ignored");  // they belong to no thread, so no rule of the ledger applies
    }
  }

  std::optional<MergedRanks> merged_ranks() override {
    const std::set<std::string> with_steps = builder_.processes_with_steps();
    return find_merged_ranks(builder_.lanes(), stated_ranks_, with_steps);
  }

  void finish(Ns base_ns) override {
    for (const auto& [lane, ranges] : open_) {
      if (!ranges.empty()) file_.trace.quality["unmatched_ranges"] += std::ssize(ranges);
    }
    file_.source.format = signatures[signature_].second;
    allocations_.finish(base_ns);
    builder_.finish(base_ns);
  }

 private:
  // A `B` event, held until its `E` has said the rest.
  struct Begun {
    std::string name, category, args;
    std::optional<Ns> start_ns;
  };

  void count(const char* counter) { ++file_.trace.quality[counter]; }

  void note_signature(std::string_view text) {
    for (std::size_t i = 0; i < signature_; ++i) {
      if (signatures[i].first == text) signature_ = i;
    }
  }

  void note_rank(const ChromeEvent& event) {
    const std::optional<std::int64_t> rank = scaled_integer(event.rank.raw);
    const auto [stated, added] = stated_ranks_.try_emplace(std::string{id_text(event.pid)}, rank);
    if (stated->second != rank) stated->second.reset();
  }

  CategoryId category_of(const ChromeEvent& event) {
    const CategoryId id = builder_.category_id(id_text(event.cat), event.pid.raw == "-1");
    if (id > last_category_) note_signature(builder_.category(last_category_ = id).text);
    return id;
  }

  // Paddle lists one thread twice, as "70(Python)" and "70(C++)".
  LaneId thread_of(const ChromeEvent& event) {
    std::string_view thread = id_text(event.tid);
    if (thread.ends_with("(Python)") || thread.ends_with("(C++)"))
      thread = thread.substr(0, thread.rfind('('));
    return builder_.lanes().id(id_text(event.pid), thread);
  }

  // Merging changes a device's pid, and ONNX Runtime gives no stream a tid.
  LaneId stream_of(const ChromeEvent& event) {
    const auto id = [&](const JsonText& given, bool unusable, std::string_view name) {
      const JsonText stated = unusable ? argument(event, name) : given;
      return id_text(stated.present() ? stated : given);
    };
    return builder_.lanes().id(id(event.pid, merged_, "device"),
                               id(event.tid, event.tid.raw == "-1", "stream"), true);
  }

  std::string_view id_text(const JsonText& id) {
    const bool usable = id.plain && id.raw.size() <= max_name_bytes;
    return usable ? id.raw : unusual_ids_[unusual_ids_.intern(clean(id))];
  }

  static std::string clean(const JsonText& text) {
    DamageSet ignored;
    return sound_name(unescape(text), ignored);
  }

  void add_range(const ChromeEvent& event, std::optional<Ns> start, std::optional<Ns> duration,
                 DamageSet& damage) {
    const CategoryId category = category_of(event);
    const Origin origin = builder_.category(category).origin;
    if (origin > Origin::overhead) return add_record(event, category);
    if (!valid_interval(start, duration)) return count("untimed_events");

    const std::string_view name = without_duration(
        name_text(event.long_name.present() ? event.long_name : event.name, storage_, damage));
    RawEvent raw{.start_ns = *start,
                 .end_ns = *start + *duration,
                 .name = builder_.intern(name),
                 .origin = origin,
                 .category = category};
    if (origin == Origin::overhead) return builder_.add_overhead(raw, false);
    raw.lane = runs_on_device(origin) ? stream_of(event) : thread_of(event);
    if (origin == Origin::device_call || runs_on_device(origin)) {
      if (const auto id = scaled_integer(event.correlation.raw))
        raw.correlation = correlation_of(*id);
      if (event.bytes.present()) raw.set_amount(scaled_integer(event.bytes.raw).value_or(0));
    } else if (origin == Origin::unknown) {
      xla_stats(event).apply(raw);
    } else if (origin == Origin::op) {
      add_op_facts(event, raw, name);
    }
    RawDetail detail = event.detail;
    if (event.label.raw.find('/') != std::string_view::npos &&
        (event.cat.raw == "Op" || event.hlo_op.present()))
      detail.scope = event.label.raw;
    detail.name = name;
    detail.args = event.args;
    builder_.set_detail(raw, detail);
    builder_.add(raw);
  }

  void add_op_facts(const ChromeEvent& event, const RawEvent& op, std::string_view name) {
    if (const auto number = scaled_integer(event.sequence_number.raw))
      builder_.add_sequence_number(op, *number);
    // The op within aten::convolution has the marks, since the time is in that one.
    if (!options_.infer_work || name == "aten::convolution") return;
    if (const auto work = inferred_work(name, event.args)) builder_.add_work(op, *work);
  }

  // Takes what a range that is no work says about the order of work.
  void add_record(const ChromeEvent& event, CategoryId category) {
    if (!options_.explain.empty()) builder_.note_ignored(id_text(event.name), category);
    if (builder_.category(category).origin != Origin::sync) return;
    if (const auto wait = device_wait(event)) builder_.links().add(*wait);
  }

  void begin_range(const ChromeEvent& event, DamageSet& damage) {
    open_[thread_of(event)].push_back({std::string{name_text(event.name, storage_, damage)},
                                       std::string{id_text(event.cat)}, std::string{event.args},
                                       nanoseconds(event.ts)});
  }

  // The two events make one, with the arguments of both.
  void end_range(const ChromeEvent& end, DamageSet& damage) {
    std::vector<Begun>& ranges = open_[thread_of(end)];
    if (ranges.empty()) return count("unmatched_ranges");
    Begun begun = std::move(ranges.back());
    ranges.pop_back();
    ChromeEvent whole{.cat = begun.category.empty() ? end.cat : JsonText{begun.category},
                      .name = begun.name.empty() ? end.name : JsonText{begun.name},
                      .pid = end.pid,
                      .tid = end.tid};
    std::string& args = begun.args;
    const auto has_members = [](std::string_view text) { return text.find('"') != text.npos; };
    if (!has_members(args)) {
      args = end.args;
    } else if (has_members(end.args)) {
      args.back() = ',';
      args += end.args.substr(1);
    }
    const std::size_t size = args.size();
    args.append(ByteStream::padding, '\0');
    JsonCursor cursor{{args.data(), size}};
    if (size > 0 && !parse_arguments(cursor, args.data(), whole)) whole.args = {};
    const auto end_ns = nanoseconds(end.ts);
    add_range(whole, begun.start_ns,
              end_ns && begun.start_ns ? std::optional{*end_ns - *begun.start_ns} : std::nullopt,
              damage);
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
    if (backward) builder_.note_backward_flow();
    builder_.links().add(FlowEnd{.id = std::hash<std::string_view>{}(event.id.raw),
                                 .time_ns = *time,
                                 .scope = builder_.intern(id_text(event.cat)),
                                 .lane = thread_of(event),
                                 .name = builder_.intern(id_text(event.name)),
                                 .kind = backward ? LinkKind::backward : LinkKind::producer,
                                 .starts = starts});
  }

  void add_name(const ChromeEvent& event, DamageSet& damage) {
    const std::string_view name = name_text(event.label, storage_, damage);
    if (event.name.raw == "process_name") {
      builder_.lanes().name_process(id_text(event.pid), name);
      note_signature(name);
    } else if (event.name.raw == "thread_name") {
      builder_.lanes().name_thread(id_text(event.pid), id_text(event.tid), name);
    }
  }

  TraceFile& file_;
  const ReadOptions& options_;
  TraceBuilder builder_;
  bool merged_;
  std::size_t signature_ = std::size(signatures) - 1;
  CategoryId last_category_ = 0;
  std::map<LaneId, std::vector<Begun>> open_;
  StatedRanks stated_ranks_;
  AllocationCounters allocations_{file_.trace};
  std::string storage_;
  Names unusual_ids_;
};

}  // namespace

std::unique_ptr<ChromeDialect> profiler_dialect(TraceFile& file, const Reading& reading,
                                                bool one_of_several) {
  return std::make_unique<ProfilerDialect>(file, reading, one_of_several);
}

}  // namespace stepbench::formats
