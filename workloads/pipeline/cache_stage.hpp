#pragma once

#include <algorithm>
#include <optional>
#include <ranges>

#include "stepbench/workloads/pipeline/stage.hpp"

namespace stepbench::data {

/// The bytes that a value takes, including what its containers and shared pointers hold. For a type
/// that holds memory in other ways, give `cache` a function of your own.
template <class T>
std::size_t bytes_of(const T& value) {
  std::size_t bytes = sizeof(T);
  if constexpr (requires { value.use_count(), *value; }) {
    if (value) bytes += bytes_of(*value);
  } else if constexpr (requires { value.capacity(), value.begin(); }) {
    using Element = std::ranges::range_value_t<T>;
    if constexpr (std::is_trivially_copyable_v<Element>) {
      bytes += value.capacity() * sizeof(Element);
    } else {
      for (const Element& element : value) bytes += bytes_of(element);
    }
  } else if constexpr (requires { value.first, value.second; }) {
    bytes = bytes_of(value.first) + bytes_of(value.second);
  }
  return bytes;
}

/// What a cache holds, shared by every pass over its pipeline.
template <class T>
struct CacheStore {
  std::size_t cap_bytes;
  std::function<std::size_t(const T&)> size_of;
  std::mutex mutex{};
  std::shared_ptr<const std::vector<T>> elements{};  ///< set once a whole pass has fitted
  std::size_t bytes = 0;
  bool overflowed = false;
};

/// Serves from the store once it is complete. Until then it passes elements on and keeps copies; a
/// pass that stops early, fails or exceeds the cap leaves nothing behind.
template <class T>
class CacheStream final : public Stream<T> {
 public:
  CacheStream(const Opener<T>& open, const Context& context, std::shared_ptr<CacheStore<T>> store)
      : store_{std::move(store)} {
    {
      const std::scoped_lock lock{store_->mutex};
      cached_ = store_->elements;
      keeping_ = !store_->overflowed;
    }
    if (!cached_) upstream_.emplace(open, context);
  }

  void pull(std::vector<T>& out, std::size_t count) override {
    const Span span{"cache", Category::input};
    if (cached_) {
      for (count = std::min(count, cached_->size() - next_); count > 0; --count) {
        out.push_back((*cached_)[next_++]);
      }
      return;
    }
    const std::size_t first = out.size();
    const bool more = upstream_->pull(out, count);
    upstream_->check();
    for (std::size_t i = first; keeping_ && i < out.size(); ++i) keep(out[i]);
    if (more || !keeping_) return;
    const std::scoped_lock lock{store_->mutex};
    store_->elements = std::make_shared<const std::vector<T>>(std::move(kept_));
    store_->bytes = kept_bytes_;
  }

 private:
  void keep(const T& element) {
    kept_bytes_ += store_->size_of(element);
    if (kept_bytes_ <= store_->cap_bytes) return kept_.push_back(element);
    keeping_ = false;
    kept_ = std::vector<T>{};
    const std::scoped_lock lock{store_->mutex};
    store_->overflowed = true;
  }

  std::shared_ptr<CacheStore<T>> store_;
  std::shared_ptr<const std::vector<T>> cached_;
  std::size_t next_ = 0;
  std::optional<Upstream<T>> upstream_;
  bool keeping_ = true;
  std::vector<T> kept_;
  std::size_t kept_bytes_ = 0;
};

}  // namespace stepbench::data
