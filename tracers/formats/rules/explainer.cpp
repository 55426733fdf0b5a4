#include "stepbench/tracers/formats/rules/explainer.hpp"

#include <algorithm>
#include <functional>

namespace stepbench::formats {

void Explainer::note(std::string_view name, const Meaning& meaning, const Deciders& deciders) {
  const NamePattern wanted{pattern_};
  if (!active() || (!wanted.matches(name) && !wanted.matches(meaning.name))) return;
  const bool moves_bytes = meaning.kind == EventKind::copy || meaning.kind == EventKind::memset;
  const std::string_view is = !meaning.keep     ? name_of(Is::ignored)
                              : meaning.is_step ? name_of(Is::step)
                              : moves_bytes     ? stepbench::name_of(meaning.kind)
                                                : stepbench::name_of(meaning.category);
  ++counts_[{std::string{name}, is, deciders}];
}

std::vector<Explanation> Explainer::list(const Rules& rules) const {
  constexpr std::size_t most = 50;
  std::vector<Explanation> all;
  for (const auto& [key, count] : counts_) {
    const auto& [name, is, deciders] = key;
    Explanation& each = all.emplace_back(Explanation{name, std::string{is}, count});
    for (const Rule* rule : deciders) {
      if (rule != nullptr) each.rules.push_back(rules.describe(*rule));
    }
  }
  std::ranges::stable_sort(all, std::greater{}, &Explanation::count);
  all.resize(std::min(all.size(), most));
  return all;
}

}  // namespace stepbench::formats
