#pragma once

#include <map>

#include "stepbench/workloads/onnx/tensor.hpp"

namespace stepbench::onnx {

/// One input, as the model declares it.
struct InputSignature {
  std::string name;
  const ElementType* type;           ///< null for one that we cannot make
  Shape shape;                       ///< -1 for a dynamic dimension
  std::vector<std::string> symbols;  ///< each dimension's name, or ""
  std::int64_t table_rows = 0;       ///< of the table that its values index; 0 where none is known
};

struct InputRequest {
  std::map<std::string, std::string>
      shapes{};                                ///< "1x128" by input, or "128" by a dimension's name
  std::map<std::string, std::string> files{};  ///< .npy files by input
  std::int64_t batch = 0;                      ///< for every dynamic first dimension; 0: not given
};

/// A tensor for each input: from its file, or else generated. A size that is given for one input
/// holds for every dimension of the same name. Throws InputError, naming the input and the
/// dimension.
///
/// Generated floats lie in [-1, 1). Masks are 1, type ids 0, and positions count up. Other integers
/// are spread over the table that they index or, where none is known, are 0 or 1.
std::vector<Tensor> make_inputs(const std::vector<InputSignature>& signature,
                                const InputRequest& request);

/// Such as "synthetic, from 0 to 30,521".
std::string describe_generated(const InputSignature& input);

}  // namespace stepbench::onnx
