#pragma once

#include <optional>
#include <string_view>

#include "stepbench/trace/work.hpp"

namespace stepbench::formats {

/// The work of a PyTorch or ONNX Runtime op, from the shapes in the text of its event's `args`.
/// Nothing for an op that it does not know, or that only calls the one that does the work.
std::optional<CountedWork> inferred_work(std::string_view name, std::string_view args);

/// The same for TensorFlow's "scope/name:Type". Its traces lack an op's attributes, so convolutions
/// cannot be counted.
std::optional<CountedWork> tensorflow_work(std::string_view name, std::string_view shapes);

/// Nothing where a count is out of range, as for shapes that are damaged or missing.
std::optional<CountedWork> counted_work(double flops, double bytes, bool matrix, NumberType type);

}  // namespace stepbench::formats
