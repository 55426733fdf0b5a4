#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "stepbench/report/tensorboard/scalar_log.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench {

/// A place for one run's files, checked before the run so that no measurement is wasted. Folders
/// that it made are removed again if nothing was saved.
class RunFolder {
 public:
  /// Throws InputError if `path` cannot be written, or holds an earlier run and `overwrite` is off.
  explicit RunFolder(std::filesystem::path path, bool overwrite = false);
  /// A new folder in `parent`, named after the run and the time.
  RunFolder(const std::filesystem::path& parent, std::string_view name);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  const std::filesystem::path& path() const { return path_; }

  /// Writes each file atomically, result.json last. If another run has taken the folder meanwhile,
  /// this one goes to a new folder inside it, which `path()` then names.
  void save(const Result& result);

  /// For showing a run in TensorBoard while it goes on. `save` completes it.
  ScalarLog& scalars();

 private:
  void save_views(const Result& result);
  void make_folders(const std::filesystem::path& path);
  void make_new_folder(const std::filesystem::path& parent, std::string_view name);

  std::filesystem::path path_;
  bool overwrite_ = false;
  std::vector<std::filesystem::path> made_;
  std::optional<ScalarLog> scalars_;
};

/// Saves a run folder. Throws InputError rather than replace an earlier run, unless `overwrite`.
void save(const Result& result, const std::filesystem::path& folder, bool overwrite = false);

}  // namespace stepbench
