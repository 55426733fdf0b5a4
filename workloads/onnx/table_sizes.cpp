#include "stepbench/workloads/onnx/table_sizes.hpp"

#include <algorithm>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

#include "stepbench/tracers/formats/proto_stream.hpp"
#include "stepbench/workloads/onnx/tensor.hpp"

// The field numbers are those of onnx.proto. The weights themselves are skipped, and never held.
namespace stepbench::onnx {
namespace {

using formats::ProtoStream;

struct Node {
  std::string op;
  std::vector<std::string> inputs;
  std::string output;  // the first
  std::int64_t axis = 0;
};

// The nodes of a graph and of the graphs within it, each after those that feed it.
struct Graph {
  std::vector<Node> nodes;
  std::map<std::string, Shape> weights;
};

std::pair<std::string, Shape> read_weight(ProtoStream tensor) {
  std::string name;
  Shape shape;
  while (tensor.next()) {
    if (tensor.is_integer(1)) shape.push_back(tensor.integer());
    if (tensor.is_message(8)) name = tensor.bytes();
    if (!tensor.is_message(1)) continue;
    const std::string_view packed = tensor.bytes();
    for (const char *at = packed.data(), *end = at + packed.size(); at < end;)
      shape.push_back(static_cast<std::int64_t>(protozero::decode_varint(&at, end)));
  }
  return {name, shape};
}

void read_graph(ProtoStream message, int depth, Graph& graph);

void read_node(ProtoStream message, int depth, Graph& graph) {
  constexpr int deepest_graph = 16;
  Node node;
  Shape constant;
  while (message.next()) {
    if (message.is_message(1)) node.inputs.emplace_back(message.bytes());
    if (message.is_message(2) && node.output.empty()) node.output = message.bytes();
    if (message.is_message(4)) node.op = message.bytes();
    if (!message.is_message(5)) continue;
    std::string name;
    std::int64_t number = 0;
    for (ProtoStream attribute = message.message(); attribute.next();) {
      if (attribute.is_message(1)) name = attribute.bytes();
      if (attribute.is_integer(3)) number = attribute.integer();
      if (attribute.is_message(5)) constant = read_weight(attribute.message()).second;
      if (attribute.is_message(6) && depth < deepest_graph)
        read_graph(attribute.message(), depth + 1, graph);
    }
    if (name == "axis" || name == "gather_axis") node.axis = number;
  }
  if (node.op == "Constant") graph.weights[node.output] = std::move(constant);
  graph.nodes.push_back(std::move(node));
}

void read_graph(ProtoStream message, int depth, Graph& graph) {
  while (message.next()) {
    if (message.is_message(1)) read_node(message.message(), depth, graph);
    if (message.is_message(5)) graph.weights.insert(read_weight(message.message()));
  }
}

bool is_any_of(const Node& node, std::initializer_list<std::string_view> ops) {
  return std::ranges::count(ops, node.op) > 0;
}

// A table may be stored in another type, and converted before it is used.
void add_converted_weights(Graph& graph) {
  for (const Node& node : graph.nodes) {
    if (node.inputs.empty() || !is_any_of(node, {"Cast", "DequantizeLinear", "Identity"})) continue;
    const auto stored = graph.weights.find(node.inputs.front());
    if (stored != graph.weights.end()) graph.weights.emplace(node.output, stored->second);
  }
}

// The inputs whose values can appear in the node's output.
std::vector<std::size_t> inputs_passed_on(const Node& node) {
  if (is_any_of(node, {"Cast", "Clip", "Expand", "Flatten", "Gather", "Identity", "Pad", "Reshape",
                       "Slice", "Squeeze", "Tile", "Transpose", "Unsqueeze"})) {
    return {0};
  }
  if (node.op == "Where") return {1, 2};
  std::vector<std::size_t> all;
  while (node.op == "Concat" && all.size() < node.inputs.size()) all.push_back(all.size());
  return all;
}

// Walks from the outputs to the inputs, so that each look-up's limit reaches where its ids came
// from.
std::map<std::string, std::int64_t> limits_in(const Graph& graph) {
  std::map<std::string, std::int64_t> limits;
  for (std::size_t i = graph.nodes.size(); i-- > 0;) {
    const Node& node = graph.nodes[i];
    const auto limit = [&](std::size_t input, std::int64_t rows) {
      if (input >= node.inputs.size() || rows <= 0) return;
      std::int64_t& least = limits.try_emplace(node.inputs[input], rows).first->second;
      least = std::min(least, rows);
    };
    const auto rows_of = [&](std::size_t input) -> std::int64_t {
      const auto table = graph.weights.find(input < node.inputs.size() ? node.inputs[input] : "");
      if (table == graph.weights.end()) return 0;
      const std::int64_t axis = node.axis < 0 ? node.axis + std::ssize(table->second) : node.axis;
      return axis >= 0 && axis < std::ssize(table->second) ? table->second[axis] : 0;
    };
    if (is_any_of(node, {"Gather", "GatherBlockQuantized"})) limit(1, rows_of(0));
    if (is_any_of(node, {"EmbedLayerNormalization", "QEmbedLayerNormalization"}))
      limit(0, rows_of(2));
    if (const auto own = limits.find(node.output); own != limits.end()) {
      for (const std::size_t input : inputs_passed_on(node)) limit(input, own->second);
    }
  }
  return limits;
}

}  // namespace

std::map<std::string, std::int64_t> table_sizes(const std::filesystem::path& model) {
  Graph graph;
  try {
    formats::ByteStream in{model, std::numeric_limits<std::int64_t>::max()};
    for (ProtoStream message{in}; message.next();) {
      if (message.is_message(7)) read_graph(message.message(), 0, graph);
    }
  } catch (const protozero::exception&) {
    return {};
  }
  add_converted_weights(graph);
  return limits_in(graph);
}

}  // namespace stepbench::onnx
