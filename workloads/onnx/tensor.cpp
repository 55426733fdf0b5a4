#include "stepbench/workloads/onnx/tensor.hpp"

#include <algorithm>
#include <array>

#include "stepbench/support/errors.hpp"

namespace stepbench::onnx {
namespace {

constexpr std::array<ElementType, 13> types{{{"float32", 1, 'f', 4},
                                             {"uint8", 2, 'u', 1},
                                             {"int8", 3, 'i', 1},
                                             {"uint16", 4, 'u', 2},
                                             {"int16", 5, 'i', 2},
                                             {"int32", 6, 'i', 4},
                                             {"int64", 7, 'i', 8},
                                             {"bool", 9, 'b', 1},
                                             {"float16", 10, 'f', 2},
                                             {"float64", 11, 'f', 8},
                                             {"uint32", 12, 'u', 4},
                                             {"uint64", 13, 'u', 8},
                                             {"bfloat16", 16, 'V', 2}}};

}  // namespace

const ElementType* element_type(int code) {
  const auto* found = std::ranges::find(types, code, &ElementType::code);
  return found == types.end() ? nullptr : found;
}

const ElementType* element_type(char kind, std::size_t bytes) {
  const auto* found = std::ranges::find_if(
      types, [&](const ElementType& type) { return type.kind == kind && type.bytes == bytes; });
  return found == types.end() ? nullptr : found;
}

std::size_t byte_size(const ElementType& type, const Shape& shape) {
  auto bytes = static_cast<double>(type.bytes);
  for (const std::int64_t size : shape) {
    bytes *= static_cast<double>(size);
    if (size < 0 || bytes > 0x1p32)
      throw InputError("a tensor of shape " + to_text(shape) + " is not within the limit of 4 GiB");
  }
  return static_cast<std::size_t>(bytes);
}

std::string to_text(const Shape& shape) {
  std::string text;
  for (const std::int64_t size : shape)
    text.append(text.empty() ? "" : "x").append(std::to_string(size));
  return text.empty() ? "scalar" : text;
}

}  // namespace stepbench::onnx
