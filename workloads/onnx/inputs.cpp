#include "stepbench/workloads/onnx/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <optional>
#include <random>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/workloads/onnx/npy.hpp"

namespace stepbench::onnx {
namespace {

using Sizes = std::map<std::string, std::int64_t>;

std::string declared(const InputSignature& input) {
  std::vector<std::string> sizes;
  sizes.reserve(input.shape.size());
  for (std::size_t i = 0; i < input.shape.size(); ++i) {
    sizes.push_back(input.shape[i] >= 0        ? std::to_string(input.shape[i])
                    : input.symbols[i].empty() ? "?"
                                               : input.symbols[i]);
  }
  return "[" + join(sizes, ", ") + "]";
}

Shape parse_shape(const std::string& name, std::string text) {
  std::ranges::replace(text, ',', 'x');
  Shape shape;
  for (const std::string& size : split(lower_case(text), 'x')) {
    const double number = to_number(size).value_or(-1);
    if (number < 0 || number > 0x1p32 ||
        number != static_cast<double>(static_cast<std::int64_t>(number))) {
      throw InputError(
          fmt::format("shape of '{}': expected sizes such as 1x128, got '{}'", name, text));
    }
    shape.push_back(static_cast<std::int64_t>(number));
  }
  return shape;
}

void check_names(const std::vector<InputSignature>& signature, const InputRequest& request) {
  std::vector<std::string> names;
  const auto check = [&](const auto& given, const char* kind) {
    for (const auto& [name, value] : given) {
      if (std::ranges::count(names, name) == 0) throw InputError(unknown_name(kind, name, names));
    }
  };
  names.reserve(signature.size());
  for (const InputSignature& input : signature) names.push_back(input.name);
  check(request.files, "input");
  for (const InputSignature& input : signature) {
    for (const std::string& symbol : input.symbols) {
      if (!symbol.empty() && std::ranges::count(names, symbol) == 0) names.push_back(symbol);
    }
  }
  check(request.shapes, "input or dimension");
  const auto batched = [](const InputSignature& input) {
    return !input.shape.empty() && (input.shape[0] < 0);
  };
  const auto fixed_at = [&](const InputSignature& input) {
    return !input.shape.empty() && input.shape[0] == request.batch;
  };
  if (request.batch > 0 && std::ranges::none_of(signature, batched) &&
      std::ranges::none_of(signature, fixed_at)) {
    throw InputError(
        "the batch size cannot be set: no input of the model has a dynamic first dimension");
  }
}

// Checks a shape that the user gave, and learns its named dimensions.
void adopt(const InputSignature& input, const Shape& shape, Sizes& sizes) {
  // The runtime reports an input of unknown rank as having no dimensions.
  bool fits = shape.size() == input.shape.size() || input.shape.empty();
  for (std::size_t i = 0; fits && i < input.shape.size(); ++i) {
    fits = input.shape[i] < 0 || input.shape[i] == shape[i];
    if (input.shape[i] < 0 && !input.symbols[i].empty())
      sizes.try_emplace(input.symbols[i], shape[i]);
  }
  if (!fits)
    throw InputError(fmt::format("input '{}' has the shape {}, and {} does not fit it", input.name,
                                 declared(input), to_text(shape)));
}

Shape resolve(const InputSignature& input, const Sizes& sizes) {
  Shape shape = input.shape;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] >= 0) continue;
    if (const auto known = sizes.find(input.symbols[i]); known != sizes.end()) {
      shape[i] = known->second;
      continue;
    }
    Shape example = input.shape;
    for (std::size_t j = 0; j < example.size(); ++j)
      example[j] = example[j] >= 0 ? example[j] : j == 0 ? 1 : 128;
    throw InputError(fmt::format(
        "input '{}' has the shape {}, and dimension {} has no size; give one, as in --shape {}={}",
        input.name, declared(input),
        input.symbols[i].empty() ? std::to_string(i) : "'" + input.symbols[i] + "'", input.name,
        to_text(example)));
  }
  return shape;
}

enum class Role : std::uint8_t { values, ids, mask, type_ids, positions };

Role role_of(const InputSignature& input) {
  const std::string name = lower_case(input.name);
  const auto is = [&](const char* word) { return name.find(word) != std::string::npos; };
  if (is("mask")) return Role::mask;
  if (input.type->kind == 'f' || input.type->kind == 'V') return Role::values;
  if (is("type") || is("segment")) return Role::type_ids;
  return is("position") ? Role::positions : Role::ids;
}

// Ids lie below this. Without a table, 0 and 1 are the values that are most likely valid.
std::uint64_t id_limit(const InputSignature& input) {
  if (input.table_rows == 0 || input.type->kind == 'b') return 2;
  const std::size_t bits = 8 * std::min<std::size_t>(input.type->bytes, 4);
  return std::min<std::uint64_t>(input.table_rows,
                                 std::uint64_t{1} << (input.type->kind == 'u' ? bits : bits - 1));
}

