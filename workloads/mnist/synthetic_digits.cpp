#include "stepbench/workloads/mnist/synthetic_digits.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

namespace stepbench::mnist {
namespace {

// Each digit is one stroke through points of a 5×5 grid, as column and row.
constexpr std::array<std::string_view, digit_classes> strokes{
    "20 01 03 24 43 41 20",    "11 20 24",    "01 10 30 41 04 44",
    "00 30 41 22 43 34 04",    "34 30 03 43", "40 10 02 32 43 34 04",
    "30 11 03 14 34 43 22 03", "00 40 14",    "22 01 20 41 22 03 24 43 22",
    "41 22 01 20 41 33 14"};

struct Point {
  float x;
  float y;
};

void draw_line(Record& record, Point from, Point to, float radius) {
  const auto pixel = [](float at) {
    return std::clamp(static_cast<int>(at), 0, int{image_side} - 1);
  };
  const Point along{to.x - from.x, to.y - from.y};
  const float length_squared = std::max(along.x * along.x + along.y * along.y, 1e-6F);
  const float reach = radius + 1;
  for (int y = pixel(std::min(from.y, to.y) - radius); y <= pixel(std::max(from.y, to.y) + reach);
       ++y) {
    for (int x = pixel(std::min(from.x, to.x) - radius); x <= pixel(std::max(from.x, to.x) + reach);
         ++x) {
      const Point offset{static_cast<float>(x) - from.x, static_cast<float>(y) - from.y};
      const float t =
          std::clamp((offset.x * along.x + offset.y * along.y) / length_squared, 0.0F, 1.0F);
      const Point away{offset.x - t * along.x, offset.y - t * along.y};
      const float distance_squared = away.x * away.x + away.y * away.y;
      const float ink = std::clamp((radius * radius - distance_squared) / radius, 0.0F, 1.0F);
      std::uint8_t& value = record.pixels[y * image_side + x];
      value = std::max(value, static_cast<std::uint8_t>(ink * 255));
    }
  }
}

}  // namespace

Record draw_digit(std::uint8_t label, std::mt19937_64& random) {
  const auto within = [&](float low, float high) {
    return low + (high - low) * static_cast<float>(random() >> 40) * 0x1p-24F;
  };
  const Point centre{within(11.5F, 15.5F), within(12, 15)};
  const Point scale{within(1.8F, 3.4F), within(3.6F, 4.8F)};
  const float slant = within(-0.35F, 0.35F);
  const float radius = within(1.3F, 2.1F);

  Record record{.pixels = {}, .label = label};
  const std::string_view stroke = strokes.at(label);
  Point last{};
  for (std::size_t i = 0; i < stroke.size(); i += 3) {
    const float y = (static_cast<float>(stroke[i + 1] - '2') + within(-0.35F, 0.35F)) * scale.y;
    const float x = (static_cast<float>(stroke[i] - '2') + within(-0.5F, 0.5F)) * scale.x;
    const Point next{centre.x + x - slant * y, centre.y + y};
    if (i > 0) draw_line(record, last, next, radius);
    last = next;
  }
  return record;
}

}  // namespace stepbench::mnist
