#include "stepbench/trace/names.hpp"

namespace stepbench {

Names::Names(const Names& other) : names_{other.names_} { index(); }

void Names::index() {
  ids_.clear();
  for (NameId id = 0; id < names_.size(); ++id) ids_.emplace(names_[id], id);
}

void Names::rewrite(const std::function<std::string(std::string_view)>& change) {
  for (std::string& name : names_) name = change(name);
  index();
}

Names& Names::operator=(Names other) noexcept {
  names_.swap(other.names_);
  ids_.swap(other.ids_);
  return *this;
}

NameId Names::intern(std::string_view name) {
  if (const auto found = ids_.find(name); found != ids_.end()) return found->second;
  const auto id = static_cast<NameId>(names_.size());
  ids_.emplace(names_.emplace_back(name), id);
  return id;
}

}  // namespace stepbench
