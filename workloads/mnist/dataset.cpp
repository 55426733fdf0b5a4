#include "stepbench/workloads/mnist/dataset.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <zlib.h>

#include <algorithm>
#include <cstdlib>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/workloads/mnist/idx_folder.hpp"
#include "stepbench/workloads/mnist/synthetic_digits.hpp"

namespace stepbench::mnist {
namespace {

Descriptor nameless_file() {
  std::error_code ignored;
  std::string name = std::filesystem::temp_directory_path(ignored) / "stepbench-XXXXXX";
  Descriptor file{mkostemp(name.data(), O_CLOEXEC)};
  if (!file) return Descriptor{memfd_create("stepbench", MFD_CLOEXEC)};  // no writable folder
  ::unlink(name.c_str());
  return file;
}

std::filesystem::path store_idx(Dataset& dataset, std::initializer_list<std::int64_t> sizes,
                                const std::vector<std::uint8_t>& values) {
  std::vector<std::uint8_t> header{0, 0, 8, static_cast<std::uint8_t>(sizes.size())};
  for (const std::int64_t size : sizes) {
    for (const int shift : {24, 16, 8, 0})
      header.push_back(static_cast<std::uint8_t>(size >> shift));
  }
  const Descriptor& file = dataset.temporary_files.emplace_back(nameless_file());
  gzFile stream =
      gzdopen(dup(file.get()), "wbR");  // run-length matches: quick, and enough for digits
  gzfwrite(header.data(), 1, header.size(), stream);
  gzfwrite(values.data(), 1, values.size(), stream);
  if (gzclose(stream) != Z_OK) throw Error("cannot store the synthetic digits: " + errno_message());
  return fmt::format("/proc/self/fd/{}", file.get());
}

std::string counts(const Dataset& dataset) {
  return fmt::format("{} to train on, {} to validate", format_count(dataset.train_count),
                     format_count(std::ssize(dataset.validation)));
}

}  // namespace

Dataset open_dataset(const std::filesystem::path& folder) {
  const IdxFolder files = find_idx_files(folder);
  IdxReader train{files.train};
  Dataset dataset{.train_files = files.train,
                  .train_count = files.test ? train.count() : train.count() * 4 / 5};
  std::vector<std::uint8_t> labels;
  for (std::int64_t i = 0; const std::optional<Record> record = train.next(); ++i) {
    labels.push_back(record->label);
    if (i >= dataset.train_count) dataset.validation.push_back(*record);
  }
  if (files.test) {
    IdxReader test{*files.test};
    while (const std::optional<Record> record = test.next()) dataset.validation.push_back(*record);
  }
  if (dataset.train_count == 0 || dataset.validation.empty()) {
    throw InputError(
        fmt::format("{} holds too few examples: {}", folder.string(), counts(dataset)));
  }
  const auto below = files.train.images.parent_path().lexically_relative(folder);
  dataset.description =
      fmt::format("IDX files{}: {}", below == "." ? "" : " in " + below.string(), counts(dataset));
  if (labels.size() > 2 * digit_classes && std::ranges::is_sorted(labels))
    dataset.description += "; they are sorted by label, which spoils val_accuracy";
  return dataset;
}

Dataset synthetic_dataset() {
  constexpr std::int64_t total = 5000;
  Dataset dataset{.train_count = total * 4 / 5};
  std::mt19937_64 random{1};
  std::vector<std::uint8_t> pixels;
  std::vector<std::uint8_t> labels;
  pixels.reserve(dataset.train_count * image_pixels);
  for (std::int64_t i = 0; i < total; ++i) {
    const Record record = draw_digit(static_cast<std::uint8_t>(random() % digit_classes), random);
    if (i >= dataset.train_count) {
      dataset.validation.push_back(record);
      continue;
    }
    pixels.insert(pixels.end(), record.pixels.begin(), record.pixels.end());
    labels.push_back(record.label);
  }
  dataset.train_files = {store_idx(dataset, {dataset.train_count, image_side, image_side}, pixels),
                         store_idx(dataset, {dataset.train_count}, labels)};
  dataset.description = "synthetic digits: " + counts(dataset);
  return dataset;
}

}  // namespace stepbench::mnist
