#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "stepbench/report/tensorboard/scalar_log.hpp"
#include "stepbench/result/result.hpp"

namespace stepbench {

class Journal;
class OutputFolder;
struct LastPrint;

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

  std::filesystem::path path() const;

  /// Each file appears whole or not at all, result.json last. It replaces only an earlier run that
  /// is none of its inputs, and only by a complete one. Otherwise it goes to a new folder inside
  /// this one, which `path()` then names.
  ///
  /// Throws Error if a file cannot be written. If that is result.json, it first tries the folder
  /// for temporary files, and the message says where the run is.
  void save(const Result& result);

  /// Makes `save` leave an earlier run alone after all.
  void keep_earlier_run() { overwrite_ = false; }

  /// For `RunOptions::journal`: with it, the samples are saved here even if the process is killed.
  /// It lasts until `save`.
  Journal* journal(std::string_view run_name);
  Journal* journal(std::string_view run_name, const LastPrint& print);

  /// For showing a run in TensorBoard while it goes on. `save` completes it.
  ScalarLog& scalars();

 private:
  class Drafts;

  void write(const Result& result);
  void publish(const Result& result, Drafts& drafts);
  bool may_go_here(const Result& result) const;
  std::string save_elsewhere(const Result& result);

  std::unique_ptr<OutputFolder> folder_;
  bool overwrite_ = false;
  bool has_result_ = false;
  std::unique_ptr<Journal> journal_;
  std::optional<ScalarLog> scalars_;
};

/// Saves a run folder. Throws InputError rather than replace an earlier run, unless `overwrite`.
void save(const Result& result, const std::filesystem::path& folder, bool overwrite = false);

}  // namespace stepbench
