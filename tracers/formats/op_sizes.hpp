#pragma once

#include <optional>
#include <string_view>

#include "stepbench/trace/work.hpp"

namespace stepbench::formats {

/// The work of a PyTorch or ONNX Runtime op, from the shapes in the text of its event's `args`.
/// Nothing for an op that it does not know, or that only calls the one that does the work.
std::optional<Work> inferred_work(std::string_view name, std::string_view args);

}  // namespace stepbench::formats
