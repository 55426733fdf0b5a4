#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "stepbench/support/forks.hpp"

namespace stepbench {

/// A folder to write in. It stays the same one if the current folder changes. Those that had to be
/// made are removed again if they are still empty at the end.
///
/// A folder that cannot be written throws InputError, or Error if the disk is full.
class OutputFolder {
 public:
  explicit OutputFolder(std::filesystem::path path);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  /// Goes on in a new folder inside this one, named after the run and the time.
  void enter_new(std::string_view run_name);

  std::filesystem::path absolute() const { return base_ / path_; }
  /// As it was given, for as long as that still leads here.
  std::filesystem::path shown() const;
  /// The innermost first.
  const std::vector<std::filesystem::path>& made() const { return made_; }

 private:
  [[noreturn]] void refuse(const std::error_code& error) const;

  std::filesystem::path base_;
  std::filesystem::path path_;
  std::vector<std::filesystem::path> made_;
  HomeProcess home_;
};

/// The start of a run's name, in letters, digits and underscores, and without its secrets.
std::string as_folder_name(std::string_view run_name);

}  // namespace stepbench
