#include <algorithm>

#include "stepbench/ledger/attribution/views.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::attribution {
namespace {

struct LayerSum {
  double forward_ns = 0;
  double backward_ns = 0;
  double self_ns = 0;
  LayerWork work{};
  bool misses_products = false;
  std::map<NameId, double> ops{};  // only for a compiled region
};

std::vector<LayerSum> sums_of(const Split& split) {
  const LayerTree& tree = split.places.layers();
  std::vector<LayerSum> sums(tree.size());
  for (const Share& share : split.shares) {
    const LayerId id = split.places[share.place].layer;
    LayerSum& sum = sums[id];
    (share.phase == StepPhase::backward ? sum.backward_ns : sum.forward_ns) += share.ns;
    sum.self_ns += share.ns;
    if (tree[id].compiled() && share.op != no_name) sum.ops[share.op] += share.ns;
  }
  for (auto id = static_cast<LayerId>(tree.size() - 1); id > no_layer; --id) {
    LayerSum& sum = sums[id];
    const LayerWork& own = split.counts.of_layers[id];
    for (const auto& [type, flops] : own.flops) sum.work.flops[type] += flops / split.calls;
    sum.work.bytes += own.bytes / split.calls;
    sum.misses_products |= !own.uncounted.empty() || tree[id].compiled();
    LayerSum& parent = sums[tree[id].parent];
    parent.forward_ns += sum.forward_ns;
    parent.backward_ns += sum.backward_ns;
    for (const auto& [type, flops] : sum.work.flops) parent.work.flops[type] += flops;
    parent.work.bytes += sum.work.bytes;
    parent.misses_products |= sum.misses_products;
  }
  return sums;
}

std::vector<std::string> contents_of(const LayerNode& node, const LayerSum& sum,
                                     const Trace& trace) {
  if (!node.holds.empty()) return stepbench::split(node.holds, ',');
  std::vector<std::pair<NameId, double>> ops(sum.ops.begin(), sum.ops.end());
  keep_largest(ops, &std::pair<NameId, double>::second, 8);
  std::vector<std::string> names;
  names.reserve(ops.size());
  for (const auto& [name, ns] : ops) names.push_back(trace.names[name]);
  return names;
}

// Eager JAX has calls of layers, but its ops have no scopes and may run after those calls.
bool products_have_lost_their_layer(const Split& split) {
  const Landmarks& landmarks = split.places.landmarks();
  return landmarks.has_layer_calls() && landmarks.has_scopes() &&
         !split.counts.of_layers[no_layer].flops.empty();
}

Layer layer_of(const Split& split, LayerId id, const LayerSum& sum, const Result& result) {
  const LayerNode& node = split.places.layers()[id];
  const Trace& trace = split.places.trace();
  Layer layer{.path = node.path,
              .type = node.type,
              .forward_ns = sum.forward_ns,
              .backward_ns = sum.backward_ns,
              .self_ns = sum.self_ns,
              .shapes = node.shapes,
              .holds = contents_of(node, sum, trace)};
  if (node.calls > 0) layer.calls = static_cast<double>(node.calls) / split.calls;
  if (!result.compute || products_have_lost_their_layer(split)) return layer;
  for (const WorkId op : split.counts.of_layers[id].uncounted)
    layer.uncounted.push_back(trace.names[split.counts.totals[op].name]);
  double flops = 0;
  for (const auto& [type, count] : sum.work.flops) flops += count;
  if (sum.work.bytes > 0) layer.bytes = sum.work.bytes;
  if (flops == 0 && sum.misses_products) return layer;
  layer.flops = flops;
  layer.bound = bound_of(sum.work.flops, sum.work.bytes, *result.compute);
  return layer;
}

double coverage_of(const Split& split) {
  double ops_ns = 0;
  double covered_ns = 0;
  for (const Share& share : split.shares) {
    if (share.row > Category::transfer || share.phase < StepPhase::prefill ||
        share.phase > StepPhase::backward || share.phase == StepPhase::loss)
      continue;
    ops_ns += share.ns;
    covered_ns += split.places[share.place].layer > root_layer ? share.ns : 0;
  }
  return ops_ns > 0 ? covered_ns / ops_ns : 0;
}

}  // namespace

void add_layers(const Split& split, Result& result) {
  const LayerTree& tree = split.places.layers();
  const std::vector<LayerId>& top = tree[root_layer].children;
  // Spans that do not nest would only repeat the table of ops.
  const auto flat_span = [&](LayerId id) {
    return tree[id].type == "span" && tree[id].children.empty();
  };
  if (tree[root_layer].type.empty() && tree[no_layer].children.size() == 1 &&
      std::ranges::all_of(top, flat_span))
    return;

  const std::vector<LayerSum> sums = sums_of(split);
  const std::vector<std::string> folded = tree.folded_paths();
  std::vector<std::pair<LayerId, std::int64_t>> pending{{no_layer, 0}};
  while (!pending.empty()) {
    const auto [id, depth] = pending.back();
    pending.pop_back();
    if (id != no_layer && sums[id].forward_ns + sums[id].backward_ns <= 0 && tree[id].calls == 0 &&
        sums[id].work.bytes == 0)
      continue;
    const bool listed = id > root_layer || !tree[id].type.empty();
    if (listed) {
      Layer& layer = result.layers.emplace_back(layer_of(split, id, sums[id], result));
      layer.folded = folded[id];
      layer.depth = depth;
    }
    const std::vector<LayerId>& children = tree[id].children;
    for (auto child = children.rbegin(); child != children.rend(); ++child)
      pending.emplace_back(*child, depth + (listed ? 1 : 0));
  }
  if (products_have_lost_their_layer(split))
    result.hints.emplace_back(
        "Ops that run after their layer's call has returned count for no layer. Under jax.jit, all "
        "have one.");
  if (const double coverage = coverage_of(split); coverage > 0) result.layer_coverage = coverage;
}

}  // namespace stepbench::attribution
