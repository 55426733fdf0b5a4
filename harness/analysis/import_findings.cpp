#include "stepbench/harness/analysis/import_findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "stepbench/findings/findings.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

double mean_step_ns(const Result& result) {
  return per_step(result, static_cast<double>(total_ns(result.ledger_ns)));
}

std::optional<Finding> damaged_trace(const Result& result) {
  const auto count = [&](const char* name) {
    const auto found = result.quality.find(name);
    return found == result.quality.end() ? 0 : found->second;
  };
  if (count("cut_short") + count("skipped_planes") > 0) {
    return Finding{
        "damaged_trace",
        "The end of the file is lost. Profilers do not write events in order of time, so "
        "any step may lack some, and device work most of all.",
        "Record again, and let the profiler finish writing, before you quote the ledger.",
        mean_step_ns(result)};
  }
  const std::int64_t lost =
      count("skipped_events") + count("skipped_deep_events") + count("untimed_events");
  if (lost == 0) return std::nullopt;
  return Finding{"damaged_trace",
                 fmt::format("Events that were malformed or had no times were left out: {}.",
                             format_count(lost)),
                 "Their time counts for the event around them, or as unattributed."};
}

// As one word for a shell.
std::string shell_word(std::string_view word) {
  std::string text = "'";
  for (const char letter : word) text += letter == '\'' ? "'\\''" : std::string(1, letter);
  return text + "'";
}

std::optional<Finding> no_step_marks(const Result& result) {
  const Imported& source = *result.source;
  if (source.steps_from != "whole_trace") return std::nullopt;
  Finding finding{"no_step_marks", "The trace marks no steps, so all of it is taken as one step.",
                  "If it holds several, mark them: torch.profiler's step(), "
                  "tf.profiler.experimental.Trace or jax.profiler.StepTraceAnnotation."};
  if (source.format == "tf1_timeline") {
    finding.remedy =
        "A timeline is one Session.run, from its first op to its last. Give your own timing of the "
        "call with --wall, to see what it misses.";
  }
  if (source.format == "record") {
    finding.remedy = "Mark each step with an ITT task or an NVTX range, and name it with --step.";
  }
  if (!source.suggested_steps.empty()) finding.remedy = "If one of these ranges is the step, use";
  for (const RepeatingRange& range : source.suggested_steps) {
    finding.remedy += fmt::format(
        " --step {} ({} × {}){}", shell_word(range.name), format_count(range.count),
        format_duration(static_cast<double>(range.total_ns) / static_cast<double>(range.count)),
        &range == &source.suggested_steps.back() ? "." : ",");
  }
  return finding;
}

std::optional<Finding> outside_timeline(const Result& result) {
  const double outside_ns =
      per_step(result, static_cast<double>(result.source->outside_timeline_ns.value_or(0)));
  if (outside_ns <= 0.05 * mean_step_ns(result)) return std::nullopt;
  return Finding{
      "outside_timeline",
      fmt::format("{} of the step that you timed ({}) lies outside the timeline.",
                  format_percent(outside_ns / mean_step_ns(result)), format_duration(outside_ns)),
      "A timeline misses what comes before the first op and after the last: feeding inputs, "
      "fetching results into Python, setting up the graph. Try fetching less.",
      outside_ns};
}

std::optional<Finding> straggler(const Result& result) {
  double excess_ns = 0;
  struct Blame {
    Ns excess_ns = 0;
    std::int64_t steps = 0;
    PerRow<Ns> causes{};
  };
  std::map<std::int64_t, Blame> ranks;
  for (const Straggler& step : result.stragglers) {
    excess_ns +=
        static_cast<double>(step.excess_ns) / static_cast<double>(result.stragglers.size());
    Blame& blame = ranks[step.rank];
    blame.excess_ns += step.excess_ns;
    blame.steps += step.excess_ns > 0 ? 1 : 0;
    blame.causes[step.cause] += step.excess_ns;
  }
  if (excess_ns <= 0.02 * mean_step_ns(result)) return std::nullopt;
  const auto worst =
      std::ranges::max_element(ranks, {}, [](const auto& rank) { return rank.second.excess_ns; });
  const Category cause =
      std::ranges::max(ledger_rows, {}, [&](Category row) { return worst->second.causes[row]; });
  return Finding{
      "straggler",
      fmt::format("The slowest rank of a step needs {} more than the others outside collectives. "
                  "In {} of {} steps that is rank {}, mostly because of {}.",
                  format_duration(excess_ns), worst->second.steps, result.stragglers.size(),
                  worst->first, name_of(cause)),
      "The others wait for it. Compare its ledger with theirs, and even out its input or its work.",
      excess_ns};
}

// The general rules speak of our own spans and files.
void reword_for_a_profiler(Result& result) {
  const auto outside_ns = static_cast<double>(result.source->outside_timeline_ns.value_or(0));
  const double inside_ns =
      row_per_step_ns(result, Category::unattributed) - per_step(result, outside_ns);
  std::erase_if(result.findings, [&](const Finding& finding) {
    return finding.code == "unattributed" && outside_ns > 0 &&
           inside_ns < 0.1 * mean_step_ns(result);
  });
  if (result.source->format == "stepbench") return;
  for (Finding& finding : result.findings) {
    if (finding.code == "unattributed") {
      finding.remedy = "The largest gaps and their neighbours show where it is.";
      if (result.source->format == "kineto" && !result.ledger_ns[Category::python]) {
        finding.remedy += " Record with with_stack=True to see the Python that runs there.";
      }
    } else if (finding.code == "blocked") {
      finding.remedy = "Look for a sleep, a lock, I/O or a wait for work that was not traced.";
    }
  }
}

}  // namespace

void add_import_findings(Result& result) {
  for (const auto rule : {damaged_trace, no_step_marks, outside_timeline, straggler}) {
    std::optional<Finding> finding = rule(result);
    if (finding && find_finding(result, finding->code) == nullptr) {
      result.findings.push_back(std::move(*finding));
    }
  }
  add_findings(result);
  reword_for_a_profiler(result);
}

}  // namespace stepbench
