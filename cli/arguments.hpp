#pragma once

#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "stepbench/support/errors.hpp"

namespace stepbench::cli {

/// What the user asked for, by flag name ("trace-steps"), from a config file and then the flags.
class Arguments {
 public:
  /// `origin` says where the value came from, for messages: "--iters", "quick.json: iters".
  void add(const std::string& name, std::string value, std::string origin);
  /// Adds all of `other`'s values, so that they win over these.
  void override_with(const Arguments& other);
  void erase(const std::string& name) { entries_.erase(name); }

  bool has(const std::string& name) const { return entries_.contains(name); }
  /// Whether a switch is on.
  bool flag(const std::string& name) const;
  /// The last value.
  std::optional<std::string> text(const std::string& name) const;
  /// Every value of a flag that may repeat, in order.
  std::vector<std::string> all(const std::string& name) const;

  /// The last value through `parser`. An InputError from that gets the value's origin in front.
  template <class Parser>
  auto parsed(const std::string& name, Parser parser) const
      -> std::optional<std::invoke_result_t<Parser, const std::string&>> {
    if (!has(name)) return std::nullopt;
    const Entry& entry = entries_.at(name).back();
    try {
      return std::make_optional(parser(entry.value));
    } catch (const InputError& error) {
      throw InputError(entry.origin + ": " + error.what());
    }
  }

 private:
  struct Entry {
    std::string value;
    std::string origin;
  };

  std::map<std::string, std::vector<Entry>> entries_;
};

}  // namespace stepbench::cli
