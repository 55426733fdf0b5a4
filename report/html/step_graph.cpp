#include "stepbench/report/html/detail/step_graph.hpp"

#include <algorithm>
#include <span>

#include "stepbench/harness/warmup_verdict.hpp"

namespace stepbench::html {
namespace {

constexpr std::size_t most_warmup_columns = 80;
constexpr std::size_t most_measured_columns = 500;
constexpr std::size_t most_traced_columns = 200;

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

// A file's steps keep its own numbers, and are all there. A run's are numbered as its samples are,
// and some may be missing.
Point* point_for(std::span<Point> points, std::size_t position, std::size_t count,
                 std::int64_t number) {
  if (count == points.size()) return &points[position];
  return number >= 0 && number < std::ssize(points) ? &points[number] : nullptr;
}

void attach(std::span<Point> points, std::span<const StepLedger> ledgers,
            std::span<const Step* const> steps) {
  for (std::size_t i = 0; i < ledgers.size(); ++i) {
    if (Point* point = point_for(points, i, ledgers.size(), ledgers[i].index)) {
      point->ledger = &ledgers[i];
      point->number = ledgers[i].index;
    }
  }
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (Point* point = point_for(points, i, steps.size(), steps[i]->index)) point->step = steps[i];
  }
}

std::vector<Point> measured_points(const Result& result) {
  std::vector<Point> points;
  points.reserve(result.samples_ns.size());
  for (const double sample : result.samples_ns) points.push_back({std::ssize(points), sample});
  attach(points, result.traced_pass ? std::span<const StepLedger>{} : result.steps,
         steps_of(result, Phase::measured));
  return points;
}

std::vector<Point> traced_points(const Result& result, double calls) {
  std::vector<Point> points;
  if (!result.traced_pass) return points;
  for (const StepLedger& step : result.steps) {
    points.push_back({step.index, static_cast<double>(step.wall_ns) / calls});
  }
  attach(points, result.steps, steps_of(result, Phase::traced));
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

StepGraph step_graph(const Result& result) {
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
  const std::vector<Point> measured = measured_points(result);
  if (!warmup.empty()) {  // the first call is like no other, and shares no column
    add(std::span{warmup}.first(1), Phase::warmup, 1);
    add(std::span{warmup}.subspan(1), Phase::warmup, most_warmup_columns - 1);
  }
  add(measured, Phase::measured, most_measured_columns);
  add(traced_points(result, calls), Phase::traced, most_traced_columns);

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
