#pragma once

#include <cstddef>
#include <vector>

namespace stepbench::formats {

/// A list that grows without being copied, and gives its memory back while it is read. A vector
/// would need twice the room of a large trace's events at the moment that it grows.
template <class T>
class BlockList {
 public:
  void push_back(const T& item) {
    if (blocks_.empty() || blocks_.back().size() == blocks_.back().capacity()) {
      // malloc maps a block of over 32 MiB on its own, so freeing it returns the memory.
      const std::size_t capacity = blocks_.empty()       ? 1 << 8
                                   : blocks_.size() == 1 ? 1 << 14
                                                         : (40 << 20) / sizeof(T);
      blocks_.emplace_back().reserve(capacity);
    }
    blocks_.back().push_back(item);
    ++size_;
  }

  std::size_t size() const { return size_; }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const std::vector<T>& block : blocks_) {
      for (const T& item : block) visit(item);
    }
  }

  template <class Visit>
  void drain(Visit visit) {
    for (std::vector<T>& block : blocks_) {
      for (const T& item : block) visit(item);
      block = std::vector<T>{};
    }
    *this = {};
  }

 private:
  std::vector<std::vector<T>> blocks_;
  std::size_t size_ = 0;
};

}  // namespace stepbench::formats
