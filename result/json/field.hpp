#pragma once

#include <concepts>
#include <type_traits>

namespace stepbench::json {

/// The type, const or not, so that one list of fields serves the writer and the reader.
template <class T, class Plain>
concept Is = std::same_as<std::remove_const_t<T>, Plain>;

}  // namespace stepbench::json

#define STEPBENCH_FIELD(member) field(#member, x.member)
