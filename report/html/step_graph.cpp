#include "stepbench/report/html/step_graph.hpp"

#include <algorithm>
#include <span>

#include "stepbench/ledger/figures/warmup_verdict.hpp"

namespace stepbench::html {
namespace {

constexpr std::size_t fewest_warmup_columns = 10;  // a long warm-up must not crowd out the rest
constexpr std::size_t most_warmup_columns = 80;

struct Point {
  std::int64_t number = 0;
  double wall_ns = 0;
  const StepLedger* ledger = nullptr;
  const Step* step = nullptr;
};

std::vector<const Step*> steps_of(const Result& result, Phase phase) {
  std::vector<const Step*> steps;
  if (!result.trace) return steps;
  for (const Step& step : result.trace->steps) {
    if (step.phase == phase) steps.push_back(&step);
  }
  return steps;
}

std::vector<Point> warmup_points(const Result& result) {
  const Warmup& warmup = result.warmup;
  const std::vector<const Step*> steps = steps_of(result, Phase::warmup);
  std::vector<Point> points;
  for (std::int64_t i = 0; i < std::ssize(warmup.samples_ns); ++i) {
    const std::int64_t skipped = std::max<std::int64_t>(i + 1 - calls_always_timed, 0);
    const Step* step = i < std::ssize(steps) ? steps[i] : nullptr;
    points.push_back({step != nullptr ? step->index : i + skipped * (warmup.stride - 1),
                      warmup.samples_ns[i], nullptr, step});
  }
  return points;
}

// Whether a step of `wall_ns` could be this sample. The two are equal, except that a query's sample
// also includes its time in the queue.
bool could_be_of(const Result& result, double sample_ns, Ns wall_ns, double calls) {
  const double rest_ns = sample_ns * calls - static_cast<double>(wall_ns);
  return rest_ns > -1 && (rest_ns < 1 || (result.latency && result.latency->queueing));
}

// A point for each ledger. The trace's steps are the same ones, or the first of them.
std::vector<Point> ledger_points(const Result& result, Phase phase, double calls) {
  const std::vector<const Step*> steps = steps_of(result, phase);
  std::vector<Point> points;
  for (const StepLedger& ledger : result.steps) {
    const Step* step = points.size() < steps.size() ? steps[points.size()] : nullptr;
    points.push_back({ledger.index, static_cast<double>(ledger.wall_ns) / calls, &ledger, step});
  }
  return points;
}

// The index of each ledger's sample. Empty if the ledgers come from other steps, such as a traced
// pass. Each pooled process numbers its steps from 0, so a step's number only says where the search
// for its sample starts.
std::vector<std::int64_t> samples_of_ledgers(const Result& result, double calls) {
  std::vector<std::int64_t> places;
  if (result.traced_pass) return places;
  const std::int64_t count = std::ssize(result.samples_ns);
  for (const StepLedger& step : result.steps) {
    const auto fits = [&](std::int64_t at) {
      return at >= 0 && at < count &&
             could_be_of(result, result.samples_ns[at], step.wall_ns, calls);
    };
    std::int64_t at = result.processes.empty() ? step.index
                      : places.empty()         ? 0
                                               : places.back() + 1;
    while (!result.processes.empty() && at < count && !fits(at)) ++at;
    if (!fits(at)) return {};
    places.push_back(at);
  }
  return places;
}

std::vector<Point> sample_points(const Result& result, std::span<const std::int64_t> with_ledgers,
                                 double calls) {
  std::vector<Point> points;
  points.reserve(result.samples_ns.size());
  for (const double sample : result.samples_ns) points.push_back({std::ssize(points), sample});
  for (std::size_t i = 0; i < with_ledgers.size(); ++i)
    points[with_ledgers[i]].ledger = &result.steps[i];
  for (const Step* step : steps_of(result, Phase::measured)) {
    if (step->index < 0 || step->index >= std::ssize(points)) continue;
    Point& point = points[step->index];
    if (could_be_of(result, point.wall_ns, step->wall_ns(), calls)) point.step = step;
  }
  return points;
}

GraphColumn column_of(std::span<const Point> points, Phase phase, double calls) {
  GraphColumn column{.phase = phase, .first = points.front().number, .last = points.back().number};
  const auto count = static_cast<double>(points.size());
  if (std::ranges::all_of(points, [](const Point& point) { return point.ledger != nullptr; })) {
    column.rows_ns.emplace();
  }
  for (const Point& point : points) {
    column.mean_ns += point.wall_ns / count;
    column.slowest_ns = std::max(column.slowest_ns, point.wall_ns);
    if (point.step != nullptr &&
        (column.opens == nullptr || point.step->wall_ns() > column.opens->wall_ns())) {
      column.opens = point.step;
    }
    if (!column.rows_ns) continue;
    for (const Category row : ledger_rows) {
      const auto time_ns = static_cast<double>(point.ledger->ledger_ns[row].value_or(0));
      (*column.rows_ns)[row] += time_ns / calls / count;
    }
  }
  return column;
}

// Where the step numbered `number`, or the next one, lies among the columns of `phase`.
std::optional<double> place_of(std::span<const GraphColumn> columns, Phase phase,
                               std::int64_t number) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const GraphColumn& column = columns[i];
    if (column.phase != phase || column.last < number) continue;
    const auto before = static_cast<double>(std::max<std::int64_t>(number - column.first, 0));
    return static_cast<double>(i) + before / static_cast<double>(column.last - column.first + 1);
  }
  return std::nullopt;
}

}  // namespace

StepGraph step_graph(const Result& result, std::size_t most_columns) {
  const std::int64_t batch = std::max<std::int64_t>(result.calls_per_sample, 1);
  const auto calls = static_cast<double>(batch);
  StepGraph graph;
  const auto add = [&](std::span<const Point> points, Phase phase, std::size_t most) {
    const std::size_t each = (points.size() + most - 1) / most;
    for (std::size_t at = 0; at < points.size(); at += each) {
      graph.columns.push_back(
          column_of(points.subspan(at, std::min(each, points.size() - at)), phase, calls));
    }
  };
  const std::vector<Point> warmup = warmup_points(result);
  // A file's steps keep its own numbers, and are shown even if the statistics leave them out.
  const bool imported = result.kind == "analyze" || result.kind == "record";
  const std::vector<std::int64_t> with_ledgers = samples_of_ledgers(result, calls);
  const bool together = imported || !with_ledgers.empty();
  const std::vector<Point> measured = imported ? ledger_points(result, Phase::measured, calls)
                                               : sample_points(result, with_ledgers, calls);
  if (!warmup.empty()) {  // the first call is atypical, so it gets its own column
    add(std::span{warmup}.first(1), Phase::warmup, 1);
    add(std::span{warmup}.subspan(1), Phase::warmup,
        std::clamp(measured.size() / 2, fewest_warmup_columns, most_warmup_columns) - 1);
  }
  add(measured, Phase::measured, most_columns);
  if (!together) {
    add(ledger_points(result, result.traced_pass ? Phase::traced : Phase::measured, calls),
        Phase::traced, most_columns / 2);
  }

  if (const auto from = result.warmup.steady_from) {
    if (*from < result.warmup.calls)
      graph.steady_at = place_of(graph.columns, Phase::warmup, *from);
    const std::int64_t sample = std::max<std::int64_t>(*from - result.warmup.calls, 0) / batch;
    if (!graph.steady_at && sample < std::ssize(measured)) {
      graph.steady_at = place_of(graph.columns, Phase::measured, measured[sample].number);
    }
  }
  return graph;
}

}  // namespace stepbench::html
