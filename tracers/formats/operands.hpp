#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "stepbench/trace/work.hpp"

// An op's inputs and outputs, as each profiler writes them.
namespace stepbench::formats {

struct Operand {
  std::vector<double> shape;
  std::vector<double> strides;
  std::string type;
  std::string value;  ///< of an argument that is no tensor

  double count() const;
  /// The bytes of one element; 0 for an argument that is no tensor.
  double width() const;
  NumberType number_type() const;
  /// An expanded view holds its repeated values once.
  double bytes() const;
  /// From the end where negative; 1 where there is no such dimension.
  double size(int dimension) const;
  /// Of a value such as "[1, 2]". A single item holds for every index. NaN if there is none.
  double item(std::size_t index) const;
};

struct OpArguments {
  std::vector<Operand> inputs;
  std::vector<Operand> outputs;
  std::map<std::string, std::string, std::less<>> texts;
};

/// From the `args` of an event of Kineto or ONNX Runtime.
OpArguments read_arguments(std::string_view args);

/// From TensorFlow's "(float[4,144];float[144,4])".
std::vector<Operand> read_tensorflow_shapes(std::string_view text);

}  // namespace stepbench::formats