// A bfloat16 is the upper half of a float32. This rounds to the nearest, and keeps a NaN one.
std::uint16_t to_bfloat16(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  if (std::isnan(value)) return 0x7FC0;
  return static_cast<std::uint16_t>((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

// The bits of a random number in [-1, 1], or of 1.
std::uint64_t float_bits(const ElementType& type, bool one, std::mt19937_64& random) {
  const double real = one ? 1 : static_cast<double>(random() >> 11) * 0x1p-52 - 1;
  if (type.kind == 'V') return to_bfloat16(static_cast<float>(real));
  if (type.bytes == 8) return std::bit_cast<std::uint64_t>(real);
  if (type.bytes == 4) return std::bit_cast<std::uint32_t>(static_cast<float>(real));
  return one ? 0x3C00 : 0x3000 + random() % 0xC00 + (real < 0 ? 0x8000 : 0);  // ±[1/8, 1)
}

Tensor generate(const InputSignature& input, const Shape& shape) {
  Tensor tensor{input.type, shape, std::vector<char>(byte_size(*input.type, shape))};
  const Role role = role_of(input);
  const bool real = input.type->kind == 'f' || input.type->kind == 'V';
  std::uint64_t positions = shape.empty() ? 1 : shape.back();
  if (input.table_rows > 0) positions = std::min(positions, id_limit(input));
  std::mt19937_64 random{1};
  const std::size_t width = input.type->bytes;
  for (std::size_t i = 0; i < tensor.bytes.size() / width; ++i) {
    std::uint64_t bits = role == Role::mask ? 1 : 0;
    if (real) bits = float_bits(*input.type, role == Role::mask, random);
    if (role == Role::ids) bits = random() % id_limit(input);
    if (role == Role::positions) bits = i % positions;
    std::memcpy(&tensor.bytes[i * width], &bits, width);  // its low bytes
  }
  return tensor;
}

// NumPy has no bfloat16 of its own, so a file of float32 serves for one.
Tensor read_input(const InputSignature& input, const std::string& file) {
  Tensor read = read_npy(file);
  if (read.type == input.type) return read;
  if (input.type->kind != 'V' || read.type != element_type('f', 4)) {
    throw InputError(fmt::format("input '{}' takes the type {}, and {} holds {}", input.name,
                                 input.type->name, file, read.type->name));
  }
  Tensor tensor{input.type, read.shape, std::vector<char>(read.bytes.size() / 2)};
  for (std::size_t at = 0; at < tensor.bytes.size(); at += 2) {
    float value = 0;
    std::memcpy(&value, &read.bytes[2 * at], sizeof value);
    const std::uint16_t bits = to_bfloat16(value);
    std::memcpy(&tensor.bytes[at], &bits, sizeof bits);
  }
  return tensor;
}

}  // namespace

std::vector<Tensor> make_inputs(const std::vector<InputSignature>& signature,
                                const InputRequest& request) {
  check_names(signature, request);
  Sizes sizes;
  for (const auto& [name, text] : request.shapes) {
    if (std::ranges::count(signature, name, &InputSignature::name) > 0) continue;
    const Shape size = parse_shape(name, text);
    if (size.size() != 1)
      throw InputError(fmt::format("'{}' is one dimension, and takes one size", name));
    sizes[name] = size[0];
  }

  std::vector<InputSignature> inputs = signature;
  std::vector<std::optional<Tensor>> given(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    InputSignature& input = inputs[i];
    if (input.type == nullptr)
      throw InputError(
          fmt::format("input '{}' is not a tensor of numbers or booleans", input.name));
    const bool batched = request.batch > 0 && !input.shape.empty() && input.shape[0] < 0;
    if (batched) input.shape[0] = request.batch;
    if (const auto file = request.files.find(input.name); file != request.files.end()) {
      given[i] = read_input(input, file->second);
      adopt(input, given[i]->shape, sizes);
    } else if (const auto text = request.shapes.find(input.name); text != request.shapes.end()) {
      Shape shape = parse_shape(input.name, text->second);
      if (batched) shape[0] = request.batch;
      adopt(input, shape, sizes);
      given[i] = generate(input, shape);
    }
  }
  std::vector<Tensor> tensors;
  tensors.reserve(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    tensors.push_back(given[i] ? std::move(*given[i])
                               : generate(inputs[i], resolve(inputs[i], sizes)));
  }
  return tensors;
}

std::string describe_generated(const InputSignature& input) {
  if (role_of(input) != Role::ids) return "synthetic";
  return "synthetic, from 0 to " + format_count(static_cast<std::int64_t>(id_limit(input)) - 1);
}

}  // namespace stepbench::onnx
