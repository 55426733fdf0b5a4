#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace stepbench {

/// Keeps evenly spaced items from a series of any length. When it is full, it drops every second
/// item and doubles the spacing.
template <class T>
class Thinned {
 public:
  /// `capacity` is even.
  explicit Thinned(std::size_t capacity) : capacity_{capacity} {}

  void add(T item) {
    if (offered_++ % stride_ != 0) return;
    if (items_.size() == capacity_) {
      for (std::size_t i = 1; i < capacity_ / 2; ++i) items_[i] = std::move(items_[2 * i]);
      items_.resize(capacity_ / 2);
      stride_ *= 2;
    }
    items_.push_back(std::move(item));
  }

  /// Whether the next item will be kept.
  bool wants_next() const { return offered_ % stride_ == 0; }

  /// How many of the series each item stands for.
  std::int64_t stride() const { return stride_; }
  std::vector<T>& items() { return items_; }

 private:
  std::size_t capacity_;
  std::vector<T> items_;
  std::int64_t offered_ = 0;
  std::int64_t stride_ = 1;
};

}  // namespace stepbench
