#pragma once

#include <random>

#include "stepbench/workloads/mnist/idx_reader.hpp"

namespace stepbench::mnist {

/// Draws a digit as pen strokes, with random size, slant, position, thickness and wobble.
Record draw_digit(std::uint8_t label, std::mt19937_64& random);

}  // namespace stepbench::mnist
