#pragma once

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>

#include "stepbench/harness/journal/rescue.hpp"
#include "stepbench/harness/run_options.hpp"
#include "stepbench/result/result.hpp"
#include "stepbench/support/forks.hpp"
#include "stepbench/support/output_folder.hpp"

namespace stepbench {

/// What to print if the process cannot: a format as `bench` names it, and a descriptor.
struct LastPrint {
  std::string format{};
  int descriptor = -1;
};

/// The samples of a measurement in progress, kept where the end of the process cannot take them.
/// If it crashes or gets a fatal signal, they are saved as an incomplete run. If it is killed
/// outright, they stay in a file, from which `bench report` recovers them.
///
/// One thread at a time may add to it. In a forked child it does nothing.
class Journal {
 public:
  /// Without a folder, nothing is saved, and the samples are only printed, if that is asked for.
  Journal(const OutputFolder* folder, std::string_view run_name, const LastPrint& print = {});
  /// In a worker: adds to the journal of its parent, which also does the saving. Without a file,
  /// it keeps nothing.
  explicit Journal(Descriptor parents);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  /// Removes the file, unless it is to be kept.
  ~Journal();

  /// Begins an entry.
  void add(Entry entry, std::span<const double> numbers);
  void add(Entry entry, std::initializer_list<double> numbers) { add(entry, std::span{numbers}); }
  void add_text(Entry entry, std::string_view text);
  void add_result(Entry entry, Result result);
  /// Does nothing without a pace.
  void add_pace(const std::optional<Pace>& pace);
  /// Continues the last entry if it is of this kind, and else begins one.
  void extend(Entry entry, std::span<const double> numbers);
  void extend(Entry entry, std::initializer_list<double> numbers) {
    extend(entry, std::span{numbers});
  }
  /// Keeps the time of a loop's step only until a few thousand more have followed.
  void add_recent(std::int64_t index, double wall_ns);

  /// The run's own files now hold all of it.
  void mark_saved();
  /// Leaves the file behind, since the run could not be saved. Returns whether there is one.
  bool keep();

  /// -1 where it keeps nothing.
  int descriptor() const { return log_ ? log_->descriptor() : -1; }

  static bool any_open();

  /// For a step that cannot be stopped: saves the samples as after a crash, and ends the process.
  [[noreturn]] static void end_process_for_timeout(const std::string& cause);

 private:
  journal::Header* header() const { return log_ && !home_.forked() ? log_->header() : nullptr; }

  HomeProcess home_;
  std::filesystem::path file_;
  bool kept_ = false;
  std::optional<journal::MappedLog> log_;
  std::optional<journal::Rescue> rescue_;
};

inline int descriptor_of(const Journal* journal) {
  return journal == nullptr ? -1 : journal->descriptor();
}

/// For a measurement whose caller has chosen no folder: a journal in a new one under runs/. Both
/// are removed again unless the process ends first.
class DefaultJournal {
 public:
  /// Sets `journal`, unless it is set, another journal is open, or the clock is a fake one.
  DefaultJournal(Journal*& journal, std::string_view run_name, Ns (*clock)() = real_clock);

 private:
  std::optional<OutputFolder> folder_;
  std::optional<Journal> journal_;
};

}  // namespace stepbench
