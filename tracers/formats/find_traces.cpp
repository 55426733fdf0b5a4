#include "stepbench/tracers/formats/find_traces.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <functional>
#include <map>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/file_kind.hpp"

namespace stepbench {
namespace {

namespace fs = std::filesystem;

constexpr int deepest_folder = 5;

std::optional<std::int64_t> number_after(std::initializer_list<std::string_view> words,
                                         const fs::path& part) {
  const std::string name = lower_case(part.string());
  for (const std::string_view word : words) {
    std::size_t at = name.find(word);
    if (at == std::string::npos) continue;
    at = std::min(name.find_first_not_of("-_.= ", at + word.size()), name.size());
    std::int64_t number = 0;
    if (std::from_chars(name.data() + at, name.data() + name.size(), number).ec == std::errc{}) {
      return number;
    }
  }
  return std::nullopt;
}

bool holds_trace(const fs::path& file) {
  try {
    return kind_of_file(file) == FileKind::trace;
  } catch (const InputError&) {
    return false;
  }
}

// A file that is named like a trace counts whatever it holds, so that damage to it is reported.
bool is_candidate(const fs::path& file) {
  const std::string name = file.filename().string();
  if (name.starts_with('.')) return false;
  return name.ends_with(".xplane.pb") || name.find(".trace.json") != std::string::npos ||
         (name.find(".json") != std::string::npos && rank_in_name(name)) || holds_trace(file);
}

// The traces at the shallowest depth that has any.
std::vector<fs::path> nearest_traces(const fs::path& root) {
  std::vector<fs::path> folders{root};
  std::vector<fs::path> files;
  for (int depth = 0; depth <= deepest_folder && files.empty(); ++depth) {
    std::vector<fs::path> below;
    for (const fs::path& folder : folders) {
      std::error_code error;
      for (const fs::directory_entry& entry : fs::directory_iterator{folder, error}) {
        std::error_code ignored;
        if (entry.is_regular_file(ignored) && is_candidate(entry.path())) files.push_back(entry);
        const bool hidden = entry.path().filename().string().starts_with('.');
        if (entry.is_directory(ignored) && !hidden) below.push_back(entry);
      }
      if (error && depth == 0) {
        throw InputError(fmt::format("cannot read {}: {}", root.string(), error.message()));
      }
    }
    folders = std::move(below);
  }
  std::ranges::sort(files);
  return files;
}

// TensorBoard names a profile's folder after its time, and puts a JSON copy beside each XPlane.
void keep_latest_profile(FoundTraces& found) {
  std::vector<fs::path>& files = found.files;
  const auto is_xplane = [](const fs::path& file) { return file.string().ends_with(".xplane.pb"); };
  if (!std::ranges::all_of(files, in_tensorboard_profile)) {
    const std::vector<fs::path> all = files;
    std::erase_if(files, [&](const fs::path& file) {
      const std::string text = file.string();
      const std::size_t suffix = text.rfind(".trace.json");
      return suffix != std::string::npos &&
             std::ranges::count(all, fs::path{text.substr(0, suffix) + ".xplane.pb"}) > 0;
    });
    return;
  }
  const auto run_name = [](const fs::path& file) { return file.parent_path().filename(); };
  const fs::path latest = run_name(std::ranges::max(files, {}, run_name));
  if (std::erase_if(files, [&](const fs::path& file) { return run_name(file) != latest; }) > 0) {
    found.notes.push_back(fmt::format("the latest of several profiles: {}", latest.string()));
  }
  if (std::ranges::any_of(files, is_xplane)) std::erase_if(files, std::not_fn(is_xplane));
}

// PyTorch writes WORKER.TIME.pt.trace.json once in each cycle of its schedule.
void keep_latest_cycle(FoundTraces& found) {
  std::map<std::string, fs::path> latest;
  for (const fs::path& file : found.files) {
    const std::string text = file.string();
    const std::size_t suffix = text.rfind(".pt.trace.json");
    std::size_t worker_end = std::string::npos;
    if (suffix != std::string::npos && suffix > 0) {
      constexpr std::size_t shortest_time = 10;
      const std::size_t dot = text.find_last_not_of("0123456789", suffix - 1);
      if (dot < suffix && text[dot] == '.' && suffix - dot > shortest_time) worker_end = dot;
    }
    latest[text.substr(0, worker_end)] = file;
  }
  if (latest.size() == found.files.size()) return;
  found.notes.push_back(fmt::format("the latest trace of each worker: {} of {} files",
                                    latest.size(), found.files.size()));
  found.files.clear();
  for (const auto& [worker, file] : latest) found.files.push_back(file);
}

// torchtitan and others give each capture of a job a folder: iteration_10/rank0_trace.json.
void keep_latest_capture(FoundTraces& found) {
  const auto capture_of = [](const fs::path& file) -> std::optional<std::int64_t> {
    return number_after({"iteration", "iter", "step", "epoch"}, file.parent_path().filename());
  };
  if (!std::ranges::all_of(found.files, [&](const fs::path& file) {
        return capture_of(file) && rank_in_name(file.filename());
      })) {
    return;
  }
  const fs::path latest = std::ranges::max(found.files, {}, capture_of);
  const auto earlier = [&](const fs::path& file) { return capture_of(file) != capture_of(latest); };
  if (std::erase_if(found.files, earlier) == 0) return;
  found.notes.push_back("the latest of several captures: " +
                        latest.parent_path().filename().string());
}

}  // namespace

FoundTraces find_traces(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return {{path}};
  FoundTraces found{nearest_traces(path)};
  if (found.files.empty()) {
    throw InputError(fmt::format("found no trace in the folder {}, or below it", path.string()));
  }
  keep_latest_profile(found);
  keep_latest_cycle(found);
  keep_latest_capture(found);
  return found;
}

bool in_tensorboard_profile(const fs::path& file) {
  const fs::path profile = fs::absolute(file).lexically_normal().parent_path().parent_path();
  return profile.filename() == "profile" && profile.parent_path().filename() == "plugins";
}

std::optional<std::int64_t> rank_in_name(const fs::path& file) {
  for (const fs::path& part : {file.filename(), file.parent_path().filename()}) {
    if (const auto rank = number_after({"rank", "worker"}, part)) return rank;
  }
  return std::nullopt;
}

}  // namespace stepbench
