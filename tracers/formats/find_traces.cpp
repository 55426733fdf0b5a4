#include "stepbench/tracers/formats/find_traces.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <functional>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/file_kind.hpp"

namespace stepbench {
namespace {

namespace fs = std::filesystem;

constexpr int deepest_folder = 5;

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
  return name.ends_with(".xplane.pb") || name.find(".trace.json") != std::string::npos ||
         (name.find(".json") != std::string::npos && rank_in_name(name)) || holds_trace(file);
}

// Calls `visit(files)` for the files at each depth, the shallowest first, while it returns true.
template <class Visit>
void for_each_depth(const fs::path& root, Visit visit) {
  std::vector<fs::path> folders{root};
  for (int depth = 0; depth <= deepest_folder; ++depth) {
    std::vector<fs::path> files;
    for (const fs::path& folder : std::exchange(folders, {})) {
      std::error_code error;
      for (const fs::directory_entry& entry : fs::directory_iterator{folder, error}) {
        std::error_code ignored;
        if (entry.path().filename().string().starts_with('.')) continue;
        if (entry.is_regular_file(ignored)) files.push_back(entry);
        if (entry.is_directory(ignored)) folders.push_back(entry);
      }
      if (error && depth == 0) {
        throw InputError(fmt::format("cannot read {}: {}", root.string(), error.message()));
      }
    }
    std::ranges::sort(files);
    if (!visit(files)) return;
  }
}

// The folder that holds plugins/profile/RUN.
fs::path log_folder_of(const fs::path& file) {
  fs::path folder = fs::absolute(file).lexically_normal();
  for (int up = 0; up < 4; ++up) folder = folder.parent_path();
  return folder;
}

std::optional<std::int64_t> rank_of_log_folder(const fs::path& file) {
  return number_after({"rank", "worker", "host", "node", "process"},
                      log_folder_of(file).filename().string());
}

// Ascend's profiler writes profiler_info_RANK.json beside the folder that has the trace.
std::optional<std::int64_t> rank_of_ascend_profile(const fs::path& file) {
  std::error_code ignored;
  for (const fs::directory_entry& entry :
       fs::directory_iterator{file.parent_path() / "..", ignored}) {
    if (const auto rank = number_after({"profiler_info"}, entry.path().filename().string()))
      return rank;
  }
  return std::nullopt;
}

// TensorBoard puts a JSON copy beside each XPlane, and `nsys export` an export beside its report.
void drop_copies(std::vector<fs::path>& files) {
  const std::set<fs::path> all{files.begin(), files.end()};
  const auto is_xplane = [](const fs::path& file) { return file.string().ends_with(".xplane.pb"); };
  std::set<fs::path> with_xplanes;
  for (const fs::path& file : files) {
    if (is_xplane(file) && in_tensorboard_profile(file)) with_xplanes.insert(file.parent_path());
  }
  std::erase_if(files, [&](const fs::path& file) {
    const std::string text = file.string();
    const auto has_beside = [&](std::string_view own, const char* other) {
      const std::size_t suffix = text.rfind(own);
      return suffix != std::string::npos && all.contains(text.substr(0, suffix) + other);
    };
    return (!is_xplane(file) && with_xplanes.contains(file.parent_path())) ||
           has_beside(".trace.json", ".xplane.pb") || has_beside(".nsys-rep", ".sqlite") ||
           has_beside(".nsys-rep", ".sqlite.gz") || has_beside(".nsys-rep", ".sqlite.zst") ||
           (without_compression(file) != file && all.contains(without_compression(file)));
  });
}

// TensorBoard names a profile's folder after its time. Keeps the latest of each group's profiles.
template <class Group>
void keep_latest_profiles(FoundTraces& found, Group group_of) {
  std::map<decltype(group_of(fs::path{})), fs::path> latest;
  const auto run_name = [](const fs::path& file) { return file.parent_path().filename(); };
  for (const fs::path& file : found.files) {
    if (!in_tensorboard_profile(file)) continue;
    fs::path& run = latest[group_of(file)];
    run = std::max(run, run_name(file));
  }
  const auto earlier = [&](const fs::path& file) {
    return in_tensorboard_profile(file) && run_name(file) != latest[group_of(file)];
  };
  if (std::erase_if(found.files, earlier) == 0) return;
  found.notes.push_back("the latest of several profiles: " + latest.begin()->second.string());
}

// vLLM's server process writes HOST_PID.async_llm.TIME.pt.trace.json beside its workers' traces.
bool is_front_end(const fs::path& file) {
  return file.filename().string().find(".async_llm.") != std::string::npos;
}

void drop_front_ends(FoundTraces& found) {
  if (std::ranges::all_of(found.files, is_front_end)) return;
  if (std::erase_if(found.files, is_front_end) > 0)
    found.notes.emplace_back("left out the front end's trace (async_llm), which is not a rank");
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
    // SGLang writes TIME-TP-3.trace.json.gz for each capture.
    const std::string name = file.filename().string();
    const std::size_t time_end = name.find_first_not_of("0123456789.");
    const bool timed = time_end > 0 && name.find("-TP-") == time_end && time_end < name.size();
    latest[timed ? (file.parent_path() / name.substr(time_end)).string()
                 : text.substr(0, worker_end)] = file;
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
    if (!rank_in_name(file.filename())) return std::nullopt;
    return number_after({"iteration", "iter", "step", "epoch"},
                        (file.parent_path().filename() / file.filename()).string());
  };
  if (found.files.empty()) return;
  const fs::path latest = std::ranges::max(found.files, {}, capture_of);
  const auto earlier = [&](const fs::path& file) {
    return capture_of(file) && capture_of(file) != capture_of(latest);
  };
  if (std::erase_if(found.files, earlier) == 0) return;
  found.notes.push_back(
      fmt::format("the latest of several captures: number {}", *capture_of(latest)));
}

}  // namespace

