#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "stepbench/support/clock.hpp"

namespace stepbench::collect {

/// Which code each process had mapped where, at any time.
class AddressSpaces {
 public:
  struct Mapping {
    Ns since_ns = 0;
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    std::uint64_t offset = 0;
    std::string path{};  ///< does not start with a single "/" where the code is in no file
  };

  void map(std::int32_t process, Mapping mapping);
  /// Takes in the executable mappings in the text of /proc/PID/maps.
  void map_all(std::int32_t process, const std::string& maps);
  void fork(std::int32_t parent, std::int32_t child, Ns time);
  void exec(std::int32_t process, Ns time);

  /// Null where nothing was mapped. Valid until the next change.
  const Mapping* find(std::int32_t process, std::uint64_t address, Ns time) const;

 private:
  struct Space {
    std::vector<Mapping> mappings;
    std::vector<Ns> execs_ns;
    std::int32_t parent = 0;
    Ns forked_ns = 0;
  };

  std::map<std::int32_t, Space> spaces_;
};

}  // namespace stepbench::collect
