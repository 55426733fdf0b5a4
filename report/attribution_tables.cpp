#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "stepbench/report/attribution_text.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

template <class T>
std::span<const T> first_of(const std::vector<T>& list, std::size_t most) {
  return std::span{list}.first(std::min(list.size(), most));
}

std::string share_text(const Result& result, double ns) {
  return format_percent(ns / total_ns(result.breakdown_ns));
}

std::string time_or_nothing(double ns) { return ns > 0 ? format_duration(ns) : ""; }

double whole_ns(const Layer& layer) { return layer.forward_ns + layer.backward_ns; }

// The layers of one folded path, added up.
struct FoldedLayer : Layer {
  const Layer* dearest = nullptr;
  double count = 1;
  double dearest_child_ns = 0;
};

std::vector<FoldedLayer> fold_layers(const std::vector<Layer>& layers) {
  std::vector<FoldedLayer> rows;
  std::map<std::string_view, std::size_t> positions;
  for (const Layer& layer : layers) {
    const auto [entry, added] = positions.try_emplace(layer.folded, rows.size());
    if (added) {
      rows.push_back({layer, &layer});
      continue;
    }
    FoldedLayer& row = rows[entry->second];
    ++row.count;
    row.forward_ns += layer.forward_ns;
    row.backward_ns += layer.backward_ns;
    if (layer.calls) row.calls = row.calls.value_or(0) + *layer.calls;
    if (layer.flops) row.flops = row.flops.value_or(0) + *layer.flops;
    if (whole_ns(layer) > whole_ns(*row.dearest)) row.dearest = &layer;
  }
  for (const FoldedLayer& row : rows) {
    const std::size_t dot = row.folded.rfind('.');
    const auto parent = dot == std::string::npos
                            ? positions.end()
                            : positions.find(std::string_view{row.folded}.substr(0, dot));
    if (parent == positions.end()) continue;
    double& dearest_ns = rows[parent->second].dearest_child_ns;
    dearest_ns = std::max(dearest_ns, whole_ns(row));
  }
  return rows;
}

std::string remarks_on(const FoldedLayer& row) {
  std::vector<std::string> remarks;
  if (!row.type.empty() && row.type != "span") remarks.push_back(row.type);
  if (!row.holds.empty()) remarks.push_back("holds " + join(row.holds, ", "));
  const double dearest_ns = whole_ns(*row.dearest);
  if (row.count > 1 && dearest_ns > 1.5 * (whole_ns(row) - dearest_ns) / (row.count - 1))
    remarks.push_back(
        fmt::format("{} in {}", format_percent(dearest_ns / whole_ns(row)), row.dearest->path));
  return shortened_to(join(remarks, ", "), 60);
}

}  // namespace

std::string ending_of(const std::string& path, char separator) {
  constexpr std::size_t longest = 44;
  if (path.size() <= longest) return path;
  const std::size_t cut =
      std::min(path.find(separator, path.size() - longest), path.rfind(separator));
  return cut == std::string::npos ? path : "…" + path.substr(cut + 1);
}

TextTable costs_table(const Result& result, std::size_t most) {
  TextTable table{{"costs most", "per step", "share", ""}, 2};
  for (const Cost& cost : first_of(result.costs, most)) {
    table.rows.push_back(
        {cost.kind == "row"
             ? cost.name
             : cost.kind + " " + ending_of(cost.name, cost.kind == "layer" ? '.' : '/'),
         format_duration(cost.ns), share_text(result, cost.ns), cost.where});
  }
  return table;
}

