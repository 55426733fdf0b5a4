#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>

namespace stepbench {

/// A name in which `*` stands for any text: "aten::to", "nccl:*", "*Memcpy*". The text must outlive
/// the pattern.
class NamePattern {
 public:
  consteval NamePattern(const char* pattern) : NamePattern{std::string_view{pattern}} {}

  constexpr explicit NamePattern(std::string_view text) : text_{text} {
    const std::size_t first = text.find('*');
    const std::size_t last = text.rfind('*');
    start_ = text.substr(0, first);
    if (first != std::string_view::npos) end_ = text.substr(last + 1);
  }

  constexpr std::string_view text() const { return text_; }

  bool matches(std::string_view name) const {
    if (start_.size() == text_.size()) return name == text_;
    if (!name.starts_with(start_)) return false;
    name.remove_prefix(start_.size());
    if (!name.ends_with(end_)) return false;
    name.remove_suffix(end_.size());
    // Each piece between two stars takes the first place that it fits.
    for (std::size_t at = start_.size() + 1; at < text_.size() - end_.size();) {
      const std::string_view piece = text_.substr(at, text_.find('*', at) - at);
      const std::size_t found = name.find(piece);
      if (found == std::string_view::npos) return false;
      name.remove_prefix(found + piece.size());
      at += piece.size() + 1;
    }
    return true;
  }

 private:
  std::string_view text_;
  std::string_view start_;
  std::string_view end_;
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
