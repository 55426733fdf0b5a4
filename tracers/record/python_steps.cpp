#include "stepbench/tracers/record/python_steps.hpp"

#include <fmt/format.h>

#include <fstream>
#include <iterator>
#include <vector>

#include "stepbench/support/environment.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/calibration.hpp"
#include "stepbench/tracers/formats/read_trace.hpp"

namespace stepbench::record {
namespace {

constexpr const char* python_script =
#include "sitecustomize.inc"
    ;

struct PythonMarks {
  std::filesystem::path file;
  std::string what;
  std::int64_t thread = 0;
  std::int64_t first_traced = 0;
  std::int64_t traced = 0;
  std::vector<Ns> times_ns;
};

PythonMarks most_marks_in(const std::filesystem::path& folder) {
  PythonMarks most;
  for (const auto& entry : std::filesystem::directory_iterator{folder}) {
    if (entry.path().extension() != ".steps") continue;
    PythonMarks marks;
    std::ifstream in{marks.file = entry.path()};
    std::getline(in, marks.what) >> marks.thread >> marks.first_traced >> marks.traced;
    marks.times_ns.assign(std::istream_iterator<Ns>{in}, {});
    if (marks.times_ns.size() > most.times_ns.size()) most = std::move(marks);
  }
  return most;
}

// The profiler starts in the step before the traced ones, and writes its file in the step after.
Phase phase_of(std::int64_t step, const PythonMarks& marks) {
  const std::int64_t after = marks.first_traced + marks.traced;
  const std::int64_t steps = std::ssize(marks.times_ns) - 1;
  if (step < marks.first_traced)
    return steps > marks.first_traced || step == 0 ? Phase::warmup : Phase::measured;
  if (marks.traced == 0) return Phase::measured;
  if (step < after) return steps > after + 3 ? Phase::traced : Phase::measured;
  return step > after && steps > after + 3 ? Phase::measured : Phase::warmup;
}

void add_python_ops(std::filesystem::path path, Trace& trace) {
  if (std::filesystem::is_directory(path)) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator{path}) {
      if (entry.path().extension() == ".pb") path = entry.path();
    }
  }
  const std::size_t first = trace.events.size();
  merge_trace(trace, read_trace(path), clock_minus_unix_ns());
  add_costs(trace, first, "the framework's profiler", {});
}

}  // namespace

std::string install_python_script(const std::filesystem::path& folder) {
  std::ofstream{folder / "sitecustomize.py"} << python_script;
  const std::string own = environment("PYTHONPATH");
  return own.empty() ? folder.string() : fmt::format("{}:{}", folder.string(), own);
}

void add_python_steps(const std::filesystem::path& folder, Recording& recording) {
  PythonMarks marks = most_marks_in(folder);
  if (marks.times_ns.size() < 3) return;
  TraceFile& file = recording.file;
  const TrackId track = file.trace.thread_track(marks.thread);
  for (std::int64_t i = 0; i + 1 < std::ssize(marks.times_ns); ++i) {
    file.trace.steps.push_back(
        {marks.times_ns[i], marks.times_ns[i + 1], track, phase_of(i, marks), i});
    file.step_names.emplace_back("step");
  }
  file.source.steps_from = "marks";
  recording.notes.push_back(fmt::format("A step lasts from one {} to the next.", marks.what));
  try {
    if (marks.traced <= 0) throw InputError("it ran too few steps, or a profiler of its own");
    add_python_ops(marks.file.replace_extension(".trace"), file.trace);
  } catch (const InputError& error) {
    recording.notes.push_back(fmt::format("The program's ops were not traced: {}.", error.what()));
  }
}

}  // namespace stepbench::record
