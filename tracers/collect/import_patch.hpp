#pragma once

#include <map>
#include <span>
#include <string_view>

namespace stepbench::collect {

struct Redirection {
  std::string_view symbol;
  void* replacement;
};

/// The address that calls to `symbol` really reach; null if there is none.
void* definition_of(const char* symbol);

/// While it exists, redirects some imported functions for the program and the libraries that are
/// loaded at its creation. It rewrites their global offset tables. A replacement must stay callable
/// for ever, since other code may have copied its address.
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
