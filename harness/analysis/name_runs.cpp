#include "stepbench/harness/analysis/name_runs.hpp"

#include <fmt/format.h>

#include <map>
#include <optional>
#include <regex>
#include <set>
#include <string>
#include <utility>

#include "stepbench/harness/finish.hpp"
#include "stepbench/result/publish.hpp"

namespace stepbench {
namespace {

// "matmul" for matmul-20250101-120000 or matmul-job-77, which may be numbered: the default folders.
std::optional<std::string> unstamped(const FoundRun& run) {
  static const std::regex stamped{R"((.*)-(\d{8}-\d{6}|job-\w+)(-\d+)?)"};
  const std::string name = run.place.filename().string();
  std::smatch match;
  return std::regex_match(name, match, stamped) ? std::optional{match.str(1)} : std::nullopt;
}

std::string workload_of(const FoundRun& run) {
  return (run.place.parent_path() / run.result.name).string();
}

// What can tell apart two runs of one workload.
Settings marks_of(const FoundRun& run) {
  const Result& result = run.result;
  Settings marks = result.parameters;
  marks.try_emplace("kind", result.kind);
  marks.try_emplace("folder", unstamped(run).value_or(""));
  if (result.source) marks.try_emplace("source", result.source->path);
  for (const char* name :
       {"scenario", "rate", "concurrency", "slo", "cold_cache", "world_size", "step"}) {
    if (result.settings.contains(name)) marks.try_emplace(name, result.settings.at(name));
  }
  return marks;
}

using VaryingMarks = std::map<std::string, std::set<std::string>>;  // by workload

// Only what varies within a side counts. So a parameter that is new, or has a new default, does not
// keep a run from its partner.
void add_varying_marks(const std::vector<FoundRun>& side, VaryingMarks& varying) {
  std::map<std::string, Settings> firsts;
  for (const FoundRun& run : side) {
    if (run.empty || !unstamped(run)) continue;
    const Settings marks = marks_of(run);
    const Settings& first = firsts.try_emplace(workload_of(run), marks).first->second;
    for (const Settings* either : {&marks, &first}) {
      for (const auto& [name, value] : *either) {
        if (text_of(marks, name) != text_of(first, name)) varying[workload_of(run)].insert(name);
      }
    }
  }
}

std::string pairing_name(const FoundRun& run, const VaryingMarks& varying) {
  if (run.empty || !unstamped(run))
    return (run.part.empty() ? run.place : run.place / "").string() + run.part;
  std::string name = workload_of(run);
  const auto telling = varying.find(name);
  if (telling == varying.end()) return name;
  for (const auto& [mark, value] : marks_of(run)) {
    if (telling->second.contains(mark)) name += fmt::format(" {}={}", mark, to_text(value));
  }
  return name;
}

Result merge_repeats(std::vector<Result> runs) {
  if (runs.size() == 1) return std::move(runs.front());
  Measurement whole = new_measurement(runs.front().kind, runs.front().name);
  for (const Result& run : runs) add_inputs(run, whole);
  whole.parts = Repeats{std::move(runs)};
  return finish(std::move(whole));
}

}  // namespace

std::array<std::vector<Result>, 2> name_runs(std::array<std::vector<FoundRun>, 2> sides) {
  VaryingMarks varying;
  for (auto& side : sides) {
    for (FoundRun& run : side) make_public(run.result);  // as a run of an earlier release is not
    add_varying_marks(side, varying);
  }
  std::array<std::set<std::filesystem::path>, 2> places;
  for (std::size_t side = 0; side < 2; ++side) {
    for (const FoundRun& run : sides[side]) {
      if (!run.empty) places[side].insert(run.place);
    }
  }

  std::array<std::vector<Result>, 2> named;
  for (std::size_t side = 0; side < 2; ++side) {
    std::map<std::string, std::vector<Result>> repeats;
    for (FoundRun& run : sides[side]) {
      // An empty folder is a run that died only if we made it, or the other side has a run there.
      const bool stamped = unstamped(run).has_value();
      if (run.empty && !stamped && !places[1 - side].contains(run.place)) continue;
      std::string name = pairing_name(run, varying);
      Result& result = run.result;
      if (stamped && !run.empty && !result.error.empty())
        result.error += fmt::format(" (in {})", run.place.string());
      if (result.kind == "run") result.settings.try_emplace("workload", result.name);
      result.name = name;
      repeats[std::move(name)].push_back(std::move(result));
    }
    for (auto& [name, runs] : repeats) named[side].push_back(merge_repeats(std::move(runs)));
  }
  return named;
}

}  // namespace stepbench
