#include "stepbench/tracers/formats/nested_rows.hpp"

#include <algorithm>

namespace stepbench::formats {

std::size_t NestedRows::place(Ns start, Ns end) {
  // Trying every row would be quadratic where thousands of requests overlap.
  constexpr std::size_t first_few = 16;
  for (std::size_t row = 0; row < std::min(first_few, open_ends_.size()); ++row) {
    if (try_row(row, start, end)) return row;
  }
  const bool inside_last =
      last_ >= first_few && start < open_ends_[last_].front() && end <= open_ends_[last_].front();
  if (inside_last && try_row(last_, start, end)) return last_;
  if (!later_.empty() && later_.begin()->first <= start) {
    last_ = later_.begin()->second;
    later_.erase(later_.begin());
  } else {
    last_ = open_ends_.size();
    open_ends_.emplace_back();
  }
  open_ends_[last_] = {end};
  if (last_ >= first_few) later_.emplace(end, last_);
  return last_;
}

bool NestedRows::try_row(std::size_t row, Ns start, Ns end) {
  std::vector<Ns>& open = open_ends_[row];
  while (!open.empty() && open.back() <= start) open.pop_back();
  if (!open.empty() && open.back() < end) return false;
  open.push_back(end);
  return true;
}

}  // namespace stepbench::formats
