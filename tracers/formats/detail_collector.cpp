#include "stepbench/tracers/formats/detail_collector.hpp"

#include <algorithm>

namespace stepbench::formats {
namespace {

// So that one shape has one text, however the file is indented.
std::string without_layout(std::string_view json) {
  std::string text;
  bool quoted = false;
  for (const char letter : json) {
    if (letter == '"') quoted = !quoted;
    if (quoted || static_cast<unsigned char>(letter) > ' ') text += letter;
  }
  return text;
}

// "train.py(12): step". A built-in function has only a name.
Frame kineto_frame(std::string_view text) {
  const std::size_t close = text.find("): ");
  const std::size_t open = text.rfind('(', close);
  if (close == text.npos || open == text.npos) return {text};
  const auto line = scaled_integer(text.substr(open + 1, close - open - 1));
  return line ? Frame{text.substr(close + 3), text.substr(0, open), *line} : Frame{text};
}

}  // namespace

DetailId DetailCollector::add(const RawDetail& raw) {
  key_.assign(raw.shapes).append(1, '\0').append(raw.types).append(1, '\0');
  key_.append(raw.call_stack.raw);
  if (const auto known = ids_.find(key_); known != ids_.end()) return known->second;
  if (trace_.details.size() == max_op_details) {
    ++trace_.quality["dropped_op_details"];
    return no_detail;
  }
  trace_.details.push_back({add_text(raw.shapes), add_text(raw.types), add_stack(raw.call_stack)});
  return ids_[key_] = static_cast<DetailId>(trace_.details.size());
}

NameId DetailCollector::add_text(std::string_view text) {
  DamageSet ignored;
  return trace_.names.intern(sound_name(without_layout(text), ignored));
}

StackId DetailCollector::add_stack(const JsonText& call_stack) {
  if (call_stack.raw.empty()) return empty_stack;
  DamageSet ignored;
  const std::string text = sound_name(unescape(call_stack), ignored);
  std::vector<FrameId> frames;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(';', start), text.size());
    const std::string_view frame = std::string_view{text}.substr(start, end - start);
    if (!frame.empty()) frames.push_back(trace_.stacks.add_frame(kineto_frame(frame)));
    start = end + 1;
  }
  return trace_.stacks.add_stack(frames);
}

}  // namespace stepbench::formats
