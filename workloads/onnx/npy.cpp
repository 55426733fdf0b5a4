#include "stepbench/workloads/onnx/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/input_file.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::onnx {
namespace {

// Read in pieces, so that a false size in the header cannot allocate more than the file holds.
std::vector<char> take(InputFile& file, std::size_t size) {
  std::vector<char> bytes;
  while (bytes.size() < size) {
    const std::size_t piece = std::min<std::size_t>(size - bytes.size(), 1 << 24);
    bytes.resize(bytes.size() + piece);
    if (file.read(&bytes[bytes.size() - piece], piece) != piece)
      throw InputError("it is cut short");
  }
  return bytes;
}

// The header is a Python dict: {'descr': '<f4', 'fortran_order': False, 'shape': (1, 128), }
std::string entry(std::string_view header, std::string_view key, char opener, char closer) {
  const std::size_t at = header.find(fmt::format("'{}':", key));
  const std::size_t start =
      at == std::string_view::npos ? at : header.find(opener, at + key.size() + 2);
  const std::size_t end = start == std::string_view::npos ? start : header.find(closer, start + 1);
  if (end == std::string_view::npos) throw InputError(fmt::format("its header has no {}", key));
  return std::string{trim(header.substr(start + 1, end - start - 1))};
}

std::vector<char> to_row_major(const Tensor& tensor) {
  const std::size_t width = tensor.type->bytes;
  const std::size_t count = tensor.bytes.size() / width;
  std::vector<char> bytes(tensor.bytes.size());
  for (std::size_t from = 0; from < count; ++from) {
    std::size_t to = 0;
    std::size_t rest = from;
    for (const std::int64_t size : tensor.shape) {
      to = to * size + rest % size;
      rest /= size;
    }
    std::copy_n(&tensor.bytes[from * width], width, &bytes[to * width]);
  }
  return bytes;
}

Tensor parse(InputFile& file) {
  const std::vector<char> start = take(file, 8);
  if (!std::string_view{start.data(), start.size()}.starts_with("\x93NUMPY")) {
    throw InputError("it is not a .npy file; save the array with numpy.save");
  }
  std::size_t length = 0;
  for (int shift = 0; const char byte : take(file, start[6] == 1 ? 2 : 4)) {
    length |= std::size_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  if (length > 1 << 16) throw InputError("its header is longer than 64 KiB");
  const std::vector<char> text = take(file, length);
  const std::string_view header{text.data(), text.size()};

  const std::string descr = entry(header, "descr", '\'', '\'');
  Tensor tensor{.type = descr.size() == 3 ? element_type(descr[1], descr[2] - '0') : nullptr};
  if (tensor.type == nullptr)
    throw InputError(fmt::format("its type '{}' is not a plain number or boolean", descr));
  for (const std::string& size : split(entry(header, "shape", '(', ')'), ',')) {
    if (!size.empty()) tensor.shape.push_back(parse_integer(size));
  }
  tensor.bytes = take(file, byte_size(*tensor.type, tensor.shape));
  if (descr[0] == (std::endian::native == std::endian::little ? '>' : '<')) {
    for (std::size_t at = 0; at < tensor.bytes.size(); at += tensor.type->bytes) {
      std::reverse(&tensor.bytes[at], &tensor.bytes[at] + tensor.type->bytes);
    }
  }
  if (entry(header, "fortran_order", ':', ',') == "True") tensor.bytes = to_row_major(tensor);
  return tensor;
}

}  // namespace

Tensor read_npy(const std::filesystem::path& path) {
  InputFile file{path};
  try {
    return parse(file);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace stepbench::onnx
