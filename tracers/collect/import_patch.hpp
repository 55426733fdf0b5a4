#pragma once

#include <map>
#include <span>
#include <string_view>

namespace stepbench::collect {

struct Redirection {
  std::string_view symbol;
  void* replacement;
};

/// The function that calls to `symbol` end up in; null if there is none.
void* definition_of(const char* symbol);

/// While it exists, the program and the libraries that were loaded when it was made call other
/// functions in place of some that they import. It rewrites their global offset tables, so a
/// replacement must stay callable for ever: somebody may have copied its address.
class ImportPatch {
 public:
  explicit ImportPatch(std::span<const Redirection> redirections);
  ImportPatch(const ImportPatch&) = delete;
  ImportPatch& operator=(const ImportPatch&) = delete;
  ~ImportPatch();

 private:
  std::span<const Redirection> redirections_;
  std::map<void**, void*> originals_;
};

}  // namespace stepbench::collect
