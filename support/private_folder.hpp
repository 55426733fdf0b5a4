#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "stepbench/support/errors.hpp"

namespace stepbench {

/// A temporary folder that only this user may enter. It is removed with all that it holds.
class PrivateFolder {
 public:
  PrivateFolder() {
    std::error_code ignored;
    const std::filesystem::path parent = std::filesystem::temp_directory_path(ignored);
    std::string name = ((parent.empty() ? "/tmp" : parent) / "stepbench-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr)
      throw InputError("cannot make a temporary folder: " + errno_message());
    path_ = std::filesystem::canonical(name);
  }
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;
  ~PrivateFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace stepbench
