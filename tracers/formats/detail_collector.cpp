#include "stepbench/tracers/formats/detail_collector.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/trace/user_code.hpp"
#include "stepbench/tracers/formats/op_sizes.hpp"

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

}  // namespace

DetailId DetailCollector::add(const RawDetail& raw) {
  // Other ops' values, such as a learning rate, may differ in each call and do not change the work.
  const bool values_count = raw.name.find("conv") != std::string_view::npos;
  key_.clear();
  for (const std::string_view part :
       {raw.name, raw.shapes, raw.types, raw.call_stack.raw, raw.scope, raw.strides, raw.outputs,
        values_count ? raw.values : ""})
    key_.append(part).append(1, '\0');
  if (raw.work) key_ += fmt::format("{} {}", raw.work->flops, raw.work->bytes);
  if (const auto known = ids_.find(key_); known != ids_.end()) return known->second;
  if (trace_.details.size() == max_op_details) {
    ++trace_.quality["dropped_op_details"];
    return no_detail;
  }
  OpDetail& detail = trace_.details.emplace_back(
      OpDetail{add_text(raw.shapes), add_text(raw.types), add_stack(raw.call_stack)});
  if (!raw.scope.empty()) detail.scope = add_text(raw.scope);
  detail.work = raw.work           ? raw.work
                : raw.args.empty() ? tensorflow_work(raw.name, raw.shapes)
                                   : inferred_work(raw.name, raw.args);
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
