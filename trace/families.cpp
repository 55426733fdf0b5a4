#include "stepbench/trace/families.hpp"

#include <cxxabi.h>

#include <array>
#include <cctype>
#include <cstdlib>
#include <memory>
#include <vector>

#include "stepbench/support/text.hpp"
#include "stepbench/trace/family_rules.hpp"

namespace stepbench {
namespace {

std::string demangled(std::string_view name) {
  std::string text{name};
  if (!name.starts_with("_Z")) return text;
  const std::unique_ptr<char, decltype(&std::free)> plain{
      abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr), std::free};
  return plain ? plain.get() : text;
}

std::vector<std::string_view> identifiers_in(std::string_view text) {
  std::vector<std::string_view> words;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    if (i < text.size() &&
        (std::isalnum(static_cast<unsigned char>(text[i])) != 0 || text[i] == '_'))
      continue;
    if (i > start) words.push_back(text.substr(start, i - start));
    start = i + 1;
  }
  return words;
}

}  // namespace

std::string_view name_of(Family family) {
  constexpr std::array<std::string_view, 10> names{
      "GEMM",          "convolution", "attention",  "elementwise", "reduction",
      "normalisation", "copy",        "collective", "other",       "none"};
  return names.at(static_cast<std::size_t>(family));
}

Family family_of_op(std::string_view name) {
  if (constexpr std::string_view torch = "aten::"; name.starts_with(torch))
    return first_match(family_rules::torch_ops, name.substr(torch.size())).value_or(Family::other);
  if (name.find("::") != name.npos) return Family::other;
  const std::string last = lower_case(name.substr(name.rfind('/') + 1));
  return first_match(family_rules::graph_ops, last).value_or(Family::other);
}

Family family_of_kernel(std::string_view name) {
  return first_match(family_rules::kernels, lower_case(short_kernel_name(name)))
      .value_or(Family::other);
}

std::string short_kernel_name(std::string_view name) {
  std::string whole = demangled(name);
  if (!whole.starts_with("void ") && whole.find("::") == whole.npos)
    return whole.starts_with("Mem") ? whole : whole.substr(0, whole.find('('));
  constexpr std::string_view anonymous = "(anonymous namespace)";
  for (std::size_t at = 0; (at = whole.find(anonymous, at)) != whole.npos;)
    whole.erase(at, anonymous.size());
  const std::string_view text = whole;
  const std::size_t arguments = std::min(text.find_first_of("<("), text.size());
  const std::vector<std::string_view> head = identifiers_in(text.substr(0, arguments));
  if (head.empty()) return whole;
  const std::string base{head.back()};
  const std::vector<std::string_view> words = identifiers_in(text.substr(arguments));
  for (const NamePattern& pattern : family_rules::functors) {
    for (const std::string_view word : words) {
      if (!pattern.matches(word) || any_match(family_rules::functor_wrappers, word)) continue;
      return base.starts_with("Kernel") ? std::string{word} : base + '<' + std::string{word} + '>';
    }
  }
  return base;
}

}  // namespace stepbench
