#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace stepbench::onnx {

struct ElementType {
  std::string_view name;  ///< as NumPy has it
  int code;               ///< as ONNX has it
  char kind;              ///< f, i, u or b, as in a .npy file; V for bfloat16
  std::size_t bytes;
};

/// Null for a type that we cannot make or read, such as strings.
const ElementType* element_type(int code);
const ElementType* element_type(char kind, std::size_t bytes);

using Shape = std::vector<std::int64_t>;

/// Row-major.
struct Tensor {
  const ElementType* type = nullptr;
  Shape shape{};
  std::vector<char> bytes{};
};

/// Throws InputError above 4 GiB.
std::size_t byte_size(const ElementType& type, const Shape& shape);

/// "1x128", or "scalar".
std::string to_text(const Shape& shape);

}  // namespace stepbench::onnx
