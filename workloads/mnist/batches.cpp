#include "stepbench/workloads/mnist/batches.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>

namespace stepbench::mnist {
namespace {

constexpr std::size_t shuffle_buffer = 1024;

struct Example {
  Example() {
  }  // NOLINT: leaves the pixels unwritten, where `= default` would have them zeroed first

  std::array<float, image_pixels> pixels;
  std::uint8_t label;
};

// Shared, so that the cache and the shuffle move a pointer and not three kilobytes.
using ExamplePointer = std::shared_ptr<const Example>;

void scale(const Record& record, float* out) {
  for (const std::uint8_t value : record.pixels) *out++ = static_cast<float>(value) / 255;
}

ExamplePointer normalise(const Record& record) {
  auto example = std::make_shared<Example>();
  scale(record, example->pixels.data());
  example->label = record.label;
  return example;
}

// Reuses a batch's memory once the step is done with it. A batch is so large that malloc would
// return it to the kernel, and each step would then take a hundred page faults.
class BatchPool : public std::enable_shared_from_this<BatchPool> {
 public:
  std::shared_ptr<Batch> take() {
    std::unique_ptr<Batch> batch;
    if (const std::scoped_lock lock{mutex_}; !spare_.empty()) {
      batch = std::move(spare_.back());
      spare_.pop_back();
    }
    return {batch ? batch.release() : new Batch, [pool = shared_from_this()](Batch* used) {
              const std::scoped_lock lock{pool->mutex_};
              pool->spare_.emplace_back(used);
            }};
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Batch>> spare_;
};

BatchPointer stack(const std::vector<ExamplePointer>& examples, BatchPool& pool) {
  const std::shared_ptr<Batch> batch = pool.take();
  batch->pixels.resize(examples.size() * image_pixels);
  batch->labels.clear();
  float* out = batch->pixels.data();
  // Shuffled examples lie far apart in memory, so each is fetched while an earlier one is copied.
  constexpr std::size_t line = 64 / sizeof(float);
  static_assert(image_pixels % line == 0);
  for (std::size_t i = 0; i < examples.size(); ++i) {
    const Example& example = *examples[i];
    const Example& later = *examples[std::min(i + 1, examples.size() - 1)];
    for (std::size_t at = 0; at < image_pixels; at += line, out += line) {
      __builtin_prefetch(&later.pixels[at]);
      std::memcpy(out, &example.pixels[at], line * sizeof(float));
    }
    batch->labels.push_back(example.label);
  }
  return batch;
}

}  // namespace

data::Pipeline<BatchPointer> training_batches(const Dataset& dataset, const InputOptions& options) {
  const auto read = [files = dataset.train_files, count = dataset.train_count] {
    return [reader = IdxReader{files}, left = count]() mutable {
      return left-- > 0 ? reader.next() : std::nullopt;
    };
  };
  auto examples = data::from_generator("read and decompress", read).map("normalise", normalise);
  if (options.cache) examples = examples.cache(options.cache_bytes);
  // Repeating before shuffling keeps the buffer full across epochs, so that no epoch starts with a
  // stall.
  const auto batches =
      examples.repeat()
          .shuffle(std::min<std::size_t>(shuffle_buffer, dataset.train_count), options.seed)
          .batch(options.batch)
          .map("stack",
               [pool = std::make_shared<BatchPool>()](const std::vector<ExamplePointer>& group) {
                 return stack(group, *pool);
               });
  return options.prefetch ? batches.prefetch() : batches;
}

Batch make_batch(std::span<const Record> records) {
  Batch batch{.pixels = math::Floats(records.size() * image_pixels)};
  for (const Record& record : records) {
    scale(record, &batch.pixels[batch.labels.size() * image_pixels]);
    batch.labels.push_back(record.label);
  }
  return batch;
}

}  // namespace stepbench::mnist
