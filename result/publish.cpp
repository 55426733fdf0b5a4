#include "stepbench/result/publish.hpp"

#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "stepbench/support/privacy/hidden.hpp"
#include "stepbench/support/privacy/scrubber.hpp"
#include "stepbench/support/privacy/values.hpp"

namespace stepbench {
namespace {

template <class T>
concept HasFields = requires { list_fields(std::type_identity<T>{}, [](auto...) {}); };

// Visits every text that the field lists reach, so a new field is covered without a change here.
class TextWalk {
 public:
  void walk(std::string_view key, std::string& text) const {
    if (text.empty()) return;
    if (key == "host") {
      text = privacy::hidden(text);
    } else if (key == "error" || key == "failure") {
      text = scrubber_.message(text);
    } else {
      text = is_one_path(key, text) ? scrubber_.path(text) : scrubber_.name(text);
    }
  }

  template <class T>
  void walk(std::string_view key, std::optional<T>& value) const {
    if (value) walk(key, *value);
  }

  template <class T>
  void walk(std::string_view key, std::vector<T>& values) const {
    for (T& value : values) walk(key, value);
  }

  template <class T>
  void walk(std::string_view key, std::map<std::string, T>& values) const {
    if (key == "parameters") return;
    for (auto& [name, value] : std::exchange(values, {})) {
      walk("", value);
      values.emplace(scrubber_.name(name), std::move(value));
    }
  }

  void walk(std::string_view key, Value& value) const {
    if (auto* text = std::get_if<std::string>(&value)) walk(key, *text);
  }

  template <class T>
  void walk(std::string_view /*key*/, T& value) const {
    if constexpr (HasFields<T>)
      for_each_field<T>([&](const char* name, auto field, auto) { walk(name, value.*field); });
  }

 private:
  static bool is_one_path(std::string_view key, std::string_view text) {
    return (key == "path" || key == "file") && (text.starts_with('/') || text.starts_with("../"));
  }

  privacy::Scrubber scrubber_;
};

void hide_parameters(Result& result) {
  make_public(result.parameters);
  for (Result& arm : result.arms) hide_parameters(arm);
}

}  // namespace

void make_public(Settings& parameters) {
  for (auto& [key, value] : parameters) {
    if (key == script_arguments_key) continue;
    const std::string text = to_text(value);
    if (std::string safe = privacy::public_value(key, text); safe != text) value = std::move(safe);
  }
}

void make_public(Result& result) {
  hide_parameters(result);  // first, so that their values are known as secrets in other texts
  TextWalk{}.walk("", result);
}

void make_public(Trace& trace) {
  const privacy::Scrubber scrubber;
  trace.names.rewrite([&](std::string_view name) { return scrubber.name(name); });
  trace.stacks.rewrite([&](std::string_view text) {
    return text.starts_with('/') ? scrubber.path(text) : scrubber.name(text);
  });
  for (Track& track : trace.tracks) track.name = scrubber.name(track.name);
}

}  // namespace stepbench
