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

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// The demangler refuses over 1,024 letters, as some of CUTLASS's names have. Each identifier in
// such a name follows its length, which is enough for "namespace::Kernel<the others>".
std::string roughly_demangled(std::string_view name) {
  std::string text;
  int words = 0;
  for (std::size_t at = 0; at < name.size();) {
    // A number after these is a value, or refers to an earlier part.
    const bool is_length =
        std::string_view{"Sib"}.find(name[at]) == name.npos || is_digit(name[at]);
    if (!is_digit(name[at])) ++at;
    std::size_t length = 0;
    for (; at < name.size() && is_digit(name[at]); ++at)
      length = std::min<std::size_t>(10 * length + (name[at] - '0'), name.size());
    if (!is_length || length == 0) continue;
    text.append(name.substr(at, length)).append(++words == 1 ? "::" : words == 2 ? "<" : " ");
    at += length;
  }
  return words < 2 ? std::string{name} : text;
}

std::string demangled(std::string_view name) {
  std::string text{name};
  if (!name.starts_with("_Z")) return text;
  const std::unique_ptr<char, decltype(&std::free)> plain{
      abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr), std::free};
  return plain ? plain.get() : roughly_demangled(name);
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
    return whole.starts_with("Mem")
               ? whole
               : whole.substr(0, std::min(whole.find('('), whole.find("_tilesize")));
  constexpr std::string_view anonymous = "(anonymous namespace)";
  for (std::size_t at = 0; (at = whole.find(anonymous, at)) != whole.npos;)
    whole.erase(at, anonymous.size());
  const std::string_view text = whole;
  const std::size_t arguments = std::min(text.find_first_of("<("), text.size());
  const std::vector<std::string_view> head = identifiers_in(text.substr(0, arguments));
  if (head.empty()) return whole;
  std::string base{head.back()};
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
