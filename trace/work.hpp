#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace stepbench {

/// What one call of an op does.
struct Work {
  std::int64_t flops = 0;  ///< a fused multiply-add is two
  std::int64_t bytes = 0;  ///< of its operands and results, each counted once
};

enum class NumberType : std::uint8_t {
  unknown,
  float64,
  float32,
  tfloat32,  ///< float32 on tensor cores
  float16,
  bfloat16,
  float8,
  int8,
};

std::string_view name_of(NumberType type);
std::optional<NumberType> number_type_named(std::string_view name);

/// The work of a framework's op, counted from its shapes.
struct CountedWork : Work {
  /// Whether it multiplies matrices, as convolutions and attention do too. By the field's
  /// convention, a model's FLOPs are those of such ops alone.
  bool matrix = false;
  NumberType type = NumberType::unknown;

  /// If not, all that is known is that the op multiplies matrices.
  bool has_count() const { return bytes > 0; }
};

}  // namespace stepbench
