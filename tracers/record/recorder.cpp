#include "stepbench/tracers/record/recorder.hpp"

#include <sys/wait.h>

#include <cstdlib>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/input_file.hpp"
#include "stepbench/support/install_paths.hpp"
#include "stepbench/tracers/collect/process_watch.hpp"
#include "stepbench/tracers/cupti/capture.hpp"
#include "stepbench/tracers/formats/read_trace.hpp"
#include "stepbench/tracers/record/child.hpp"
#include "stepbench/tracers/record/python_steps.hpp"
#include "stepbench/tracers/record/recorded_trace.hpp"

namespace stepbench {
namespace {

namespace fs = std::filesystem;

// The memory of one range: an entry of the log, a Range, an Event and a few segments.
constexpr std::int64_t bytes_per_range = 256;

class CaptureFolder {
 public:
  CaptureFolder() {
    if (mkdtemp(path_.data()) == nullptr) {
      throw Error("cannot make a folder like " + path_ + ": " + errno_message());
    }
  }
  CaptureFolder(const CaptureFolder&) = delete;
  CaptureFolder& operator=(const CaptureFolder&) = delete;
  ~CaptureFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }

  void add_to(Recording& recording) const {
    Trace& trace = recording.file.trace;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator{path_, ignored}) {
      const fs::path& file = entry.path();
      try {
        if (file.has_extension()) throw InputError(read_system_file(file));
        const cuda::Capture capture = cuda::load_capture(file);
        Trace own;
        cuda::add_to_trace(capture, own);
        merge_trace(trace, own, 0);
        if (capture.holes_from_ns) {
          recording.notes.emplace_back("CUPTI's buffers filled up, so later GPU work is missing.");
        }
      } catch (const InputError& error) {
        ++trace.quality["processes_without_gpu_trace"];
        recording.notes.push_back("The GPU work of process " + file.stem().string() +
                                  " was not measured: " + error.what());
      }
    }
  }

 private:
  std::string path_ = (fs::temp_directory_path() / "stepbench-XXXXXX").string();
};

std::string injected(const char* name) {
  const fs::path path = library_folder() / name;
  if (!fs::exists(path))
    throw Error(path.string() + " is missing; build or install stepbench again");
  return path.string();
}

}  // namespace

Recording record_program(const RecordOptions& options) {
  if (options.command.empty()) throw InputError("give a command: bench record -- COMMAND…");
  for (const Analysis analysis : {Analysis::hpc, Analysis::memory}) {
    if (!options.collect.contains(analysis)) continue;
    throw InputError(std::string{name_of(analysis)} +
                     " cannot be collected from another program; measure its step with bench run");
  }
  if (options.trace_cap_bytes < 64 << 10) throw InputError("the trace cap must be 64 KiB or more");
  const record::RangeLog log{static_cast<std::size_t>(options.trace_cap_bytes / bytes_per_range),
                             options.start_paused};
  const CaptureFolder captures;
  const std::string ranges_library = injected("libstepbench_inject.so");
  std::map<std::string, std::string> variables{
      {record::log_variable, log.path()},
      {record::captures_variable, captures.path()},
      {"INTEL_LIBITTNOTIFY64", ranges_library},
      {"INTEL_ITTNOTIFY_GROUPS", "all"},
      {"NVTX_INJECTION64_PATH", ranges_library},
      {"CUDA_INJECTION64_PATH", injected("libstepbench_inject_cuda.so")}};
  const CaptureFolder python;
  // With these options, the program marks what is to be recorded itself.
  if (options.step_name.empty() && !options.start_paused)
    variables["PYTHONPATH"] = record::install_python_script(python.path());
  record::Child child{options.command, variables};
  collect::PerfPlan plan = collect::plan_for(options.collect);
  plan.root = child.id();
  plan.from_exec = true;
  collect::ProcessWatch watch{plan.root, plan, options.collect.contains(Analysis::memory_access)};

  const Ns start_ns = now_ns();
  child.start();
  std::optional<int> status;
  for (bool watching = true; !(status = child.wait(10'000'000));) {
    watch.drain(log.paused_from_ns().value_or(std::numeric_limits<Ns>::max()));
    if (log.detached() && std::exchange(watching, false)) watch.disable();
  }
  const Ns end_ns = now_ns();

  Recording recording{.exit_code = WIFEXITED(*status) ? WEXITSTATUS(*status) : 0,
                      .signal = WIFSIGNALED(*status) ? WTERMSIG(*status) : 0};
  watch.finish(recording.file.trace);
  record::LogContents contents = log.read(start_ns, end_ns);
  record::add_ranges(contents, plan.root, recording.file.trace);
  captures.add_to(recording);
  record::add_python_steps(python.path(), recording);
  record::finish_recording(contents, options.step_name, recording);
  return recording;
}

}  // namespace stepbench
