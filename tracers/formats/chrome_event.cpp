#include "stepbench/tracers/formats/chrome_event.hpp"

#include <cstring>

namespace stepbench::formats {
namespace {

// Every key of a trace passes through here. With the length known at compile time this is one or
// two integer comparisons, where string_view's == calls memcmp.
template <std::size_t Size>
[[gnu::always_inline]] inline bool is_key(std::string_view key, const char (&name)[Size]) {
  return key.size() == Size - 1 && std::memcmp(key.data(), name, Size - 1) == 0;
}

JsonText* member_for(ChromeEvent& event, std::string_view key) {
  if (is_key(key, "ph")) return &event.ph;
  if (is_key(key, "ts")) return &event.ts;
  if (is_key(key, "id")) return &event.id;
  if (is_key(key, "pid")) return &event.pid;
  if (is_key(key, "tid")) return &event.tid;
  if (is_key(key, "cat")) return &event.cat;
  if (is_key(key, "dur")) return &event.dur;
  return is_key(key, "name") ? &event.name : nullptr;
}

JsonText* argument_for(ChromeEvent& event, std::string_view key) {
  const auto if_named = [&](const auto& name, JsonText& text) {
    return is_key(key, name) ? &text : nullptr;
  };
  switch (key.empty() ? '\0' : key[0]) {
    case 'b':
      return if_named("bytes", event.bytes);
    case 'C':
      return if_named("Call stack", event.detail.call_stack);
    case 'c':
      return is_key(key, "correlation") || is_key(key, "correlation_id") ||
                     is_key(key, "correlation id") || is_key(key, "connection_id")
                 ? &event.correlation
                 : nullptr;
    case 'h':
      return if_named("hlo_op", event.hlo_op);
    case 'k':
      return if_named("kernel_details", event.kernel_details);
    case 'l':
      return if_named("long_name", event.long_name);
    case 'm':
      return is_key(key, "memcpy_details") ? &event.memcpy_details
                                           : if_named("memset_details", event.memset_details);
    case 'n':
      return if_named("name", event.label);
    case 'r':
      return if_named("rank", event.rank);
    case 'S':
      return if_named("Sequence number", event.sequence_number);
    case 's':
      return if_named("step_num", event.step_num);
    case 't':
      return if_named("tf_function_call", event.tf_function_call);
    default:
      return nullptr;
  }
}

// Kineto's and ONNX Runtime's arguments whose values are arrays.
std::string_view* array_for(ChromeEvent& event, std::string_view key) {
  if (is_key(key, "Input Dims") || is_key(key, "input_type_shape")) return &event.detail.shapes;
  if (is_key(key, "Input Strides")) return &event.detail.strides;
  if (is_key(key, "Concrete Inputs")) return &event.detail.values;
  if (is_key(key, "output_type_shape")) return &event.detail.outputs;
  return is_key(key, "Input type") ? &event.detail.types : nullptr;
}

}  // namespace

bool parse_arguments(JsonCursor& cursor, const char* text, ChromeEvent& event) {
  JsonText ignored;
  const std::size_t start = cursor.position();
  const bool sound = cursor.object([&](std::string_view name) {
    if (cursor.peek() == '[') {
      const std::size_t first = cursor.position();
      if (!cursor.skip_value()) return false;
      if (auto* array = array_for(event, name)) *array = {text + first, cursor.position() - first};
      return true;
    }
    JsonText* wanted = argument_for(event, name);
    return cursor.value(wanted != nullptr ? *wanted : ignored);
  });
  event.args = {text + start, cursor.position() - start};
  return sound;
}

bool parse_event(JsonCursor& cursor, const char* text, ChromeEvent& event) {
  JsonText ignored;
  return cursor.object([&](std::string_view key) {
    if (JsonText* member = member_for(event, key)) {
      // A second `ph` means that two events have run together.
      if (member == &event.ph && member->present()) return false;
      if (!cursor.value(*member, JsonCursor::Place::event)) return false;
      // Quotes in any member but the name are a neighbour's, whose own quote is missing.
      return !member->verbatim || member == &event.name ||
             member->raw.find('"') == std::string_view::npos;
    }
    if (!is_key(key, "args") || cursor.peek() != '{') {
      return cursor.value(ignored, JsonCursor::Place::event);
    }
    return parse_arguments(cursor, text, event);
  });
}

JsonText argument(const ChromeEvent& event, std::string_view name) {
  JsonText found;
  if (event.args.empty()) return found;
  JsonCursor cursor{event.args};
  cursor.object([&](std::string_view key) {
    return key == name ? cursor.value(found) : cursor.skip_value();
  });
  return found;
}

}  // namespace stepbench::formats
