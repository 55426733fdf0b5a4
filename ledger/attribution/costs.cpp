#include <algorithm>
#include <map>

#include "stepbench/ledger/attribution/views.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/trace/conventions.hpp"

namespace stepbench::attribution {
namespace {

// By layer: the name that its own time is summed under. A block that costs far more than those
// that it repeats keeps its own path.
std::vector<std::string> cost_names(const Split& split, const Result& result) {
  const LayerTree& tree = split.places.layers();
  std::vector<std::string> names = tree.folded_paths();
  std::vector<double> own_ns(tree.size());
  for (const Share& share : split.shares) own_ns[split.places[share.place].layer] += share.ns;
  std::map<std::string, std::vector<double>> repeats;
  for (LayerId id = root_layer + 1; id < tree.size(); ++id)
    repeats[names[id]].push_back(own_ns[id]);
  for (auto& [name, times] : repeats) std::ranges::sort(times);
  for (LayerId id = root_layer + 1; id < tree.size(); ++id) {
    const std::vector<double>& times = repeats[names[id]];
    const double usual_ns = times[(times.size() - 1) / 2];
    if (own_ns[id] > 1.5 * usual_ns + 0.02 * work_step_ns(result)) names[id] = tree[id].path;
  }
  return names;
}

class CostSums {
 public:
  CostSums(const Split& split, const Result& result)
      : split_{split}, has_layers_{!result.layers.empty()}, names_{cost_names(split, result)} {}

  void add(const Share& share, LineId line, double ns) {
    const Places& places = split_.places;
    const LayerId layer = places[share.place].layer;
    const bool op = share.op != no_name && share.row < Category::launch;
    by_line_[line] += ns;
    if (has_layers_ && (layer > root_layer || places.layers()[layer].compiled())) {
      const std::string& type = places.layers()[layer].type;
      add_to("layer", layer == root_layer ? "the model" : names_[layer], line, ns).where =
          type == "span" ? "" : type;
    } else if (share.phase == StepPhase::optimizer ||
               (share.phase == StepPhase::loss && line == no_line)) {
      add_to("phase", std::string{name_of(share.phase)}, line, ns);
    } else if (line != no_line &&
               (!op || (share.phase != StepPhase::backward && is_framework_op(share)))) {
      add_to("line", place_of(places.lines()[line]), no_line, ns).where =
          places.lines()[line].function;
    } else if (share.op != no_name &&
               places.trace().names[share.op].starts_with(conventions::profiler)) {
      add_to("row", "the profiler's own work", no_line, ns);
    } else if (op) {
      const std::string& name = places.trace().names[share.op];
      add_to("op", share.on_device ? short_kernel_name(name) : name, line, ns);
    } else {
      const bool outside = share.row == Category::unattributed;
      add_to("row", outside ? "outside any op" : std::string{name_of(share.row)}, no_line, ns);
    }
  }

  std::vector<Cost> costs() const {
    std::vector<Cost> costs;
    for (const auto& [key, sum] : sums_) {
      Cost& cost = costs.emplace_back(sum.cost);
      // A line that runs the whole model says nothing about one of its layers.
      for (const auto& [line, ns] : sum.lines) {
        if (line == no_line || 2 * ns <= cost.ns || by_line_.at(line) > 1.5 * ns) continue;
        cost.where += (cost.where.empty() ? "" : ", ") + place_of(split_.places.lines()[line]);
      }
    }
    return costs;
  }

 private:
  struct Sum {
    Cost cost;
    std::map<LineId, double> lines;
  };

  static bool is_framework_op(const Share& share) {
    return share.work != no_work || share.on_device;
  }

  Cost& add_to(const char* kind, const std::string& name, LineId line, double ns) {
    Sum& sum = sums_.try_emplace({kind, name}, Sum{{kind, name}, {}}).first->second;
    sum.cost.ns += ns;
    sum.lines[line] += ns;
    return sum.cost;
  }

  const Split& split_;
  bool has_layers_;
  std::vector<std::string> names_;
  std::map<std::pair<std::string, std::string>, Sum> sums_;
  std::map<LineId, double> by_line_;
};

}  // namespace

void add_costs(const Split& split, Result& result) {
  CostSums sums{split, result};
  for (const Share& share : split.shares) {
    if (share.row == Category::input) continue;
    for (const auto& [line, weight] : split.finder.lines_of(share))
      sums.add(share, line, weight * share.ns);
  }
  result.costs = sums.costs();
  if (!result.input || result.input->stages.size() < 2) {
    result.costs.push_back({"phase", "input", row_per_step_ns(result, Category::input)});
  } else {
    const InputProfile& input = *result.input;
    const std::string behind = input.stages.front().background && !input.limiting_stage.empty()
                                   ? "behind " + input.limiting_stage
                                   : "";
    for (const InputStage& stage : input.stages) {
      if (!stage.background)
        result.costs.push_back({"stage", stage.name, stage.step_ns, stage.waits ? behind : ""});
    }
  }
  std::erase_if(result.costs,
                [&](const Cost& cost) { return cost.ns < 0.005 * work_step_ns(result); });
  keep_largest(result.costs, &Cost::ns, 10);
}

}  // namespace stepbench::attribution
