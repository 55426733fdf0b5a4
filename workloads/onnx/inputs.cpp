#include "stepbench/workloads/onnx/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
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

Tensor generate(const InputSignature& input, const Shape& shape) {
  Tensor tensor{input.type, shape, std::vector<char>(byte_size(*input.type, shape))};
  const std::string name = lower_case(input.name);
  const auto is = [&](const char* word) { return name.find(word) != std::string::npos; };
  const bool mask = is("mask");
  const bool zero = is("type") || is("segment");
  const bool position = is("position") && !shape.empty();
  std::mt19937_64 random{1};
  const std::size_t width = input.type->bytes;
  for (std::size_t i = 0; i < tensor.bytes.size() / width; ++i) {
    const auto put = [&](auto value) { std::memcpy(&tensor.bytes[i * width], &value, width); };
    const double real = mask ? 1 : static_cast<double>(random() >> 11) * 0x1p-52 - 1;
    if (input.type->kind != 'f') {
      put(std::uint64_t{mask       ? 1
                        : zero     ? 0
                        : position ? i % shape.back()
                                   : random() % 2});  // its low bytes
    } else if (width == 2) {
      put(std::uint64_t{
          mask ? 0x3C00 : 0x3000 + random() % 0xC00 + random() % 2 * 0x8000});  // 1, or ±[1/8, 1)
    } else if (width == 4) {
      put(std::array{static_cast<float>(real), 0.0F});
    } else {
      put(real);
    }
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
      given[i] = read_npy(file->second);
      if (given[i]->type != input.type) {
        throw InputError(fmt::format("input '{}' takes the type {}, and {} holds {}", input.name,
                                     input.type->name, file->second, given[i]->type->name));
      }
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

}  // namespace stepbench::onnx
