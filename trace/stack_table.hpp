#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "stepbench/trace/names.hpp"

namespace stepbench {

using FrameId = std::uint32_t;
using StackId = std::uint32_t;

/// The stack with no frames. Every table has it.
inline constexpr StackId empty_stack = 0;

/// A function, Python or native. One that a table returns points into that table.
struct Frame {
  /// Native code that no symbol covers has its library's name, in brackets.
  std::string_view name{};
  std::string_view file{};  ///< the source file, or a native function's library
  std::int64_t line = 0;    ///< 0: unknown
};

/// Holds each distinct frame and call stack once, so that a sample or an op needs only a StackId.
/// A stack is stored as its innermost frame and its caller's stack, so stacks share their roots.
class StackTable {
 public:
  /// Frame ids count from 0, in order of first use.
  FrameId add_frame(const Frame& frame);
  /// `frames` start with the innermost.
  StackId add_stack(std::span<const FrameId> frames);
  /// Adds all of `other`. Returns the new id of each of its stacks, indexed by the old one.
  std::vector<StackId> add_table(const StackTable& other);

  /// Replaces the name and the file of each frame.
  void rewrite(const std::function<std::string(std::string_view)>& change) {
    text_.rewrite(change);
  }

  std::size_t frame_count() const { return frames_.size(); }
  Frame frame(FrameId id) const;

  /// The frames of `stack`, the innermost first.
  std::vector<FrameId> frames_of(StackId stack) const;

 private:
  using StoredFrame = std::tuple<NameId, NameId, std::int64_t>;
  struct Node {
    FrameId frame = 0;
    StackId caller = empty_stack;
  };

  StackId add_call(StackId caller, FrameId frame);

  Names text_;
  std::vector<StoredFrame> frames_;
  std::map<StoredFrame, FrameId> frame_ids_;
  std::vector<Node> nodes_;  // stack n is nodes_[n - 1]
  std::unordered_map<std::uint64_t, StackId> stack_ids_;
};

}  // namespace stepbench