FoundTraces find_traces(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return {{path}};
  FoundTraces found;
  for_each_depth(path, [&](const std::vector<fs::path>& files) {
    std::ranges::copy_if(files, std::back_inserter(found.files), is_candidate);
    return std::ranges::all_of(found.files, is_front_end);
  });
  if (found.files.empty()) {
    throw InputError(fmt::format("found no trace in the folder {}, or below it", path.string()));
  }
  drop_copies(found.files);
  drop_front_ends(found);
  keep_latest_profiles(found, rank_of_log_folder);
  keep_latest_cycle(found);
  keep_latest_capture(found);
  return found;
}

std::vector<fs::path> find_other_traces(const fs::path& folder, std::span<const fs::path> taken) {
  // A dataset may lie below the folder, so only files with a trace's extension are opened.
  static const std::set<fs::path> extensions{".json", ".pb", ".sqlite", ".nsys-rep"};
  FoundTraces found;
  for_each_depth(folder, [&](const std::vector<fs::path>& files) {
    for (const fs::path& file : files) {
      if (extensions.contains(without_compression(file).extension()) && is_candidate(file))
        found.files.push_back(file);
    }
    return true;
  });
  drop_copies(found.files);
  drop_front_ends(found);
  keep_latest_profiles(found, log_folder_of);
  keep_latest_cycle(found);
  keep_latest_capture(found);
  const std::set<fs::path> known{taken.begin(), taken.end()};
  std::erase_if(found.files, [&](const fs::path& file) { return known.contains(file); });
  return found.files;
}

fs::path without_compression(const fs::path& file) {
  const bool compressed = file.extension() == ".gz" || file.extension() == ".zst";
  return compressed ? file.parent_path() / file.stem() : file;
}

bool in_tensorboard_profile(const fs::path& file) {
  const fs::path profile = fs::absolute(file).lexically_normal().parent_path().parent_path();
  return profile.filename() == "profile" && profile.parent_path().filename() == "plugins";
}

std::optional<std::int64_t> number_after(std::initializer_list<std::string_view> words,
                                         std::string_view text) {
  const std::string name = lower_case(text);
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

std::optional<std::int64_t> rank_in_name(const fs::path& file) {
  for (const fs::path& part : {file.filename(), file.parent_path().filename()}) {
    if (const auto rank = number_after({"rank", "worker", "-tp-"}, part.string())) return rank;
  }
  if (file.filename() == "trace_view.json") return rank_of_ascend_profile(file);
  return in_tensorboard_profile(file) ? rank_of_log_folder(file) : std::nullopt;
}

}  // namespace stepbench
