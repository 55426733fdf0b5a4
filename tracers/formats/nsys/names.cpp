#include "stepbench/tracers/formats/nsys/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "stepbench/tracers/formats/lane_table.hpp"

namespace stepbench::formats::nsys {
namespace {

// ENUM_CUDA_MEMCPY_OPER and ENUM_CUDA_MEM_KIND, which old exports lack.
constexpr std::array directions{"Unknown", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA", "AtoD",
                                "DtoA",    "DtoD", "HtoH", "PtoP", "HtoD", "DtoH", "DtoD"};
constexpr std::array memories{"Pageable", "Pinned",        "Device",        "Array",
                              "Managed",  "Device Static", "Managed Static"};

const char* word_for(std::span<const char* const> words, std::int64_t number) {
  return number >= 0 && number < std::ssize(words) ? words[number] : "Unknown";
}

}  // namespace

std::string_view without_version(std::string_view call) {
  for (;;) {
    const std::size_t last = call.rfind('_');
    if (last == std::string_view::npos || last == 0) return call;
    const std::string_view suffix = call.substr(last + 1);
    const bool version = suffix.size() > 1 && suffix[0] == 'v' &&
                         suffix.find_first_not_of("0123456789", 1) == std::string_view::npos;
    if (!version && suffix != "ptsz" && suffix != "ptds") return call;
    call = call.substr(0, last);
  }
}

std::string copy_name(std::int64_t direction, std::int64_t from, std::int64_t to) {
  constexpr std::int64_t first_unified = 11;
  if (direction >= first_unified && direction < std::ssize(directions))
    return fmt::format("Memcpy {} (Unified Memory)", directions[direction]);
  return fmt::format("Memcpy {} ({} -> {})", word_for(directions, direction),
                     word_for(memories, from), word_for(memories, to));
}

std::string memset_name(std::int64_t memory) {
  return fmt::format("Memset ({})", word_for(memories, memory));
}

RangeText split_range_text(std::string_view text) {
  RangeText parts{text};
  if (text.find(" = ") == std::string_view::npos) return parts;
  const auto value_of = [&](std::string_view key) -> std::optional<std::string_view> {
    const std::size_t at = text.find(key);
    if (at == std::string_view::npos) return std::nullopt;
    parts.name = parts.name.substr(0, at);
    return text.substr(at + key.size());
  };
  if (const auto number = value_of(", seq = ")) parts.sequence_number = number_in(*number);
  if (const auto sizes = value_of(", sizes = "))
    parts.shapes = sizes->substr(0, sizes->find(", input_op_ids = "));
  value_of(", op_id = ");
  value_of(", input_op_ids = ");
  return parts;
}

}  // namespace stepbench::formats::nsys
