#include "line_table.hpp"

#include "binding.hpp"

namespace stepbench::python {

#if PY_VERSION_HEX >= 0x030B0000

std::int64_t line_at(std::string_view table, std::int64_t first_line, std::int64_t offset) {
  const auto byte = [&](std::size_t at) {
    return at < table.size() ? static_cast<unsigned char>(table[at]) : 0U;
  };
  std::int64_t line = first_line;
  for (std::size_t at = 0; at < table.size(); ++at) {
    if (byte(at) < 128) continue;  // only an entry's first byte has its top bit set
    const unsigned form = byte(at) >> 3U & 15U;
    if (form == 11 || form == 12) line += form - 10;
    if (form == 13 || form == 14) {
      std::int64_t change = 0;
      for (unsigned group = 0; group < 6; ++group) {
        change |= std::int64_t{byte(at + 1 + group) & 63U} << (6 * group);
        if ((byte(at + 1 + group) & 64U) == 0) break;
      }
      line += change % 2 == 1 ? -(change / 2) : change / 2;
    }
    offset -= 2 * std::int64_t{(byte(at) & 7U) + 1};
    if (offset < 0) break;
  }
  return line;
}

#else

std::int64_t line_at(std::string_view table, std::int64_t first_line, std::int64_t offset) {
  constexpr int no_line = -128;
  std::int64_t line = first_line;
  for (std::size_t at = 0; at + 1 < table.size() && offset >= 0; at += 2) {
    if (const auto change = static_cast<signed char>(table[at + 1]); change != no_line)
      line += change;
    offset -= static_cast<unsigned char>(table[at]);
  }
  return line;
}

#endif

}  // namespace stepbench::python
