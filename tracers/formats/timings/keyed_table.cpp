#include "stepbench/tracers/formats/timings/keyed_table.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/timings/headings.hpp"

namespace stepbench::timings {

void KeyedTable::add(std::string key, std::string value) {
  const auto [id, added] = ids_.try_emplace(key, keys_.size());
  if (added) {
    keys_.push_back(std::move(key));
    counts_.push_back(0);
  }
  ++counts_[id->second];
  rows_.back().values.emplace_back(id->second, std::move(value));
}

Table KeyedTable::take(std::string_view named) && {
  std::vector<std::tuple<bool, bool, std::size_t>> merits;
  merits.reserve(keys_.size());
  for (std::size_t id = 0; id < keys_.size(); ++id) {
    const bool matters = names_a_time(keys_[id]) || names_an_outcome(keys_[id]);
    merits.emplace_back(lower_case(keys_[id]) == lower_case(named), matters && counts_[id] > 1,
                        counts_[id]);
  }
  std::vector<std::size_t> kept(keys_.size());
  std::iota(kept.begin(), kept.end(), 0);
  std::ranges::stable_sort(kept, std::greater{}, [&](std::size_t id) { return merits[id]; });
  kept.resize(std::min(kept.size(), most_keys));
  std::ranges::sort(kept);

  Table table{.keyed = true};
  std::vector<std::size_t> columns(keys_.size(), most_keys);
  for (const std::size_t id : kept) {
    columns[id] = table.headings.size();
    table.headings.push_back(std::move(keys_[id]));
  }
  for (Line& line : rows_) {
    Row row{line.line, {}};
    for (auto& [id, value] : std::exchange(line.values, {})) {
      if (columns[id] == most_keys) continue;
      row.cells.resize(std::max(row.cells.size(), columns[id] + 1));
      row.cells[columns[id]] = std::move(value);
    }
    if (!row.cells.empty()) table.rows.push_back(std::move(row));
  }
  return table;
}

}  // namespace stepbench::timings
