#pragma once

// What the harness does with the value that a C++ step returns.

#include <algorithm>
#include <limits>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include <cstddef>
#include <ranges>
#include "stepbench/result/output.hpp"

namespace stepbench {

namespace outcome {

template <class T>
concept Waitable = requires(T& value) { value.wait(); };

template <class T>
concept TupleLike = requires { std::tuple_size<std::remove_cv_t<T>>::value; };

template <class T>
concept Optional = requires(T& value) { value.has_value(), *value; };

/// A range that can be read without using it up. A path is a range of paths, without end.
template <class T>
concept Collection = std::ranges::forward_range<T> &&
                     !std::is_same_v<std::ranges::range_value_t<T>, std::remove_cv_t<T>>;

template <class T>
using Element = std::remove_reference_t<std::ranges::range_reference_t<T>>;

/// Whether a T can hold something to wait for. Other results are not searched at all.
template <class T>
consteval bool holds_work() {
  if constexpr (Waitable<T>) {
    return true;
  } else if constexpr (Collection<T>) {
    return holds_work<Element<T>>();
  } else if constexpr (TupleLike<T>) {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return (holds_work<std::remove_reference_t<std::tuple_element_t<I, T>>>() || ...);
    }(std::make_index_sequence<std::tuple_size_v<std::remove_cv_t<T>>>{});
  } else if constexpr (Optional<T>) {
    return holds_work<std::remove_reference_t<decltype(*std::declval<T&>())>>();
  } else {
    return false;
  }
}

/// Calls `visit` with each member of a range, a tuple or an optional.
template <class T, class Visit>
void for_each_member(T& value, Visit visit) {
  if constexpr (Collection<T>) {
    for (auto&& element : value) visit(element);
  } else if constexpr (TupleLike<T>) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      using std::get;
      (visit(get<I>(value)), ...);
    }(std::make_index_sequence<std::tuple_size_v<std::remove_cv_t<T>>>{});
  } else if constexpr (Optional<T>) {
    if (value.has_value()) visit(*value);
  }
}

template <class Number>
double tolerance_of() {
  return std::is_floating_point_v<Number> ? tolerance_for(std::numeric_limits<Number>::digits) : 0;
}

template <class T>
concept Numbers = std::ranges::random_access_range<T> && std::ranges::sized_range<T> &&
                  std::is_arithmetic_v<std::ranges::range_value_t<T>>;

template <class T>
void add_parts(T& value, const std::string& name, Output& output) {
  const auto add = [&](OutputPart part) {
    part.name = name;
    output.parts.push_back(std::move(part));
  };
  if constexpr (std::is_arithmetic_v<T>) {
    add(output_part(1, [&](std::size_t) { return static_cast<double>(value); }, tolerance_of<T>()));
  } else if constexpr (Waitable<T>) {
    value.wait();
    if constexpr (requires { requires !std::is_void_v<decltype(value.get())>; }) {
      auto&& held = value.get();
      add_parts(held, name, output);
    } else if constexpr (requires { value.get(); }) {
      value.get();
    }
  } else if constexpr (Numbers<T>) {
    const auto at = [&](std::size_t i) {
      return static_cast<double>(std::ranges::begin(value)[static_cast<std::ptrdiff_t>(i)]);
    };
    add(output_part(std::ranges::size(value), at, tolerance_of<std::ranges::range_value_t<T>>()));
  } else {
    std::size_t index = 0;
    for_each_member(value, [&](auto& member) {
      add_parts(member, name + '[' + std::to_string(index++) + ']', output);
    });
  }
}

}  // namespace outcome

/// Waits for everything with `wait()`, such as a future, that is `value` or lies in its ranges,
/// tuples and optionals. The members of other structs cannot be seen; give those a `wait()`.
template <class T>
void complete(T& value) {
  if constexpr (outcome::Waitable<T>) {
    value.wait();
    // A future holds what its work threw until it is asked for the value.
    if constexpr (requires { value.get(); }) static_cast<void>(value.get());
  } else if constexpr (outcome::holds_work<T>()) {
    outcome::for_each_member(value, [](auto& member) { stepbench::complete(member); });
  }
}

/// Describes the numbers in `value` and in its ranges, tuples, optionals and futures.
template <class T>
Output output_of(T&& value) {
  Output output;
  outcome::add_parts(value, "", output);
  return output;
}

}  // namespace stepbench
