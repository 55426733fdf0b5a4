#include "stepbench/tracers/formats/classify.hpp"

#include <algorithm>
#include <cctype>
#include <string>

#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/name_rules.hpp"

namespace stepbench::formats {
namespace {

std::optional<Category> user_range(std::string_view name) {
  std::string letters = lower_case(name.substr(0, 200));
  std::erase_if(letters, [](char c) { return c < 'a' || c > 'z'; });
  return first_match(rules::user_ranges, letters);
}

Category python_frame(std::string_view name) {
  return first_match(rules::python_frames, name).value_or(Category::python);
}

Category op_category(std::string_view type) {
  return first_match(rules::op_types, type).value_or(Category::host_ops);
}

// The type in "scope/name:Type", or nothing for any other name.
std::string_view tf_op_type(std::string_view name) {
  const std::size_t colon = name.find(':');
  if (colon == 0 || colon >= name.size() - 1 || name.find(' ') != name.npos) return {};
  const std::string_view type = name.substr(colon + 1);
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const bool capital = type[0] == '_' || (type[0] >= 'A' && type[0] <= 'Z');
  return capital && std::ranges::all_of(type, in_word) ? type : std::string_view{};
}

Meaning trace_me(std::string_view name) {
  if (name.starts_with('$')) return {name, python_frame(name)};
  if (const std::string_view type = tf_op_type(name); !type.empty()) {
    return {name.substr(0, name.size() - type.size() - 1), op_category(type)};
  }
  if (first_match(rules::trace_me_dropped, name).value_or(false)) return {.keep = false};
  if (any_match(rules::trace_me_stages, name)) return {name, Category::host_ops};
  if (user_range(name) == Category::input) return {name, Category::input};
  return {name, first_match(rules::trace_me, name).value_or(Category::group)};
}

Meaning device_call(std::string_view name) {
  const Category category = first_match(rules::device_calls, name).value_or(Category::launch);
  return {.name = name,
          .category = category,
          .launches_kernel = category == Category::launch &&
                             first_match(rules::launches_kernel, name).value_or(true)};
}

}  // namespace

Origin origin_of_category(std::string_view category) {
  if (const auto origin = first_match(rules::exact_categories, category)) return *origin;
  return first_match(rules::categories, lower_case(category.substr(0, 100)))
      .value_or(Origin::unknown);
}

Meaning host_meaning(std::string_view name, Origin origin) {
  switch (origin) {
    case Origin::device_call:
      return device_call(name);
    case Origin::python_frame:
      return {.name = name,
              .category = python_frame(name),
              .feeds_input = any_match(rules::pinning_frames, name)};
    case Origin::framework:
      return {name, Category::framework};
    case Origin::compilation:
      return {name, Category::compile};
    case Origin::input:
      return {name, Category::input};
    case Origin::step_mark:
      return {name, Category::group};
    default:
      break;
  }
  if (tf_op_type(name).empty()) {
    if (any_match(rules::xla_collectives, name)) return {name, Category::collective};
    if (const auto category = first_match(rules::host_ranges, name)) return {name, *category};
  }
  if (origin == Origin::trace_me) return trace_me(name);
  if (origin == Origin::op) {
    if (any_match(rules::op_bookkeeping, name)) return {name, Category::framework};
    return {.name = name,
            .category = op_category(name),
            .feeds_input = any_match(rules::pinning_ops, name)};
  }
  const Category otherwise = origin == Origin::annotation ? Category::group : Category::host_ops;
  return {name, user_range(name).value_or(otherwise)};
}

Meaning device_meaning(std::string_view name, Origin origin) {
  const std::string start = lower_case(name.substr(0, 120));
  if (origin != Origin::kernel && origin != Origin::copy && origin != Origin::memset) {
    origin = first_match(rules::device_work, start).value_or(Origin::kernel);
  }
  if (origin == Origin::memset) return {name, Category::device_ops, EventKind::memset};
  if (origin == Origin::copy) return {name, Category::transfer, EventKind::copy};
  const Category category = any_match(rules::xla_collectives, start)
                                ? Category::collective
                                : first_match(rules::kernels, start).value_or(Category::device_ops);
  return {name, category, EventKind::kernel};
}

LaneMeaning lane_meaning(std::string_view process, std::string_view thread) {
  if (constexpr std::string_view tf1_suffix = " Compute"; process.ends_with(tf1_suffix)) {
    process.remove_suffix(tf1_suffix.size());
    const std::size_t slash = process.rfind('/');
    const std::string_view last = process.substr(slash + 1);
    const auto kind = first_match(rules::tf1_device_lanes, last);
    if (slash == process.npos || !kind) return {};
    return {*kind, process.substr(0, slash), last};
  }
  if (first_match(rules::is_device, process).value_or(false)) {
    return {first_match(rules::device_lanes, thread).value_or(LaneKind::device_summary), process,
            thread};
  }
  return {first_match(rules::host_lanes, thread).value_or(LaneKind::host)};
}

}  // namespace stepbench::formats
