#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include <string_view>
#include <utility>
#include "stepbench/result/settings.hpp"

namespace stepbench {

/// A workload's parameter. Its default gives its type.
struct Parameter {
  std::string name{};
  Value default_value{};
  std::string help{};
  std::vector<std::string> choices{};  ///< for text; empty allows any
  double least = std::numeric_limits<double>::lowest();
  double most = std::numeric_limits<double>::max();
};

/// "int 1..4096", "train|predict", "text": what the parameter takes.
std::string type_of(const Parameter& parameter);

/// Parameters as users type them, by name.
using Assignments = std::map<std::string, std::string>;

/// Checked values for all of a workload's parameters. Asking for one that was not declared, or as
/// another type, throws Error.
class Parameters {
 public:
  /// Throws InputError for an unknown name or a value that the parameter does not take.
  Parameters(const std::vector<Parameter>& declared, const Assignments& given);

  bool boolean(const std::string& name) const;
  std::int64_t integer(const std::string& name) const;
  double number(const std::string& name) const;
  const std::string& text(const std::string& name) const;

  const Settings& values() const { return values_; }

 private:
  Settings values_;
};

/// "KEY=VALUE" as its two sides. Throws InputError, naming `flag`, for anything else.
std::pair<std::string, std::string> split_assignment(const std::string& text,
                                                     std::string_view flag);

}  // namespace stepbench
