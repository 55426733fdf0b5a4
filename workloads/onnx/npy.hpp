#pragma once

#include <filesystem>

#include "stepbench/workloads/onnx/tensor.hpp"

namespace stepbench::onnx {

/// Reads what numpy.save wrote for an array of numbers or booleans, in either byte order and either
/// memory order, with up to 64 KiB of header and 4 GiB of data. Throws InputError, naming the file.
Tensor read_npy(const std::filesystem::path& path);

}  // namespace stepbench::onnx
