#include "stepbench/tracers/formats/hlo_module.hpp"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "stepbench/tracers/formats/op_sizes.hpp"
#include "stepbench/tracers/formats/operands.hpp"
#include "stepbench/tracers/formats/xplane_metadata.hpp"

// Field numbers are those of hlo.proto and xla_data.proto in OpenXLA.
namespace stepbench::formats {
namespace {

using xplane::delimited;
using xplane::pbf_reader;
using xplane::text_of;
using xplane::varint;

struct Instruction {
  std::string_view name, opcode, scope;
  Operand result;  // of a tuple, its first part
  std::int64_t id = 0;
  std::vector<std::int64_t> operands, called, contracted, output_feature, base_dilations;
};

// Calls `visit` with each submessage or text in that field.
template <class Visit>
void each_part(std::string_view bytes, std::uint32_t field, Visit visit) {
  for (pbf_reader message = xplane::reader_of(bytes); message.next();) {
    if (message.tag_and_type() == delimited(field)) {
      visit(text_of(message));
    } else {
      message.skip();
    }
  }
}

std::vector<std::int64_t> integers_in(std::string_view bytes, std::uint32_t field) {
  std::vector<std::int64_t> numbers;
  for (pbf_reader message = xplane::reader_of(bytes); message.next();) {
    if (message.tag_and_type() == varint(field)) {
      numbers.push_back(message.get_int64());
    } else if (message.tag_and_type() == delimited(field)) {
      for (const std::int64_t number : message.get_packed_int64()) numbers.push_back(number);
    } else {
      message.skip();
    }
  }
  return numbers;
}

std::int64_t integer_of(std::string_view bytes, std::uint32_t field) {
  const std::vector<std::int64_t> numbers = integers_in(bytes, field);
  return numbers.empty() ? 0 : numbers.back();
}

Operand read_hlo_shape(std::string_view bytes) {
  static const std::map<std::int64_t, const char*> types{{1, "bool"},
                                                         {2, "int8"},
                                                         {4, "int32"},
                                                         {5, "int64"},
                                                         {6, "uint8"},
                                                         {8, "int32"},
                                                         {9, "int64"},
                                                         {10, "float16"},
                                                         {11, "float"},
                                                         {12, "double"},
                                                         {16, "bfloat16"},
                                                         {19, "c10::Float8_e5m2"},
                                                         {20, "c10::Float8_e4m3fn"}};
  std::optional<std::string_view> first;
  each_part(bytes, 4, [&](std::string_view part) { first = first.value_or(part); });
  bytes = first.value_or(bytes);
  Operand shape;
  if (const auto type = types.find(integer_of(bytes, 2)); type != types.end())
    shape.type = type->second;
  for (const std::int64_t size : integers_in(bytes, 3))
    shape.shape.push_back(static_cast<double>(size));
  return shape;
}

Instruction read_instruction(std::string_view bytes) {
  Instruction one{.id = integer_of(bytes, 35),
                  .operands = integers_in(bytes, 36),
                  .called = integers_in(bytes, 38)};
  using Part = std::string_view;
  each_part(bytes, 1, [&](Part text) { one.name = text; });
  each_part(bytes, 2, [&](Part text) { one.opcode = text; });
  each_part(bytes, 3, [&](Part shape) { one.result = read_hlo_shape(shape); });
  each_part(bytes, 7, [&](Part data) { each_part(data, 2, [&](Part text) { one.scope = text; }); });
  each_part(bytes, 30, [&](Part numbers) { one.contracted = integers_in(numbers, 1); });
  each_part(bytes, 16, [&](Part numbers) { one.output_feature = {integer_of(numbers, 4)}; });
  each_part(bytes, 15, [&](Part window) {
    each_part(window, 1, [&](Part side) { one.base_dilations.push_back(integer_of(side, 6)); });
  });
  return one;
}

class HloModule {
 public:
  explicit HloModule(std::string_view proto) {
    each_part(proto, 1, [&](std::string_view module) {
      each_part(module, 3, [&](std::string_view computation) {
        Computation& own = computations_[integer_of(computation, 5)];
        each_part(computation, 2, [&](std::string_view bytes) {
          Instruction one = read_instruction(bytes);
          own.emplace(one.id, std::move(one));
        });
      });
    });
  }

  HloOps ops() const {
    HloOps ops;
    for (const auto& [number, computation] : computations_) {
      for (const auto& [id, one] : computation) {
        if (one.opcode == "parameter" || one.opcode == "constant") continue;
        ops.emplace(one.name, describe(one, computation));
      }
    }
    return ops;
  }

 private:
  using Computation = std::unordered_map<std::int64_t, Instruction>;

  static const Operand& operand(const Instruction& one, std::size_t index, const Computation& in) {
    static const Operand missing;
    const auto found = index < one.operands.size() ? in.find(one.operands[index]) : in.end();
    return found == in.end() ? missing : found->second.result;
  }

  static double multiply_adds(const Instruction& one, const Computation& in) {
    const auto size = [&](std::size_t index, std::int64_t dimension) {
      return operand(one, index, in)
          .size(static_cast<int>(std::clamp<std::int64_t>(dimension, 0, 99)));
    };
    double count = one.result.count();
    if (one.opcode == "dot") {
      for (const std::int64_t dimension : one.contracted) count *= size(0, dimension);
      return count;
    }
    if (one.opcode != "convolution" || one.output_feature.empty()) return 0;
    // A dilated input, as in the gradient of a strided convolution, is mostly holes.
    for (const std::int64_t dilation : one.base_dilations)
      count /= static_cast<double>(std::max<std::int64_t>(dilation, 1));
    return count * operand(one, 1, in).count() / size(1, one.output_feature.front());
  }

  HloOp describe(const Instruction& one, const Computation& in) const {
    HloOp op{std::string{one.scope.substr(0, one.scope.find(';'))}};
    // A loop or a call only holds other ops, and a custom call may do anything.
    if (one.opcode == "while" || one.opcode == "conditional" || one.opcode.ends_with("call"))
      return op;
    double products = multiply_adds(one, in);
    for (const std::int64_t called : one.called) {
      const auto fused = computations_.find(called);
      if (one.opcode != "fusion" || fused == computations_.end()) continue;
      for (const auto& [id, part] : fused->second) {
        const double more = multiply_adds(part, fused->second);
        if (more > products && !part.scope.empty()) op.scope = part.scope;
        products += more;
      }
    }
    double bytes = one.result.bytes();
    for (std::size_t i = 0; i < one.operands.size(); ++i) bytes += operand(one, i, in).bytes();
    op.work = counted_work(products > 0 ? 2 * products : one.result.count(), bytes, products > 0,
                           operand(one, 0, in).number_type());
    return op;
  }

  std::map<std::int64_t, Computation> computations_;
};

}  // namespace

HloOps read_hlo_module(std::string_view bytes) {
  try {
    return HloModule{bytes}.ops();
  } catch (const protozero::exception&) {
    return {};
  }
}

}  // namespace stepbench::formats
