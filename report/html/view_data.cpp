#include <algorithm>
#include <cmath>

#include "stepbench/report/attribution_text.hpp"
#include "stepbench/report/breakdown_text.hpp"
#include "stepbench/report/comparison_text.hpp"
#include "stepbench/report/device_text.hpp"
#include "stepbench/report/html/page_data.hpp"
#include "stepbench/report/html/step_graph.hpp"
#include "stepbench/report/op_tables.hpp"
#include "stepbench/report/pair_table.hpp"
#include "stepbench/report/suite_text.hpp"
#include "stepbench/result/json/messages.hpp"
#include "stepbench/result/step_shares.hpp"

namespace stepbench::html {
namespace {

// There may be a hundred arms or ranks, so each gets less room than the result that holds them.
struct Room {
  std::size_t ops;
  std::size_t columns;
};
constexpr Room whole_room{2000, 500};
constexpr Room part_room{40, 120};

template <class T>
void keep_first(std::vector<T>& list, std::size_t most) {
  list.resize(std::min(list.size(), most));
}

// The result's JSON without the lists that grow with the length of a run.
std::string brief_json(Result result) {
  result.samples_ns.clear();
  result.warmup.samples_ns.clear();
  if (auto& device = result.device_time) device->samples_ns = device->throttled_ns = {};
  result.steps.clear();
  result.ops.clear();
  keep_first(result.layers, 5000);
  result.lines.clear();
  result.groups.clear();
  result.compute.reset();
  result.kernels.reset();
  result.arms.clear();
  result.ranks.clear();
  keep_first(result.stragglers, 50);
  for (Straggler& step : result.stragglers) step.ranks.clear();
  if (result.source) result.source->step_names.clear();
  if (result.device_diagnosis) {
    keep_first(result.device_diagnosis->launches, 8);
    result.device_diagnosis->graphs.clear();
  }
  return to_json(result);
}

void write_texts(JsonWriter& json, const std::vector<std::string>& texts) {
  json.begin_array();
  for (const std::string& text : texts) json.string(text);
  json.end();
}

void write_ledger(JsonWriter& json, const Result& result) {
  const double step_ns = total_ns(result.breakdown_ns);
  json.key("ledger").begin_object().key("steps").integer(std::ssize(result.steps));
  json.key("step_ns").number(step_ns).key("title").string(breakdown_title(result));
  json.key("overlap_ns")
      .number(per_step(result, static_cast<double>(result.overlap_ns.value_or(0))));
  write_texts(json.key("basis"), basis_phrases(result));
  json.key("doubt").string(doubt_text(result));
  write_texts(json.key("path"), path_phrases(result));
  json.key("path_places").begin_array();
  if (path_has_detail(result)) {
    for (const PathPart& part : result.critical_path->parts) json.string(place_text(part));
  }
  json.end().key("rows").begin_array();
  for (const Category row : ledger_rows) {
    if (!result.breakdown_ns[row]) continue;
    json.begin_object()
        .key("row")
        .string(name_of(row))
        .key("shown")
        .boolean(shows_row(result, row));
    json.key("step_ns").number(row_per_step_ns(result, row));
    json.key("share").number(step_ns > 0 ? row_per_step_ns(result, row) / step_ns : 0);
    const auto estimate = std::ranges::find(result.estimates, row, &RowEstimate::row);
    if (estimate != result.estimates.end() && estimate->high_ns > 0) {
      json.key("estimate").begin_object().key("source").string(estimate->source);
      json.key("low_ns").number(as_measured_ns(result, row, estimate->low_ns));
      json.key("high_ns").number(as_measured_ns(result, row, estimate->high_ns)).end();
    }
    json.end();
  }
  json.end().end();
}

void write_ops(JsonWriter& json, const Result& result, std::size_t most_ops) {
  const std::vector<const Op*> ops = ops_by_step_time(result);
  json.key("op_count").integer(std::ssize(ops)).key("ops").begin_array();
  for (const Op* op : std::span{ops}.first(std::min(ops.size(), most_ops))) {
    json.begin_object().key("name").string(op->name).key("row").string(name_of(op->category));
    json.key("place").integer(op - result.ops.data());
    json.key("background").boolean(op->background).key("count").integer(op->count);
    json.key("total_ns").integer(op->total_ns);
    json.key("step_ns").number(op->step_ns);
    json.key("share").number(op->step_ns / total_ns(result.breakdown_ns)).end();
  }
  json.end();
}

void write_op_tables(JsonWriter& json, const Collected& collected) {
  json.key("op_tables").begin_array();
  for (const OpTable& table : op_tables(collected, {.ops = 12, .parts = 5})) {
    json.begin_object().key("analysis").string(table.analysis).key("title").string(table.title);
    write_texts(json.key("columns"), table.columns);
    write_texts(json.key("notes"), table.notes);
    json.key("rows").begin_array();
    for (const auto& cells : table.rows) write_texts(json, cells);
    json.end().end();
  }
  json.end();
}

void write_attribution(JsonWriter& json, const Result& result, std::size_t most) {
  json.key("fields").begin_array();
  for (const auto& fields : {timing_fields(result), attribution_fields(result)}) {
    for (const TextField& field : fields) {
      write_texts(json.begin_array().string(field.label), field.phrases);
      json.end();
    }
  }
  json.end().key("tables").begin_object();
  for (const auto& [key, table] : {std::pair{"costs", costs_table(result, 3)},
                                   {"lines", lines_table(result, most)},
                                   {"groups", groups_table(result, most)},
                                   {"kernels", kernels_table(result, most)},
                                   {"graphs", graphs_table(result, most)},
                                   {"work", work_table(result, most / 2)}}) {
    write_texts(json.key(key).begin_object().key("columns"), table.columns);
    json.key("figures").integer(static_cast<std::int64_t>(table.figures)).key("rows").begin_array();
    for (const auto& cells : table.rows) write_texts(json, cells);
    json.end().end();
  }
  json.end();
}

void write_graph(JsonWriter& json, const StepGraph& graph, Ns origin) {
  // Rounded, because more digits would only make the page larger.
  const auto time = [&](double ns) {
    json.number(ns < 1000 ? std::round(ns * 100) / 100 : std::round(ns));
  };
  json.key("graph").begin_object();
  if (graph.steady_at) json.key("steady_at").number(*graph.steady_at);
  json.key("columns").begin_array();
  for (const GraphColumn& column : graph.columns) {
    json.begin_array().string(name_of(column.phase)).integer(column.first).integer(column.last);
    time(column.mean_ns);
    time(column.slowest_ns);
    json.begin_array();
    if (column.rows_ns) std::ranges::for_each(column.rows_ns->values, time);
    json.end();
    if (const Step* step = column.opens) {
      json.integer(step->start_ns - origin).integer(step->end_ns - origin);
    }
    json.end();
  }
  json.end().end();
}

void write_verdicts(JsonWriter& json, const Result& result) {
  json.key("verdicts").begin_array();
  for (const Comparison& comparison : result.comparisons) {
    json.begin_object().key("text").string(verdict_text(comparison));
    write_texts(json.key("device"), device_phrases(result, comparison));
    json.key("design").string(design_text(comparison)).end();
  }
  json.end();
}

void write_pair_table(JsonWriter& json, const Result& result) {
  const std::vector<PairRow> pairs = pair_table(result);
  if (pairs.empty()) return;
  json.key("pairs").begin_object().key("caption").string(pair_table_caption(result));
  json.key("rows").begin_array();
  for (const PairRow& pair : pairs) {
    json.begin_object().key("name").string(pair.name).key("before").string(pair.before);
    json.key("after").string(pair.after).key("statistic").string(pair.statistic);
    json.key("ratio").string(pair.ratio).key("interval").string(pair.interval);
    json.key("verdict").string(pair.verdict).key("reason").string(pair.reason);
    json.key("alarming").boolean(pair.alarming).end();
  }
  json.end().end();
}

void write_suite(JsonWriter& json, const Result& result) {
  if (result.gate) json.key("gate").string(gate_text(result));
  if (!result.suite) return;
  const auto write_cells = [&](const std::vector<std::string>& cells) {
    json.begin_array();
    for (const std::string& cell : cells) json.string(cell);
    json.end();
  };
  json.key("suite_tables").begin_array();
  for (const auto& [caption, table] : suite_tables(result)) {
    json.begin_object().key("caption").string(caption).key("columns");
    write_cells(table.columns);
    json.key("rows").begin_array();
    std::ranges::for_each(table.rows, write_cells);
    json.end().end();
  }
  json.end();
}

// Runs from the median to the highest percentile that has enough samples. The points are evenly
// spaced in "nines": p90, p99 and p99.9 are equally far apart.
void write_percentile_curve(JsonWriter& json, std::vector<double> samples_ns) {
  constexpr double points_per_nine = 16;
  std::ranges::sort(samples_ns);
  json.key("curve").begin_array();
  for (int point = 0;; ++point) {
    const double below = 1 - 0.5 * std::pow(10, -point / points_per_nine);
    if (stats::samples_needed(below * 100) > std::ssize(samples_ns)) break;
    json.begin_array().number(below * 100);
    json.number(stats::quantile_of_sorted(samples_ns, below)).end();
  }
  json.end();
}

// Returns the step graph, so that the timeline can include the steps that the graph shows.
StepGraph write_figures(JsonWriter& json, const Result& result, const Room& room, Ns origin) {
  json.key("result").raw(brief_json(result));
  json.key("pace").string(pace_text(result));
  write_ledger(json, result);
  write_ops(json, result, room.ops);
  write_attribution(json, result, std::min<std::size_t>(room.ops / 4, 20));
  if (result.collected) write_op_tables(json, *result.collected);
  if (result.input && result.input->cache_fill) {
    json.key("cache_fill").string(describe(*result.input->cache_fill));
  }
  StepGraph graph = step_graph(result, room.columns);
  write_graph(json, graph, origin);
  return graph;
}

void write_parts(JsonWriter& json, std::string_view key, std::span<const Result> parts) {
  json.key(key).begin_array();
  for (const Result& part : parts) {
    write_figures(json.begin_object(), part, part_room, 0);
    json.end();
  }
  json.end();
}

}  // namespace

void write_view(JsonWriter& json, const Result& result, std::int64_t max_events) {
  const Window extent = result.trace ? extent_of(*result.trace) : Window{};
  const StepGraph graph = write_figures(json.begin_object(), result, whole_room, extent.start_ns);
  write_verdicts(json, result);
  write_pair_table(json, result);
  write_suite(json, result);
  if (result.latency) write_percentile_curve(json, result.samples_ns);
  write_parts(json, "arms", result.arms);
  write_parts(json, "ranks", result.ranks);
  if (extent.end_ns > extent.start_ns) {
    std::vector<const Step*> wanted;
    for (const GraphColumn& column : graph.columns) {
      if (column.opens != nullptr) wanted.push_back(column.opens);
    }
    write_timeline(json.key("timeline"), *result.trace, extent,
                   choose_windows(*result.trace, std::move(wanted), max_events));
  }
  json.end();
}

}  // namespace stepbench::html
