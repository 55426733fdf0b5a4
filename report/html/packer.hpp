#pragma once

#include <cstdint>
#include <string>

namespace stepbench::html {

/// Packs integers for page/timeline/unpack.js: zigzag varints, deflated, in base64. An event takes
/// about a tenth of the room that it would in JSON.
class Packer {
 public:
  void add(std::int64_t value);
  std::string text() const;

 private:
  std::string bytes_;
};

}  // namespace stepbench::html
