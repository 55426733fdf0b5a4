#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace stepbench::prediction {

/// One thing to do differently.
struct Edit {
  /// In the order in which the edits of a change are made.
  enum class Action : std::uint8_t {
    remove,
    speed,
    save,
    cache,
    no_straggler,
    no_sync,
    cuda_graph,
    prefetch,
    workers,
    pinned
  };

  Action action = Action::remove;
  std::string what{};
  double amount = 0;  ///< the factor, the time in nanoseconds, or the number of workers

  bool operator==(const Edit&) const = default;
};

/// Edits that are made together.
struct Change {
  std::string text{};
  std::vector<Edit> edits{};
};

inline constexpr std::size_t longest_change = 16'384;  ///< in bytes; a kernel's name can be long
inline constexpr std::size_t most_edits = 32;

/// Reads a change such as "workers=4+speed=encoder:2". A `+` ends an edit only where another
/// follows, since names can hold one. Throws InputError.
Change parse_change(std::string_view text);

}  // namespace stepbench::prediction
