#include "stepbench/trace/stack_table.hpp"

namespace stepbench {

FrameId StackTable::add_frame(const Frame& frame) {
  const StoredFrame stored{text_.intern(frame.name), text_.intern(frame.file), frame.line};
  const auto [entry, added] = frame_ids_.try_emplace(stored, frames_.size());
  if (added) frames_.push_back(stored);
  return entry->second;
}

StackId StackTable::add_call(StackId caller, FrameId frame) {
  const auto [entry, added] =
      stack_ids_.try_emplace(std::uint64_t{caller} << 32U | frame, nodes_.size() + 1);
  if (added) nodes_.push_back({frame, caller});
  return entry->second;
}

StackId StackTable::add_stack(std::span<const FrameId> frames) {
  StackId stack = empty_stack;
  for (std::size_t i = frames.size(); i > 0; --i) stack = add_call(stack, frames[i - 1]);
  return stack;
}

std::vector<StackId> StackTable::add_table(const StackTable& other) {
  std::vector<FrameId> frames(other.frame_count());
  for (FrameId id = 0; id < frames.size(); ++id) frames[id] = add_frame(other.frame(id));
  std::vector<StackId> stacks{empty_stack};
  for (const Node& node : other.nodes_) {  // a caller's stack always comes before its callees'
    stacks.push_back(add_call(stacks[node.caller], frames[node.frame]));
  }
  return stacks;
}

Frame StackTable::frame(FrameId id) const {
  const auto& [name, file, line] = frames_[id];
  return {text_[name], text_[file], line};
}

std::vector<FrameId> StackTable::frames_of(StackId stack) const {
  std::vector<FrameId> frames;
  for (; stack != empty_stack; stack = nodes_[stack - 1].caller) {
    frames.push_back(nodes_[stack - 1].frame);
  }
  return frames;
}

}  // namespace stepbench
