#pragma once

#include <string>
#include <string_view>

#include "stepbench/trace/family.hpp"

namespace stepbench {

std::string_view name_of(Family family);

inline bool multiplies_matrices(Family family) { return family <= Family::attention; }

/// Of a host op of PyTorch, TensorFlow, XLA or ONNX Runtime.
Family family_of_op(std::string_view name);

Family family_of_kernel(std::string_view name);

/// Without its namespaces, template arguments and parameters, but with the functor that says what
/// a generic kernel does: "vectorized_elementwise_kernel<CUDAFunctor_add>".
std::string short_kernel_name(std::string_view name);

}  // namespace stepbench
