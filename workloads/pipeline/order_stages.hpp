#pragma once

// The stages that only arrange elements: shuffle, batch and repeat.

#include <algorithm>
#include <optional>
#include <random>

#include "stepbench/workloads/pipeline/stage.hpp"

namespace stepbench::data {

/// Keeps a buffer, and swaps each new element for a random one of it. The order depends on the seed
/// and the epoch alone, not on how many elements are asked for at a time.
template <class T>
class ShuffleStream final : public Stream<T> {
 public:
  ShuffleStream(const Opener<T>& open, const Context& context, std::size_t size, std::uint64_t seed)
      : upstream_{open, context}, size_{size}, random_{seed * 1'000'003 + context.epoch} {}

  void pull(std::vector<T>& out, std::size_t count) override {
    constexpr std::size_t longest_run = 256;  // so that filling can be cancelled
    while (buffer_.size() < size_ &&
           upstream_.pull(buffer_, std::min(size_ - buffer_.size(), longest_run))) {
    }
    upstream_.pull(incoming_, count);
    const Span span{"shuffle", Category::input};
    for (std::size_t i = 0; i < count; ++i) {
      if (i >= incoming_.size()) upstream_.check();
      if (buffer_.empty()) break;
      const std::size_t pick = random_() % buffer_.size();
      out.push_back(std::move(buffer_[pick]));
      if (i < incoming_.size()) {
        buffer_[pick] = std::move(incoming_[i]);
      } else {
        if (pick + 1 != buffer_.size()) buffer_[pick] = std::move(buffer_.back());
        buffer_.pop_back();
      }
    }
    incoming_.clear();
  }

 private:
  Upstream<T> upstream_;
  std::size_t size_;
  std::mt19937_64 random_;
  std::vector<T> buffer_;
  std::vector<T> incoming_;
};

template <class T>
class BatchStream final : public Stream<std::vector<T>> {
 public:
  BatchStream(const Opener<T>& open, const Context& context, std::size_t size, bool drop_remainder)
      : upstream_{open, context}, size_{size}, drop_remainder_{drop_remainder} {}

  void pull(std::vector<std::vector<T>>& out, std::size_t count) override {
    for (; count > 0; --count) {
      const Span span{"batch", Category::input};
      std::vector<T> batch;
      batch.reserve(size_);
      if (!upstream_.pull(batch, size_)) {
        upstream_.check();
        if (batch.empty() || drop_remainder_) return;
      }
      out.push_back(std::move(batch));
    }
  }

 private:
  Upstream<T> upstream_;
  std::size_t size_;
  bool drop_remainder_;
};

/// Opens the stages before it afresh for each epoch. Ends if an epoch is empty.
template <class T>
class RepeatStream final : public Stream<T> {
 public:
  RepeatStream(Opener<T> open, Context context, std::optional<std::int64_t> epochs)
      : open_{std::move(open)}, context_{std::move(context)}, epochs_left_{epochs} {
    context_.epoch *= epochs.value_or(1);  // keeps epoch numbers unique in nested repeats
  }

  void pull(std::vector<T>& out, std::size_t count) override {
    const std::size_t wanted = out.size() + count;
    while (out.size() < wanted && epochs_left_ != 0) {
      const bool fresh = !epoch_;
      if (fresh) epoch_.emplace(open_, context_);
      const std::size_t before = out.size();
      if (epoch_->pull(out, wanted - before)) return;
      epoch_->check();
      epoch_.reset();
      ++context_.epoch;
      if (epochs_left_) --*epochs_left_;
      if (fresh && out.size() == before) epochs_left_ = 0;
    }
  }

 private:
  Opener<T> open_;
  Context context_;
  std::optional<std::int64_t> epochs_left_;
  std::optional<Upstream<T>> epoch_;
};

}  // namespace stepbench::data
