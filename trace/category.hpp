#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace stepbench {

/// The ledger row that an event's time goes to. docs/ledger.md gives each one's meaning.
enum class Category : std::uint8_t {
  input,
  host_ops,
  device_ops,
  transfer,
  collective,
  launch,
  compile,
  python,
  framework,
  other_code,
  wait,
  preempted,
  unattributed,
  /// No row: a range that only groups others, such as "forward", and claims no time itself.
  group,
};

inline constexpr std::size_t row_count = static_cast<std::size_t>(Category::group);

/// Every category but `group`, in the ledger's order.
inline constexpr std::array<Category, row_count> ledger_rows = [] {
  std::array<Category, row_count> rows{};
  for (std::size_t i = 0; i < row_count; ++i) rows[i] = static_cast<Category>(i);
  return rows;
}();

std::string_view name_of(Category category);
std::optional<Category> category_named(std::string_view name);

/// A value for each ledger row.
template <class T>
struct PerRow {
  std::array<T, row_count> values{};

  T& operator[](Category row) { return values[static_cast<std::size_t>(row)]; }
  const T& operator[](Category row) const { return values[static_cast<std::size_t>(row)]; }
  bool operator==(const PerRow&) const = default;
};

}  // namespace stepbench
