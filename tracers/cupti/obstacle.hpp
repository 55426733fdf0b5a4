#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "stepbench/support/errors.hpp"

namespace stepbench::cuda {

/// What stands in the way of using or tracing a GPU.
struct Obstacle {
  /// The causes that callers tell apart.
  enum class Kind : std::uint8_t { other, no_gpu, cupti_taken };

  std::string cause{};  ///< a clause, without a full stop
  std::string fix{};    ///< whole sentences
  Kind kind = Kind::other;
};

/// Thrown where the driver or CUPTI cannot be used. Nothing is left half set up.
class Unavailable : public Error {
 public:
  explicit Unavailable(Obstacle obstacle)
      : Error{obstacle.cause + ". " + obstacle.fix}, obstacle_{std::move(obstacle)} {}

  const Obstacle& obstacle() const { return obstacle_; }

 private:
  Obstacle obstacle_;
};

}  // namespace stepbench::cuda
