#include "stepbench/tracers/formats/op_sizes.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "stepbench/trace/families.hpp"
#include "stepbench/tracers/formats/operands.hpp"

namespace stepbench::formats {
namespace {

using Counted = std::optional<CountedWork>;
using Operands = std::span<const Operand>;

bool among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

Counted product(double multiply_adds, double bytes, const Operand& first) {
  return counted_work(2 * multiply_adds, bytes, true, first.number_type());
}

Counted other_work(double flops, double bytes, const Operand& first) {
  return counted_work(flops, bytes, false, first.number_type());
}

double bytes_of(Operands operands) {
  double bytes = 0;
  for (const Operand& operand : operands) bytes += operand.bytes();
  return bytes;
}

// `in` starts with the data and the weights.
Counted torch_convolution(Operands in, const Operand& stride, const Operand& padding,
                          const Operand& dilation, bool transposed) {
  double places = in[0].size(0);
  for (std::size_t i = 2; i < in[0].shape.size(); ++i) {
    const double reach = dilation.item(i - 2) * (in[1].size(static_cast<int>(i)) - 1) + 1;
    const double size = in[0].shape[i];
    const double padded = 2 * padding.item(i - 2);
    places *= transposed ? (size - 1) * stride.item(i - 2) - padded + reach
                         : std::floor((size + padded - reach) / stride.item(i - 2)) + 1;
  }
  const double outputs = places * in[1].size(transposed ? 1 : 0);
  return product((transposed ? in[0].count() : outputs) * in[1].count() / in[1].size(0),
                 bytes_of(in) + outputs * in[0].width(), in[0]);
}

// The inputs start with the output's gradient, the data and the weights.
Counted torch_convolution_backward(Operands in) {
  const double of_data = in[10].item(0);
  const double of_weights = in[10].item(1);
  const Operand& swept = in[in[7].value == "True" ? 1 : 0];
  return product(swept.count() * in[2].count() / in[2].size(0) * (of_data + of_weights),
                 bytes_of(in) + of_data * in[1].bytes() + of_weights * in[2].bytes(), in[0]);
}

// Counts the whole square even under a causal mask, and not what the backward pass computes again.
Counted torch_attention(Operands in, bool backward) {
  const Operands qkv = in.subspan(backward ? 1 : 0, 3);
  if (qkv[0].shape.size() < 3) return std::nullopt;
  const double scores = qkv[0].count() / qkv[0].size(-1) * qkv[1].size(-2);
  const double passes = backward ? 2 : 1;
  return product(passes * scores * (qkv[0].size(-1) + qkv[2].size(-1)),
                 passes * (bytes_of(qkv) + qkv[0].bytes()), qkv[0]);
}

Counted torch_product(std::string_view name, Operands in) {
  const bool adds = among(name, {"addmm", "addmm_", "_addmm_activation", "baddbmm", "baddbmm_",
                                 "addbmm", "addmv", "addmv_"});
  const std::size_t first = adds ? 1 : 0;
  if ((adds || among(name, {"mm", "bmm", "mv", "dot", "_int_mm", "_scaled_mm"})) &&
      in.size() > first + 1) {
    const Operand& left = in[first];
    const Operand& right = in[first + 1];
    if (left.shape.empty() || right.shape.empty()) return std::nullopt;
    const double outputs =
        left.count() / left.size(-1) * (right.shape.size() > 1 ? right.size(-1) : 1);
    return product(outputs * left.size(-1), bytes_of(in.first(first + 2)) + outputs * left.width(),
                   left);
  }
  if (name == "convolution" && in.size() >= 7)
    return torch_convolution(in, in[3], in[4], in[5], in[6].value == "True");
  if (name == "mkldnn_convolution" && in.size() >= 6)
    return torch_convolution(in, in[4], in[3], in[5], false);
  if (name == "convolution_backward" && in.size() == 11) return torch_convolution_backward(in);
  const bool backward = name.ends_with("_backward");
  if (name.starts_with("_scaled_dot_product") && in.size() > 3)
    return torch_attention(in, backward);
  if (name.starts_with("mkldnn_rnn_layer") && in.size() > 2) {
    const double tokens = in[0].count() / in[0].size(-1);
    return product((backward ? 2 : 1) * tokens * (in[1].count() + in[2].count()), bytes_of(in),
                   in[0]);
  }
  return std::nullopt;
}

// An `out=` argument comes after the operands, and is the result.
Counted elementwise_work(Operands operands, double operations) {
  double outputs = 1;
  for (int dimension = -1; dimension >= -8; --dimension) {
    const auto size = [&](const Operand& operand) { return operand.size(dimension); };
    outputs *= size(*std::ranges::max_element(operands, {}, size));
  }
  const Operand& largest = *std::ranges::max_element(operands, {}, &Operand::count);
  return other_work(outputs * operations, bytes_of(operands) + outputs * largest.width(), largest);
}

// One operation for each element, and a result as large as the largest operand where there is one.
Counted work_by_family(Family family, Operands in) {
  const Operand& largest = *std::ranges::max_element(in, {}, &Operand::count);
  if (family == Family::reduction) return other_work(largest.count(), bytes_of(in), largest);
  if (family != Family::elementwise && family != Family::normalisation) return std::nullopt;
  return other_work(largest.count(), bytes_of(in) + largest.count() * largest.width(), largest);
}

Counted torch_work(std::string_view name, Family family, Operands in) {
  if (multiplies_matrices(family)) return torch_product(name, in);
  if (name == "copy_" && in.size() > 1) return other_work(0, in[0].bytes() + in[1].bytes(), in[0]);
  if (name == "fill_") return other_work(0, in[0].bytes(), in[0]);
  if (name == "sum") return other_work(in[0].count(), in[0].bytes(), in[0]);
  if (in[0].type == "TensorList") return std::nullopt;
  if (name.ends_with('_')) name.remove_suffix(1);
  const auto operands = [&](std::size_t count) { return in.first(std::min(count, in.size())); };
  if (among(name, {"addcmul", "addcdiv", "lerp"})) return elementwise_work(operands(3), 3);
  if (among(name, {"add", "sub", "mul", "div", "threshold_backward"}))
    return elementwise_work(operands(2), 1);
  const bool unary = among(
      name, {"sqrt", "neg", "abs", "clamp", "clamp_min", "exp", "tanh", "sigmoid", "gelu", "silu"});
  return unary ? elementwise_work(operands(1), 1) : work_by_family(family, in);
}

// Weights that the runtime has packed are missing from the shapes.
Counted onnx_work(std::string_view type, const OpArguments& op) {
  if (op.outputs.empty()) return std::nullopt;
  const Operand& in = op.inputs[0];
  const Operand& out = op.outputs[0];
  const double bytes = bytes_of(op.inputs) + bytes_of(op.outputs);
  if (among(type, {"MatMul", "FusedMatMul", "Gemm", "FusedGemm"})) {
    const double inner = type.ends_with("Gemm") ? in.count() / out.size(0) : in.size(-1);
    const bool packed = op.inputs.size() < 2 || op.inputs[1].shape.size() < 2;
    return product(out.count() * inner, bytes + (packed ? inner * out.size(-1) * in.width() : 0),
                   in);
  }
  if (among(type, {"Conv", "FusedConv"}) && op.inputs.size() > 1 && op.inputs[1].shape.size() > 2)
    return product(out.count() * op.inputs[1].count() / op.inputs[1].size(0), bytes, in);
  const Family family = family_of_op(type);
  if (multiplies_matrices(family) || family > Family::copy) return std::nullopt;
  return other_work(family == Family::copy ? 0 : out.count(), bytes, in);
}

// Which operand is transposed is not recorded, so it follows from the sizes that agree. In a
// gradient, "MatMul_1" is the one for the weights, whose first operand is transposed.
Counted tensorflow_product(std::string_view node, const Operand& left, const Operand& right) {
  if (left.shape.size() < 2 || right.shape.size() < 2) return std::nullopt;
  const double rows = right.size(-2);
  const double columns = right.size(-1);
  const bool plain = left.size(-1) == rows;
  const bool left_turned = left.size(-2) == rows;
  const bool right_turned = left.size(-1) == columns;
  const bool gradient = node.find("gradient") != node.npos;
  if (!plain && left_turned && right_turned && gradient && !node.ends_with("MatMul_1"))
    return std::nullopt;
  if (!plain && !left_turned && !right_turned) return std::nullopt;
  const bool by_columns = plain || (left_turned && (gradient || !right_turned));
  const double multiply_adds = left.count() * (by_columns ? columns : rows);
  const double outputs = multiply_adds / (by_columns ? rows : columns);
  return product(multiply_adds, left.bytes() + right.bytes() + outputs * left.width(), left);
}

}  // namespace

Counted counted_work(double flops, double bytes, bool matrix, NumberType type) {
  if (!(bytes > 0 && bytes < 1e18 && flops >= 0 && flops < 1e18)) return std::nullopt;
  return CountedWork{{std::llround(flops), std::llround(bytes)}, matrix, type};
}

Counted inferred_work(std::string_view name, std::string_view args) {
  constexpr std::string_view torch = "aten::";
  const bool of_torch = name.starts_with(torch);
  const Family family = of_torch ? family_of_op(name) : Family::gemm;
  if (args.empty() || family > Family::copy) return std::nullopt;
  OpArguments op = read_arguments(args);
  if (op.inputs.empty()) return std::nullopt;
  return of_torch ? torch_work(name.substr(torch.size()), family, op.inputs)
                  : onnx_work(op.texts["op_name"], op);
}

Counted tensorflow_work(std::string_view name, std::string_view shapes) {
  const std::size_t colon = name.rfind(':');
  const std::vector<Operand> in = read_tensorflow_shapes(shapes);
  if (colon == name.npos || in.empty()) return std::nullopt;
  const std::string_view type = name.substr(colon + 1);
  if (type.find("MatMul") != type.npos && in.size() > 1)
    return tensorflow_product(name.substr(0, colon), in[0], in[1]);
  const Family family = family_of_op(type);
  // A fused op has the name of its last part, which would hide that it multiplies matrices.
  if (multiplies_matrices(family)) return CountedWork{.matrix = true};
  return work_by_family(family, in);
}

}  // namespace stepbench::formats
