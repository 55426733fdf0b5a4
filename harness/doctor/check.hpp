#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace stepbench {

enum class Health : std::uint8_t {
  ok,
  absent,   ///< not there, and not needed on this machine
  limited,  ///< measuring works, but sees less or costs more
  problem,  ///< something that this machine should be able to do will fail
};

std::string_view name_of(Health health);

/// One answer of `bench doctor`.
struct Check {
  std::string name{};
  Health health = Health::ok;
  std::string summary{};
  std::string fix{};  ///< never empty for what is limited or a problem
  std::vector<std::string> details{};
};

}  // namespace stepbench
