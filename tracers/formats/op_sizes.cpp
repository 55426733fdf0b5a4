#include "stepbench/tracers/formats/op_sizes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <span>
#include <vector>

#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/tracers/formats/json_cursor.hpp"

namespace stepbench::formats {
namespace {

using Shape = std::vector<double>;

struct Operand {
  Shape shape;
  Shape strides;
  std::string type;
  std::string value;  // of an argument that is no tensor

  double count() const { return std::reduce(shape.begin(), shape.end(), 1.0, std::multiplies{}); }
  double width() const {
    static const std::map<std::string, double> widths{
        {"double", 8},   {"long int", 8},    {"int64", 8},        {"float", 4},
        {"int", 4},      {"int32", 4},       {"c10::Half", 2},    {"float16", 2},
        {"bfloat16", 2}, {"bool", 1},        {"int8", 1},         {"c10::BFloat16", 2},
        {"uint8", 1},    {"signed char", 1}, {"unsigned char", 1}};
    const auto found = widths.find(type);
    return found == widths.end() ? 0 : found->second;
  }
  // An expanded view holds its repeated values once.
  double bytes() const {
    double held = width();
    for (std::size_t i = 0; i < shape.size(); ++i) {
      if (i >= strides.size() || strides[i] != 0) held *= shape[i];
    }
    return held;
  }
  // From the end where negative; 1 where there is no such dimension.
  double size(int dimension) const {
    const auto at =
        static_cast<std::size_t>(dimension < 0 ? std::ssize(shape) + dimension : dimension);
    return at < shape.size() ? shape[at] : 1;
  }
};

struct OpArguments {
  std::vector<Operand> inputs;
  std::vector<Operand> outputs;
  std::map<std::string, std::string, std::less<>> texts;
};

bool read_shape(JsonCursor& cursor, Shape& shape) {
  return cursor.array([&] {
    JsonText size;
    if (!cursor.value(size)) return false;
    shape.push_back(to_number(size.raw).value_or(0));
    return true;
  });
}

OpArguments read_arguments(std::string_view args) {
  OpArguments op;
  JsonCursor cursor{args};
  const auto read_text = [&](std::string& into) {
    JsonText text;
    const bool sound = cursor.value(text);
    into = text.raw;
    return sound;
  };
  const auto each = [&](std::vector<Operand>& list, auto read) {
    std::size_t index = 0;
    return cursor.array([&] {
      list.resize(std::max(list.size(), ++index));
      return read(list[index - 1]);
    });
  };
  const auto typed_shape = [&](Operand& operand) {
    return cursor.object([&](std::string_view type) {
      operand.type = type;
      return read_shape(cursor, operand.shape);
    });
  };
  cursor.object([&](std::string_view key) {
    if (key == "input_type_shape") return each(op.inputs, typed_shape);
    if (key == "output_type_shape") return each(op.outputs, typed_shape);
    if (key == "Input Dims")
      return each(op.inputs, [&](auto& x) { return read_shape(cursor, x.shape); });
    if (key == "Input Strides")
      return each(op.inputs, [&](auto& x) { return read_shape(cursor, x.strides); });
    if (key == "Input type") return each(op.inputs, [&](auto& x) { return read_text(x.type); });
    if (key == "Concrete Inputs")
      return each(op.inputs, [&](auto& x) { return read_text(x.value); });
    return read_text(op.texts[std::string{key}]);
  });
  return op;
}

bool among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

std::optional<Work> work_of(double flops, double bytes) {
  if (!(bytes > 0 && bytes < 1e18 && flops >= 0 && flops < 1e18)) return std::nullopt;
  return Work{std::llround(flops), std::llround(bytes)};
}

double bytes_of(std::span<const Operand> operands) {
  double bytes = 0;
  for (const Operand& operand : operands) bytes += operand.bytes();
  return bytes;
}

// "[1, 2]" at `index`; a single value holds for every dimension.
double listed(const Operand& list, std::size_t index) {
  if (list.value.size() < 3) return NAN;
  const auto items = split(std::string_view{list.value}.substr(1, list.value.size() - 2), ',');
  const std::string& item = items[std::min(index, items.size() - 1)];
  return item == "True" || item == "False" ? double(item == "True") : to_number(item).value_or(NAN);
}

// The inputs are: data, weights, bias, padding, stride, dilation, groups.
std::optional<Work> torch_convolution(const std::vector<Operand>& in) {
  double outputs = in[0].size(0) * in[1].size(0);
  for (std::size_t i = 2; i < in[0].shape.size(); ++i) {
    const double reach = listed(in[5], i - 2) * (in[1].size(static_cast<int>(i)) - 1) + 1;
    outputs *=
        std::floor((in[0].shape[i] + 2 * listed(in[3], i - 2) - reach) / listed(in[4], i - 2)) + 1;
  }
  return work_of(2 * outputs * in[1].count() / in[1].size(0),
                 bytes_of(in) + outputs * in[0].width());
}

// An `out=` argument comes after the operands, and is the result.
std::optional<Work> torch_elementwise(std::span<const Operand> operands, double operations) {
  double outputs = 1;
  for (int dimension = -1; dimension >= -8; --dimension) {
    const auto size = [&](const Operand& operand) { return operand.size(dimension); };
    outputs *= size(*std::ranges::max_element(operands, {}, size));
  }
  const double width = std::ranges::max_element(operands, {}, &Operand::count)->width();
  return work_of(outputs * operations, bytes_of(operands) + outputs * width);
}

std::optional<Work> torch_work(std::string_view name, const std::vector<Operand>& in) {
  if (in.empty()) return std::nullopt;
  const bool adds = among(name, {"addmm", "baddbmm"});
  if ((adds || among(name, {"mm", "bmm"})) && in.size() > (adds ? 2 : 1)) {
    const Operand& left = in[adds ? 1 : 0];
    const double outputs = left.count() / left.size(-1) * in[adds ? 2 : 1].size(-1);
    return work_of(2 * outputs * left.size(-1),
                   bytes_of(std::span{in}.first(adds ? 3 : 2)) + outputs * left.width());
  }
  if (name == "mkldnn_convolution" && in.size() >= 6) return torch_convolution(in);
  if (name == "convolution_backward" && in.size() == 11 && in[7].value == "False") {
    const double of_data = listed(in[10], 0);
    const double of_weights = listed(in[10], 1);
    return work_of(2 * in[0].count() * in[2].count() / in[2].size(0) * (of_data + of_weights),
                   bytes_of(in) + of_data * in[1].bytes() + of_weights * in[2].bytes());
  }
  if (name == "copy_" && in.size() > 1) return work_of(0, in[0].bytes() + in[1].bytes());
  if (name == "fill_") return work_of(0, in[0].bytes());
  if (name == "sum") return work_of(in[0].count(), in[0].bytes());
  if (name.ends_with('_')) name.remove_suffix(1);
  const auto operands = [&](std::size_t count) {
    return std::span{in}.first(std::min(count, in.size()));
  };
  if (among(name, {"addcmul", "addcdiv", "lerp"})) return torch_elementwise(operands(3), 3);
  if (among(name, {"add", "sub", "mul", "div", "threshold_backward"}))
    return torch_elementwise(operands(2), 1);
  const bool unary = among(
      name, {"sqrt", "neg", "abs", "clamp", "clamp_min", "exp", "tanh", "sigmoid", "gelu", "silu"});
  return unary ? torch_elementwise(operands(1), 1) : std::nullopt;
}

// Weights that the runtime has packed are missing from the shapes.
std::optional<Work> onnx_work(std::string_view type, const OpArguments& op) {
  if (op.inputs.empty() || op.outputs.empty()) return std::nullopt;
  const Operand& in = op.inputs[0];
  const Operand& out = op.outputs[0];
  const double bytes = bytes_of(op.inputs) + bytes_of(op.outputs);
  if (among(type, {"MatMul", "FusedMatMul", "Gemm", "FusedGemm"})) {
    const double inner = type.ends_with("Gemm") ? in.count() / out.size(0) : in.size(-1);
    const bool packed = op.inputs.size() < 2 || op.inputs[1].shape.size() < 2;
    return work_of(2 * out.count() * inner,
                   bytes + (packed ? inner * out.size(-1) * in.width() : 0));
  }
  if (among(type, {"Conv", "FusedConv"}) && op.inputs.size() > 1 && op.inputs[1].shape.size() > 2) {
    return work_of(2 * out.count() * op.inputs[1].count() / op.inputs[1].size(0), bytes);
  }
  if (among(type,
            {"Add", "Sub", "Mul", "Div", "Relu", "Sqrt", "Sigmoid", "Tanh", "Gelu", "BiasGelu"})) {
    return work_of(out.count(), bytes);
  }
  const bool moves = among(type, {"Transpose", "Concat", "ReorderInput", "ReorderOutput"});
  return moves ? work_of(0, bytes) : std::nullopt;
}

}  // namespace

std::optional<Work> inferred_work(std::string_view name, std::string_view args) {
  if (args.empty()) return std::nullopt;
  OpArguments op = read_arguments(args);
  constexpr std::string_view torch = "aten::";
  return name.starts_with(torch) ? torch_work(name.substr(torch.size()), op.inputs)
                                 : onnx_work(op.texts["op_name"], op);
}

}  // namespace stepbench::formats