TextTable layers_table(const Result& result, std::size_t most) {
  std::vector<FoldedLayer> rows = fold_layers(result.layers);
  if (rows.size() > most) {
    // A layer that only passes its time on to one within it would say the same twice.
    std::erase_if(
        rows, [](const FoldedLayer& row) { return row.dearest_child_ns > 0.9 * whole_ns(row); });
  }
  if (rows.size() > most) {
    std::vector<double> times(rows.size());
    std::ranges::transform(rows, times.begin(), whole_ns);
    std::ranges::sort(times, std::greater{});
    std::erase_if(rows, [&](const FoldedLayer& row) { return whole_ns(row) <= times[most]; });
  }
  const bool backward =
      std::ranges::any_of(rows, [](const Layer& row) { return row.backward_ns > 0; });
  TextTable table{{"layer", "forward", backward ? "backward" : "", "share", "calls",
                   result.compute ? "GFLOP" : "", "", "", ""},
                  5};
  for (const FoldedLayer& row : rows) {
    table.rows.push_back(
        {row.folded.empty() ? "(the model)" : ending_of(row.folded, '.'),
         time_or_nothing(row.forward_ns), time_or_nothing(row.backward_ns),
         share_text(result, whole_ns(row)), row.calls ? format_number(*row.calls) : "",
         !result.compute ? ""
         : row.flops     ? format_number(*row.flops / 1e9)
                         : "?",
         remarks_on(row), row.bound.empty() ? "" : row.bound + "-bound", row.shapes});
  }
  return table;
}

TextTable lines_table(const Result& result, std::size_t most) {
  TextTable table{{"your line", "per step", "share", "Python", "ops", result.device ? "device" : "",
                   "waiting", "in"},
                  6};
  for (const SourceLine& line : first_of(result.lines, most)) {
    if (line.ns < 0.001 * total_ns(result.breakdown_ns)) break;
    table.rows.push_back({ending_of(place_of(line), '/'), format_duration(line.ns),
                          share_text(result, line.ns), time_or_nothing(line.python_ns),
                          time_or_nothing(line.ops_ns), time_or_nothing(line.device_ns),
                          time_or_nothing(line.wait_ns), line.function});
  }
  return table;
}

TextTable groups_table(const Result& result, std::size_t most) {
  TextTable table{{"group", "per step", "share", "calls", "its ledger"}, 3};
  for (const GroupTime& group : first_of(result.groups, most)) {
    std::vector<Category> rows(ledger_rows.begin(), ledger_rows.end());
    std::ranges::stable_sort(rows, std::greater{},
                             [&](Category row) { return group.breakdown_ns[row].value_or(0); });
    std::vector<std::string> parts;
    for (const Category row : first_of(rows, 3)) {
      const double share = group.breakdown_ns[row].value_or(0) / group.ns;
      if (share >= 0.01) parts.push_back(fmt::format("{} {:.0f}%", name_of(row), 100 * share));
    }
    table.rows.push_back({shortened_to(group.name, 32), format_duration(group.ns),
                          share_text(result, group.ns), format_number(group.calls),
                          join(parts, ", ")});
  }
  return table;
}

TextTable work_table(const Result& result, std::size_t most) {
  TextTable table{
      {"counted op", "per step", "GFLOP", "bytes", "GFLOP/s", "of peak", "bound", "type"}, 5};
  if (!result.compute) return table;
  for (const OpWork& op : first_of(result.compute->ops, most)) {
    table.rows.push_back({op.name, format_duration(op.ns), format_number(op.flops / 1e9),
                          format_bytes(op.bytes), op.ns > 0 ? format_number(op.flops / op.ns) : "",
                          op.share_of_peak ? format_percent(*op.share_of_peak) : "", op.bound,
                          op.type});
  }
  for (const UncountedOp& op : first_of(result.compute->uncounted, most))
    table.rows.push_back({op.name, format_duration(op.ns), op.may_multiply ? "?" : "", "?", "", "",
                          "not counted", ""});
  return table;
}

TextTable kernels_table(const Result& result, std::size_t most) {
  TextTable table{{"kernel", "per step", "calls", "family"}, 2};
  if (!result.kernels) return table;
  for (const KernelTime& kernel : first_of(result.kernels->top, most))
    table.rows.push_back({shortened_to(kernel.name, 64), format_duration(kernel.ns),
                          format_number(kernel.calls), kernel.family});
  return table;
}

}  // namespace stepbench
