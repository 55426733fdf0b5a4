#include "stepbench/tracers/cupti/buffer_pool.hpp"

#include <algorithm>
#include <utility>

namespace stepbench::cuda {
namespace {

constexpr std::size_t word_bytes = sizeof(std::uint64_t);
constexpr std::size_t largest_buffer_bytes = 1 << 20;
constexpr std::size_t spare_bytes = 256 << 10;
// Each thread that calls CUDA holds a buffer of its own, so a small cap needs small buffers.
constexpr std::size_t fewest_buffers = 16;
constexpr std::size_t first_spares = 2;

BufferPool::Buffer make_buffer(std::size_t bytes, bool kept) {
  return {.words = std::vector<std::uint64_t>(bytes / word_bytes), .kept = kept};
}

}  // namespace

void BufferPool::open(std::size_t cap_bytes) {
  const std::size_t bytes =
      std::clamp<std::size_t>(cap_bytes / fewest_buffers, 1024, largest_buffer_bytes);
  const std::lock_guard lock{mutex_};
  harvest_ = {};
  while (fresh_.size() < cap_bytes / bytes) fresh_.push_back(make_buffer(bytes, true));
  while (spare_.size() < first_spares) spare_.push_back(make_buffer(spare_bytes, false));
}

std::span<std::uint8_t> BufferPool::lend() {
  const std::lock_guard lock{mutex_};
  if (fresh_.empty() && !harvest_.exhausted_at) harvest_.exhausted_at = now_ns();
  if (fresh_.empty() && spare_.empty()) spare_.push_back(make_buffer(spare_bytes, false));
  std::list<Buffer>& source = fresh_.empty() ? spare_ : fresh_;
  lent_.splice(lent_.begin(), source, source.begin());
  return {lent_.front().data(), lent_.front().words.size() * word_bytes};
}

std::list<BufferPool::Buffer>::iterator BufferPool::find_lent(const std::uint8_t* memory) {
  return std::ranges::find(lent_, memory, &Buffer::data);
}

bool BufferPool::keeps(const std::uint8_t* memory) {
  const std::lock_guard lock{mutex_};
  const auto buffer = find_lent(memory);
  return buffer != lent_.end() && buffer->kept;
}

void BufferPool::take_back(const std::uint8_t* memory, std::size_t used_bytes,
                           std::int64_t records) {
  const std::lock_guard lock{mutex_};
  const auto buffer = find_lent(memory);
  if (buffer == lent_.end()) {
    // Any other buffer belongs to a profiler that used CUPTI before us, and is not ours to free.
    abandoned_.remove_if([&](Buffer& late) { return late.data() == memory; });
    return;
  }
  buffer->used_bytes = std::min(used_bytes, buffer->words.size() * word_bytes);
  if (!buffer->kept) {
    harvest_.discarded_records += records;
    std::ranges::fill(buffer->words, 0);
  }
  std::list<Buffer>& home = buffer->kept ? harvest_.filled : spare_;
  home.splice(home.end(), lent_, buffer);
  returned_.notify_all();
}

BufferPool::Harvest BufferPool::close(std::chrono::nanoseconds patience) {
  std::unique_lock lock{mutex_};
  returned_.wait_for(lock, patience, [&] { return lent_.empty(); });
  harvest_.unreturned_buffers = std::ssize(lent_);
  abandoned_.splice(abandoned_.end(), lent_);
  fresh_.clear();
  spare_.clear();
  return std::exchange(harvest_, {});
}

}  // namespace stepbench::cuda
