#include "session.hpp"

#include <unistd.h>

#include <algorithm>

#include <fmt/format.h>
#include <nanobind/stl/set.h>
#include "call_log.hpp"
#include "frame_reader.hpp"
#include "framework_facts.hpp"
#include "python_error.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/tracers/calibration.hpp"
#include "stepbench/tracers/collect/quiet_frees.hpp"
#include "stepbench/tracers/collect/reused_holes.hpp"
#include "stepbench/tracers/fetch_waits.hpp"
#include "stepbench/tracers/formats/read_trace.hpp"
#include "stepbench/tracers/onnx_profiler.hpp"

namespace stepbench::python {
namespace {

// An XPlane does not use the system's thread ids. The adapters record a range of this name on the
// steps' thread, which identifies it.
constexpr std::string_view thread_mark = "stepbench thread";

void identify_own_thread(Trace& imported) {
  const NameId mark = imported.names.intern(thread_mark);
  const auto marked = std::ranges::find(imported.events, mark, &Event::name);
  if (marked == imported.events.end()) return;
  for (Track& track : imported.tracks) {
    if (track.role == TrackRole::step) track.role = TrackRole::worker;
  }
  imported.tracks[marked->track].id = gettid();
  imported.events.erase(marked);
}

// A stepbench._session.Profile: the framework writes its usual files, and we read them.
class FrameworkTracer final : public Tracer {
 public:
  FrameworkTracer(const nb::object& profile, Ns made_ns)
      : profile_{share(profile)},
        made_ns_{made_ns},
        name_{nb::cast<std::string>(profile.attr("name"))},
        gpu_{nb::cast<bool>(profile.attr("gpu"))} {}

  void want_op_sizes() override { sizes_ = true; }

  std::string name() const override { return name_; }

  Calibration calibration() override { return calibration_from("calibration"); }

  EventCost launch_cost(const TracerCosts& on_host) override {
    return gpu_ ? calibrate_launches(calibration_from("launch_calibration"), on_host) : EventCost{};
  }

  void start() override {
    const QuietFrees quiet;
    in_python([&] {
      if (nb::bool_{profile_->attr("framework").attr("splits_the_heap")}) holes_.emplace();
      profile_->attr("start")();
    });
  }

  void stop(Trace& trace) override {
    holes_.reset();
    const QuietFrees quiet;
    const Ns offset_ns = clock_minus_unix_ns();
    in_python([&] {
      using Files = std::vector<std::pair<std::filesystem::path, Ns>>;
      const std::size_t before = trace.events.size();
      for (const auto& [path, base_ns] : nb::cast<Files>(profile_->attr("stop")())) {
        try {
          TraceFile file = read_trace_file(path, {.infer_work = sizes_});
          Trace& imported = file.trace;
          if (file.source.format == "onnxruntime")
            drop_steps_beyond_onnx_profile(trace, imported, offset_ns + base_ns);
          identify_own_thread(imported);
          name_keras_scopes(nb::cast<std::set<std::string>>(profile_->attr("numbered_scopes")),
                            imported);
          if (!imported.events.empty()) merge_trace(trace, imported, offset_ns + base_ns);
        } catch (const InputError& error) {
          profile_->attr("fail")(error.what());
        }
      }
      using Iterators = std::vector<std::pair<std::vector<Ns>, std::int64_t>>;
      if (const auto used = nb::cast<Iterators>(profile_->attr("fetches")); used.size() == 1)
        add_fetch_waits({used[0].first, made_ns_, used[0].second}, trace);
      add_pass_counters(nb::cast<std::map<std::string, double>>(profile_->attr("counters")), trace);
      profile_->attr("finish")(trace.events.size() - before);
    });
  }

  bool traces_gpu() const override { return gpu_; }

 private:
  Calibration calibration_from(const char* method) const {
    const QuietFrees quiet;
    return in_python([&] {
      const nb::object made = profile_->attr(method)();
      Calibration calibration{std::make_shared<FrameworkTracer>(made[0], made_ns_)};
      for (const nb::handle program : made[1]) {
        calibration.programs.emplace_back(
            [held = share(nb::borrow(program))] { in_python([&] { (*held)(); }); });
      }
      return calibration;
    });
  }

  Shared profile_;
  Ns made_ns_;
  std::string name_;
  bool gpu_;
  bool sizes_ = false;
  std::optional<ReusedHoles> holes_;
};

}  // namespace

std::vector<std::shared_ptr<Tracer>> tracers_of(const nb::object& session, bool own_loop) {
  const Ns made_ns = now_ns();
  std::vector<std::shared_ptr<Tracer>> tracers;
  for (const nb::handle profile : session.attr("profiles")()) {
    tracers.push_back(std::make_shared<FrameworkTracer>(nb::borrow(profile), made_ns));
  }
  // It stops before them, so that their ops are fitted into its layers.
  if (const nb::object probes = session.attr("probes")(); !probes.is_none())
    tracers.push_back(call_tracer(probes));
  if (!nb::bool_{session.attr("workload").attr("sample")}) return tracers;
  // Last, so that it is off again while the frameworks write their files.
  SamplerOptions options{.stacks = make_frame_reader(!own_loop)};
  if (!options.stacks) {
    session.attr("notes").attr("append")(
        "This interpreter's frames cannot be read, so no Python functions are named.");
  }
  tracers.push_back(make_sampler(std::move(options)));
  return tracers;
}

void give_gpu_options(const nb::object& session, const GpuOptions& options) {
  session.attr("waits_for_gpu") = options.wait;
  session.attr("profiles_gpu") =
      options.trace && options.cupti.empty() && options.save_cupti.empty();
}

void explain_with(const nb::object& session, Result& result) {
  std::vector<std::string> with_versions;
  using Frameworks = std::vector<std::pair<std::string, std::string>>;
  for (const auto& [name, version] : nb::cast<Frameworks>(session.attr("frameworks")())) {
    result.frameworks.push_back(name);
    with_versions.push_back(fmt::format("{} {}", name, version));
  }
  if (!with_versions.empty()) result.settings["frameworks"] = join(with_versions, ", ");
  using Asides = std::map<std::string, std::pair<std::int64_t, double>>;
  for (const auto& [name, aside] : nb::cast<Asides>(session.attr("asides")))
    result.asides.push_back({name, aside.first, aside.second});
  std::map<std::string, double> calls;
  for (const Op& op : result.ops) calls[op.name] += per_step(result, static_cast<double>(op.count));
  const nb::object findings = session.attr("all_findings")(
      work_step_ns(result), row_per_step_ns(result, Category::python), calls);
  for (const nb::handle finding : findings) {
    const auto text = [&](const char* part) { return nb::cast<std::string>(finding.attr(part)); };
    result.findings.push_back({text("code"), text("message"), text("remedy"),
                               nb::cast<double>(finding.attr("stake_ns"))});
  }
  for (const nb::handle note : session.attr("notes"))
    result.notes.push_back(nb::cast<std::string>(note));
}

}  // namespace stepbench::python
