#pragma once

// A journal's file: a header, and from `block_bytes` on, the entries as 8-byte words in this
// machine's byte order. An entry is a tag, followed by either text or any number of doubles.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "stepbench/harness/journal/entry.hpp"

namespace stepbench::journal {

inline constexpr std::string_view file_suffix = ".journal";
inline constexpr std::array<char, 24> magic{"stepbench journal 1\n"};
inline constexpr std::size_t block_bytes = std::size_t{128} << 10;  // whole pages on every machine
inline constexpr std::size_t recent_steps = 4096;

struct RecentStep {
  std::int64_t number;  ///< its index plus 1; 0 in an empty place
  double wall_ns;
};

struct Header {
  std::array<char, 24> magic;
  std::uint64_t used_bytes;  ///< by whole entries
  std::int32_t signal;       ///< that was about to end the process, if any
  Entry last_entry;
  std::uint8_t timed_out;
  std::uint8_t saved;  ///< the run has been saved in full, so there is nothing to recover
  std::array<char, 2048> cause;
  /// The latest steps of a loop that is far from its window, by their index modulo the size.
  std::array<RecentStep, recent_steps> recent;
};
static_assert(sizeof(Header) <= block_bytes);

/// As a double, a tag is a NaN that no arithmetic gives.
inline constexpr std::uint64_t tag_mark = 0xfff9;
constexpr std::uint64_t tag_of(Entry entry, std::size_t text_bytes) {
  return tag_mark << 48U | std::uint64_t{static_cast<std::uint8_t>(entry)} << 40U | text_bytes;
}

struct Record {
  Entry entry;
  std::string text{};
  std::vector<double> numbers{};
};

struct Contents {
  int signal = 0;
  bool timed_out = false;
  bool saved = false;
  std::string cause{};
  std::vector<RecentStep> recent{};
  std::vector<Record> records{};
};

/// Reads a journal of up to 4 GiB. Of one that is cut short, it gives the whole entries. Throws
/// InputError for any other file.
Contents read_contents(int descriptor);

}  // namespace stepbench::journal
