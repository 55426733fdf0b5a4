#pragma once

#include <deque>
#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stepbench/tracers/formats/rules/rule.hpp"

namespace stepbench::formats {

/// The built-in table of rules, behind those of a user's file.
class Rules {
 public:
  Rules() = default;
  /// An empty path adds none. Throws InputError, which names the file and the rule.
  explicit Rules(const std::filesystem::path& file);
  Rules(const Rules&) = delete;
  Rules& operator=(const Rules&) = delete;

  static const Rules& built_in();

  /// Adds the rules in a file's text. `source` is what `describe` calls the file.
  void add(std::string_view json, std::string source);

  /// The first rule about `subject` that matches `text`, or null.
  const Rule* find(Subject subject, std::string_view text) const;

  bool has_users() const { return !users_.empty(); }
  bool is_users(const Rule* rule) const;

  /// As in `built in: {"kernel": "*nccl*", "is": "collective"}`.
  std::string describe(const Rule& rule) const;

  /// The user's rules that `find` has not returned yet, described.
  std::vector<std::string> unused() const;
  /// All of them, in their order, as a file of rules.
  std::string as_json() const;

 private:
  std::string source_;
  std::deque<std::string> patterns_;  // which `users_` point into
  std::vector<Rule> users_;
  mutable std::set<const Rule*> matched_;
};

/// The word for it in a file of rules.
std::string_view name_of(Is is);

}  // namespace stepbench::formats
