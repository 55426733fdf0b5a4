#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string_view>

namespace stepbench {

/// A name in which `*` stands for any text: "aten::to", "nccl:*", "*Memcpy*". It may have two stars
/// at most. It is split at them during compilation.
class NamePattern {
 public:
  consteval NamePattern(const char* pattern) {
    const std::string_view text{pattern};
    if (std::ranges::count(text, '*') > 2) throw std::logic_error{"more than two stars"};
    const std::size_t first = text.find('*');
    const std::size_t last = text.rfind('*');
    exact_ = first == std::string_view::npos;
    start_ = text.substr(0, first);
    if (!exact_) end_ = text.substr(last + 1);
    if (first != last) inside_ = text.substr(first + 1, last - first - 1);
  }

  bool matches(std::string_view name) const {
    if (exact_) return name == start_;
    if (!name.starts_with(start_)) return false;
    name.remove_prefix(start_.size());
    if (!name.ends_with(end_)) return false;
    name.remove_suffix(end_.size());
    return name.find(inside_) != std::string_view::npos;
  }

 private:
  std::string_view start_;
  std::string_view inside_;
  std::string_view end_;
  bool exact_ = false;
};

template <class Value>
struct NameRule {
  NamePattern pattern;
  Value value;
};

/// The value of the first rule that matches `name`.
template <class Value, std::size_t size>
std::optional<Value> first_match(const NameRule<Value> (&rules)[size], std::string_view name) {
  for (const NameRule<Value>& rule : rules) {
    if (rule.pattern.matches(name)) return rule.value;
  }
  return std::nullopt;
}

template <std::size_t size>
bool any_match(const NamePattern (&patterns)[size], std::string_view name) {
  return std::ranges::any_of(patterns, [&](const NamePattern& one) { return one.matches(name); });
}

}  // namespace stepbench
