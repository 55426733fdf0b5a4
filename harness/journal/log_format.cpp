#include "stepbench/harness/journal/log_format.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <memory>
#include <span>

#include "stepbench/support/errors.hpp"

namespace stepbench::journal {
namespace {

// Returns how many bytes there were.
std::size_t read_at(int descriptor, std::span<std::byte> into, std::size_t offset) {
  std::size_t done = 0;
  for (ssize_t count = 1; count > 0 && done < into.size(); done += std::max<ssize_t>(count, 0))
    count = pread(descriptor, &into[done], into.size() - done, static_cast<off_t>(offset + done));
  return done;
}

std::vector<Record> records_in(std::span<const std::uint64_t> words) {
  std::vector<Record> records;
  for (std::size_t at = 0; at < words.size();) {
    const std::uint64_t word = words[at++];
    if (word >> 48U != tag_mark) {
      const auto number = std::bit_cast<double>(word);
      if (records.empty() || !(std::abs(number) < 0x1p53)) throw InputError("it is damaged");
      records.back().numbers.push_back(number);
      continue;
    }
    const std::size_t text_bytes = word & ((std::uint64_t{1} << 40U) - 1);
    const std::size_t text_words = (text_bytes + 7) / 8;
    if (text_words > words.size() - at) break;
    records.push_back({static_cast<Entry>(word >> 40U & 0xffU),
                       {reinterpret_cast<const char*>(words.data() + at), text_bytes}});
    at += text_words;
  }
  return records;
}

}  // namespace

Contents read_contents(int descriptor) {
  constexpr std::uint64_t most_bytes = std::uint64_t{4} << 30U;
  const auto header = std::make_unique<Header>();
  struct stat file{};
  fstat(descriptor, &file);
  read_at(descriptor, std::as_writable_bytes(std::span{header.get(), 1}), 0);
  if (header->magic == decltype(magic){}) return {};  // its process ended as it made the file
  if (header->magic != magic) throw InputError("it is no journal that this stepbench can read");

  const auto size = static_cast<std::uint64_t>(file.st_size);
  std::vector<std::uint64_t> words(std::min({header->used_bytes, size, most_bytes}) / 8);
  words.resize(read_at(descriptor, std::as_writable_bytes(std::span{words}), block_bytes) / 8);
  Contents contents{
      .signal = header->signal,
      .timed_out = header->timed_out != 0,
      .saved = header->saved != 0,
      .cause = {header->cause.data(), strnlen(header->cause.data(), header->cause.size())},
      .records = records_in(words)};
  std::ranges::copy_if(header->recent, std::back_inserter(contents.recent), [](RecentStep step) {
    return step.number > 0 && step.number < std::int64_t{1} << 53 && step.wall_ns >= 0 &&
           step.wall_ns < 0x1p53;
  });
  return contents;
}

}  // namespace stepbench::journal
