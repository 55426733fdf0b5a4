#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "stepbench/trace/source.hpp"
#include "stepbench/tracers/formats/rules/classify.hpp"

namespace stepbench::formats {

/// Keeps a record of how the events that the user asked about were classed.
class Explainer {
 public:
  /// The rules for an event's category, process, thread and name. Any may be null.
  using Deciders = std::array<const Rule*, 4>;

  /// An empty pattern asks about nothing.
  explicit Explainer(std::string pattern) : pattern_{std::move(pattern)} {}

  bool active() const { return !pattern_.empty(); }
  void note(std::string_view name, const Meaning& meaning, const Deciders& deciders);

  /// The most frequent ones.
  std::vector<Explanation> list(const Rules& rules) const;

 private:
  std::string pattern_;
  std::map<std::tuple<std::string, std::string_view, Deciders>, std::int64_t> counts_;
};

}  // namespace stepbench::formats
