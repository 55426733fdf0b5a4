#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace stepbench {

using NameId = std::uint32_t;

/// Holds each distinct name once. Ids count from 0, in order of first use.
class Names {
 public:
  Names() = default;
  Names(const Names& other);
  Names(Names&&) noexcept = default;
  Names& operator=(Names other) noexcept;

  NameId intern(std::string_view name);
  const std::string& operator[](NameId id) const { return names_[id]; }
  /// Replaces each name, and keeps its id.
  void rewrite(const std::function<std::string(std::string_view)>& change);
  std::size_t size() const { return names_.size(); }

 private:
  void index();

  std::deque<std::string> names_;  // a deque, because the keys below point into its elements
  std::unordered_map<std::string_view, NameId> ids_;
};

}  // namespace stepbench
