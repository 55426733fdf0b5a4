#include "session.hpp"

#include <unistd.h>

#include <algorithm>

#include <fmt/format.h>
#include "frame_reader.hpp"
#include "python_error.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/tracers/collect/quiet_frees.hpp"
#include "stepbench/tracers/formats/read_trace.hpp"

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
  explicit FrameworkTracer(const nb::object& profile)
      : profile_{share(profile)}, gpu_{nb::cast<bool>(profile.attr("gpu"))} {}

  void want_op_sizes() override { sizes_ = true; }

  void start() override {
    const QuietFrees quiet;
    in_python([&] { profile_->attr("start")(sizes_); });
  }

  void stop(Trace& trace) override {
    const QuietFrees quiet;
    const Ns offset_ns = clock_minus_unix_ns();
    in_python([&] {
      using Files = std::vector<std::pair<std::filesystem::path, Ns>>;
      const std::size_t before = trace.events.size();
      for (const auto& [path, base_ns] : nb::cast<Files>(profile_->attr("stop")())) {
        try {
          Trace imported = read_trace(path, {.infer_work = sizes_});
          identify_own_thread(imported);
          if (!imported.events.empty()) merge_trace(trace, imported, offset_ns + base_ns);
        } catch (const InputError& error) {
          profile_->attr("fail")(error.what());
        }
      }
      profile_->attr("finish")(trace.events.size() - before);
    });
  }

  bool traces_gpu() const override { return gpu_; }

 private:
  Shared profile_;
  bool gpu_;
  bool sizes_ = false;
};

}  // namespace

std::vector<std::shared_ptr<Tracer>> tracers_of(const nb::object& session, bool own_loop) {
  std::vector<std::shared_ptr<Tracer>> tracers;
  for (const nb::handle profile : session.attr("profiles")()) {
    tracers.push_back(std::make_shared<FrameworkTracer>(nb::borrow(profile)));
  }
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

void explain_with(const nb::object& session, Result& result) {
  std::vector<std::string> with_versions;
  using Frameworks = std::vector<std::pair<std::string, std::string>>;
  for (const auto& [name, version] : nb::cast<Frameworks>(session.attr("frameworks")())) {
    result.frameworks.push_back(name);
    with_versions.push_back(fmt::format("{} {}", name, version));
  }
  if (!with_versions.empty()) result.settings["frameworks"] = join(with_versions, ", ");
  for (const nb::handle note : session.attr("notes"))
    result.notes.push_back(nb::cast<std::string>(note));
  for (const nb::handle finding : session.attr("all_findings")()) {
    auto texts = nb::cast<std::vector<std::string>>(finding);
    result.findings.push_back({texts[0], texts[1], texts[2], result.stats.median_ns});
  }
}

}  // namespace stepbench::python
