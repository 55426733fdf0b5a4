#include "stepbench/result/settings.hpp"

#include <fmt/format.h>

namespace stepbench {

std::string to_text(const Value& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

std::string text_of(const Settings& settings, const std::string& name) {
  const auto found = settings.find(name);
  return found == settings.end() ? "" : to_text(found->second);
}

}  // namespace stepbench
