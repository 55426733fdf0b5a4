#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <ranges>
#include <vector>

namespace stepbench {

/// A stable sort that is fast where `items` are a few sorted runs, as the events of a few threads
/// are.
template <std::ranges::random_access_range Items, class Key, class Less = std::ranges::less>
void sort_runs(Items&& items, Key key, Less less = {}) {
  constexpr std::size_t most_runs = 256;
  std::vector<std::ranges::iterator_t<Items>> bounds{items.begin()};
  while (bounds.back() != items.end() && bounds.size() <= most_runs)
    bounds.push_back(std::ranges::is_sorted_until(bounds.back(), items.end(), less, key));
  if (bounds.back() != items.end()) {
    std::ranges::stable_sort(items, less, key);
    return;
  }
  const std::size_t runs = bounds.size() - 1;
  for (std::size_t width = 1; width < runs; width *= 2) {
    for (std::size_t i = 0; i + width < runs; i += 2 * width)
      std::ranges::inplace_merge(bounds[i], bounds[i + width],
                                 bounds[std::min(i + 2 * width, runs)], less, key);
  }
}

}  // namespace stepbench
