#include "stepbench/harness/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/privacy/values.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

std::string range_of(const Parameter& parameter) {
  const Parameter unbounded;
  const std::string least =
      parameter.least == unbounded.least ? "" : fmt::format("{}", parameter.least);
  const std::string most =
      parameter.most == unbounded.most ? "" : fmt::format("{}", parameter.most);
  return least.empty() && most.empty() ? "" : fmt::format(" {}..{}", least, most);
}

Value parse(const Parameter& parameter, const std::string& text) {
  const auto in_range = [&](auto number) {
    const auto value = static_cast<double>(number);
    if (value >= parameter.least && value <= parameter.most) return number;
    throw InputError(fmt::format("{} is outside its range{}", text, range_of(parameter)));
  };
  const Value& type = parameter.default_value;
  if (std::holds_alternative<bool>(type)) return parse_boolean(text);
  if (std::holds_alternative<std::int64_t>(type)) return in_range(parse_integer(text));
  if (std::holds_alternative<double>(type)) return in_range(parse_number(text));
  if (!parameter.choices.empty() && std::ranges::count(parameter.choices, text) == 0) {
    throw InputError(unknown_name("value", text, parameter.choices));
  }
  return text;
}

template <class T>
const T& typed(const Settings& values, const std::string& name, std::string_view type) {
  const auto found = values.find(name);
  const T* value = found == values.end() ? nullptr : std::get_if<T>(&found->second);
  if (value == nullptr) throw Error(fmt::format("the workload declares no {} '{}'", type, name));
  return *value;
}

}  // namespace

std::string type_of(const Parameter& parameter) {
  const Value& type = parameter.default_value;
  if (std::holds_alternative<bool>(type)) return "true|false";
  if (std::holds_alternative<std::int64_t>(type)) return "int" + range_of(parameter);
  if (std::holds_alternative<double>(type)) return "number" + range_of(parameter);
  return parameter.choices.empty() ? "text" : join(parameter.choices, "|");
}

Parameters::Parameters(const std::vector<Parameter>& declared, const Assignments& given) {
  std::vector<std::string> names;
  for (const Parameter& parameter : declared) {
    names.push_back(parameter.name);
    values_[parameter.name] = parameter.default_value;
    std::ranges::for_each(parameter.choices, privacy::allow_choice);
  }
  for (const auto& [name, text] : given) {
    const auto parameter = std::ranges::find(declared, name, &Parameter::name);
    if (parameter == declared.end()) throw InputError(unknown_name("parameter", name, names));
    try {
      values_[name] = parse(*parameter, text);
    } catch (const InputError& error) {
      throw InputError(fmt::format("parameter {}: {}", name, error.what()));
    }
  }
}

bool Parameters::boolean(const std::string& name) const {
  return typed<bool>(values_, name, "true-or-false parameter");
}

std::int64_t Parameters::integer(const std::string& name) const {
  return typed<std::int64_t>(values_, name, "integer parameter");
}

double Parameters::number(const std::string& name) const {
  return typed<double>(values_, name, "floating-point parameter");
}

const std::string& Parameters::text(const std::string& name) const {
  return typed<std::string>(values_, name, "text parameter");
}

std::pair<std::string, std::string> split_assignment(const std::string& text,
                                                     std::string_view flag) {
  const std::size_t sign = text.find('=');
  if (sign == 0 || sign == std::string::npos) {
    throw InputError(fmt::format("{}: expected KEY=VALUE, got '{}'", flag, text));
  }
  return {std::string{trim(text.substr(0, sign))}, text.substr(sign + 1)};
}

}  // namespace stepbench
