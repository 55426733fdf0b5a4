#include "stepbench/ledger/attribution/layer_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace stepbench::attribution {
namespace {

std::string_view last_part(std::string_view path) { return path.substr(path.rfind('.') + 1); }

// "" for "3", and "block_" for "block_3". A name such as "conv1" is not one of a series.
std::optional<std::string_view> stem_of(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  const bool numbered = stem.size() < name.size() && (stem.empty() || stem.ends_with('_'));
  return numbered ? std::optional{stem} : std::nullopt;
}

}  // namespace

LayerId LayerTree::at(std::string_view path) {
  if (const auto known = ids_.find(path); known != ids_.end()) return known->second;
  LayerId layer = path.starts_with('(') ? no_layer : root_layer;
  for (std::size_t start = 0, depth = 0; start < path.size() && depth < 64; ++depth) {
    const std::size_t end = std::min(path.find('.', start), path.size());
    const std::string_view so_far = path.substr(0, end);
    start = end + 1;
    auto found = ids_.find(so_far);
    if (found == ids_.end()) {
      if (nodes_.size() > 20'000) break;
      found = ids_.emplace(so_far, nodes_.size()).first;
      nodes_[layer].children.push_back(found->second);
      nodes_.push_back({std::string{so_far}, layer});
    }
    layer = found->second;
  }
  return layer;
}

LayerId LayerTree::below(LayerId parent, std::string_view name) {
  const std::string& above = nodes_[parent].path;
  return at(above.empty() ? std::string{name} : fmt::format("{}.{}", above, name));
}

std::vector<std::string> LayerTree::folded_paths() const {
  // Two blocks repeat each other if they have one type, and the same again within them. Keras
  // numbers the layers of a whole model, so the numbers within them may differ.
  std::vector<std::size_t> forms(nodes_.size());
  for (std::size_t id = nodes_.size(); id-- > 0;) {
    forms[id] = std::hash<std::string>{}(nodes_[id].type);
    for (const LayerId child : nodes_[id].children) {
      const std::string_view name = last_part(nodes_[child].path);
      forms[id] += std::hash<std::string>{}(
          fmt::format("{} {}", stem_of(name).value_or(name), forms[child]));
    }
  }

  std::vector<std::string> folded(nodes_.size());
  for (LayerId id = 0; id < nodes_.size(); ++id) {
    std::map<std::string_view, std::map<std::size_t, std::vector<LayerId>>> series;
    for (const LayerId child : nodes_[id].children) {
      if (const auto stem = stem_of(last_part(nodes_[child].path)))
        series[*stem][forms[child]].push_back(child);
    }
    for (const LayerId child : nodes_[id].children) {
      std::string name{last_part(nodes_[child].path)};
      if (const auto stem = stem_of(last_part(nodes_[child].path))) {
        const std::vector<LayerId>& alike = series[*stem][forms[child]];
        const auto number = [&](LayerId one) {
          return last_part(nodes_[one].path).substr(stem->size());
        };
        if (alike.size() >= (nodes_[child].children.empty() ? 4 : 2)) {
          const auto [lowest, highest] = std::ranges::minmax(
              alike, {}, [&](LayerId one) { return std::pair{number(one).size(), number(one)}; });
          name = series[*stem].size() == 1
                     ? fmt::format("{}*", *stem)
                     : fmt::format("{}{{{}…{}}}", *stem, number(lowest), number(highest));
        }
      }
      folded[child] = folded[id].empty() ? name : fmt::format("{}.{}", folded[id], name);
    }
  }
  return folded;
}

}  // namespace stepbench::attribution
