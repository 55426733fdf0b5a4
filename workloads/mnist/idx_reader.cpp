#include "stepbench/workloads/mnist/idx_reader.hpp"

#include <fmt/format.h>

#include <vector>

#include "stepbench/support/errors.hpp"

namespace stepbench::mnist {
namespace {

[[noreturn]] void fail(const std::filesystem::path& path, const std::string& why) {
  throw InputError(fmt::format("{}: {}", path.string(), why));
}

// The header is 0, 0, a type (8: unsigned bytes), the number of dimensions, and their sizes.
std::vector<std::int64_t> read_sizes(InputFile& file, const std::filesystem::path& path,
                                     unsigned dimensions) {
  const auto word = [&] {
    std::array<std::uint8_t, 4> bytes{};
    if (file.read(bytes.data(), bytes.size()) != bytes.size())
      fail(path, "it is cut short in its header");
    return std::int64_t{bytes[0]} << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
  };
  if (const std::int64_t magic = word(); magic != 0x800 + dimensions) {
    fail(path, fmt::format("not an IDX file of {}: it starts with {:08x}, not {:08x}",
                           dimensions == 1 ? "labels" : "images", magic, 0x800 + dimensions));
  }
  std::vector<std::int64_t> sizes(dimensions);
  for (std::int64_t& size : sizes) size = word();
  return sizes;
}

}  // namespace

IdxReader::IdxReader(IdxPair files)
    : files_{std::move(files)}, images_{files_.images}, labels_{files_.labels} {
  const auto sizes = read_sizes(images_, files_.images, 3);
  if (sizes[1] != image_side || sizes[2] != image_side) {
    fail(files_.images,
         fmt::format("its images are {}×{}, and the model takes 28×28", sizes[1], sizes[2]));
  }
  count_ = sizes[0];
  if (const std::int64_t labels = read_sizes(labels_, files_.labels, 1)[0]; labels != count_) {
    fail(files_.images, fmt::format("its {} images do not match the {} labels of {}", count_,
                                    labels, files_.labels.string()));
  }
}

std::optional<Record> IdxReader::next() {
  const auto take = [&](InputFile& file, const std::filesystem::path& path, void* into,
                        std::size_t size) {
    const std::size_t got = file.read(into, size);
    if (done_ == count_ && got != 0) {
      fail(path, fmt::format("it goes on after the {} records that its header gives", count_));
    }
    if (done_ < count_ ? got != size : file.cut_short()) {
      fail(path, fmt::format("it is cut short (truncated) after {} of {} records", done_, count_));
    }
  };
  Record record;
  take(images_, files_.images, record.pixels.data(), record.pixels.size());
  take(labels_, files_.labels, &record.label, 1);
  if (done_ == count_) return std::nullopt;
  if (record.label >= digit_classes) {
    fail(files_.labels,
         fmt::format("record {} has label {}, and the model takes 0 to 9", done_, record.label));
  }
  ++done_;
  return record;
}

}  // namespace stepbench::mnist
