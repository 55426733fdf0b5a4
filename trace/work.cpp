#include "stepbench/trace/work.hpp"

#include <algorithm>
#include <array>

namespace stepbench {
namespace {

constexpr std::array<std::string_view, 8> number_type_names{
    "unknown", "float64", "float32", "tfloat32", "float16", "bfloat16", "float8", "int8"};

}  // namespace

std::string_view name_of(NumberType type) {
  return number_type_names.at(static_cast<std::size_t>(type));
}

std::optional<NumberType> number_type_named(std::string_view name) {
  const auto* found = std::ranges::find(number_type_names, name);
  if (found == number_type_names.end()) return std::nullopt;
  return static_cast<NumberType>(found - number_type_names.begin());
}

}  // namespace stepbench
