#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace stepbench::onnx {

/// For each tensor of a model whose values are looked up in tables of weights, as token ids are in
/// an embedding table: the rows of the smallest such table. Empty for a file that is not ONNX's
/// protobuf, such as the runtime's own .ort format.
std::map<std::string, std::int64_t> table_sizes(const std::filesystem::path& model);

}  // namespace stepbench::onnx
