#include "stepbench/tracers/formats/operands.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/tracers/formats/byte_stream.hpp"
#include "stepbench/tracers/formats/json_cursor.hpp"

namespace stepbench::formats {
namespace {

struct ElementType {
  double width = 0;
  NumberType number = NumberType::unknown;
};

ElementType element_type(std::string_view name) {
  using enum NumberType;
  static const std::map<std::string_view, ElementType> types{{"double", {8, float64}},
                                                             {"float", {4, float32}},
                                                             {"c10::Half", {2, float16}},
                                                             {"float16", {2, float16}},
                                                             {"half", {2, float16}},
                                                             {"c10::BFloat16", {2, bfloat16}},
                                                             {"bfloat16", {2, bfloat16}},
                                                             {"c10::Float8_e4m3fn", {1, float8}},
                                                             {"c10::Float8_e5m2", {1, float8}},
                                                             {"int8", {1, int8}},
                                                             {"uint8", {1, int8}},
                                                             {"signed char", {1, int8}},
                                                             {"unsigned char", {1, int8}},
                                                             {"long int", {8}},
                                                             {"long", {8}},
                                                             {"int64", {8}},
                                                             {"int", {4}},
                                                             {"int32", {4}},
                                                             {"bool", {1}}};
  const auto found = types.find(name);
  return found == types.end() ? ElementType{} : found->second;
}

bool read_shape(JsonCursor& cursor, std::vector<double>& shape) {
  return cursor.array([&] {
    JsonText size;
    if (!cursor.value(size)) return false;
    shape.push_back(to_number(size.raw).value_or(0));
    return true;
  });
}

}  // namespace

double Operand::count() const {
  return std::reduce(shape.begin(), shape.end(), 1.0, std::multiplies{});
}

double Operand::width() const { return element_type(type).width; }

NumberType Operand::number_type() const { return element_type(type).number; }

double Operand::bytes() const {
  double held = width();
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (i >= strides.size() || strides[i] != 0) held *= shape[i];
  }
  return held;
}

double Operand::size(int dimension) const {
  const auto at =
      static_cast<std::size_t>(dimension < 0 ? std::ssize(shape) + dimension : dimension);
  return at < shape.size() ? shape[at] : 1;
}

double Operand::item(std::size_t index) const {
  if (value.size() < 3) return NAN;
  const auto items = split(std::string_view{value}.substr(1, value.size() - 2), ',');
  const std::string& text = items[std::min(index, items.size() - 1)];
  return text == "True" || text == "False" ? double(text == "True") : to_number(text).value_or(NAN);
}

OpArguments read_arguments(std::string_view args) {
  OpArguments op;
  const std::string padded = std::string{args}.append(ByteStream::padding, '\0');
  JsonCursor cursor{std::string_view{padded}.substr(0, args.size())};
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

std::vector<Operand> read_tensorflow_shapes(std::string_view text) {
  std::vector<Operand> operands;
  if (!text.starts_with('(') || !text.ends_with(')')) return operands;
  for (const std::string& one : split(text.substr(1, text.size() - 2), ';')) {
    Operand& operand = operands.emplace_back();
    const std::size_t open = one.find('[');
    if (open == one.npos || !one.ends_with(']')) continue;
    operand.type = one.substr(0, open);
    for (const std::string& size : split(one.substr(open + 1, one.size() - open - 2), ',')) {
      if (const auto number = to_number(size)) operand.shape.push_back(*number);
    }
  }
  return operands;
}

}  // namespace stepbench::formats
