#include "stepbench/harness/recovery/recover.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "stepbench/harness/finish.hpp"
#include "stepbench/harness/recovery/snapshot.hpp"
#include "stepbench/stats/statistic.hpp"
#include "stepbench/support/errors.hpp"

namespace stepbench {
namespace {

// A process that has just been killed keeps its lock until the kernel has freed its memory.
bool writer_lives_on(int descriptor) {
  using namespace std::chrono_literals;
  for (auto waited = 0ms; waited < 2s; waited += 10ms) {
    if (!journal::has_writer(descriptor)) return false;
    std::this_thread::sleep_for(10ms);
  }
  return true;
}

Outcome outcome_of(const journal::Contents& contents, const std::string& unknown_cause) {
  if (contents.timed_out) return {false, "timeout", contents.cause};
  const int signal = contents.signal;
  if (signal == 0) return {false, "error", unknown_cause};
  const bool asked = signal == SIGINT || signal == SIGTERM || signal == SIGHUP;
  return {false, asked ? "interrupted" : "error",
          "the process was ended by " + signal_name(signal)};
}

Rounds rounds_of(Snapshot& snapshot) {
  const std::string statistic = text_of(snapshot.whole.settings, "statistic");
  Rounds all{.statistic = stats::statistic_named(statistic) ? statistic : "auto",
             .fresh_processes = !snapshot.rounds.empty()};
  for (const Result& arm : snapshot.whole.arms) all.names.push_back(arm.name);
  all.rounds = std::move(snapshot.rounds);
  all.rounds.push_back(std::move(snapshot.open_round));
  std::erase_if(all.rounds, [&](const Round& round) {
    return round.arms.size() != all.names.size() || round.records.size() != all.names.size();
  });
  return all;
}

Measurement measurement_of(Snapshot snapshot, const Outcome& outcome) {
  Measurement whole{snapshot.whole};
  if (whole.kind == "compare") {
    Rounds all = rounds_of(snapshot);
    inherit_incompleteness(outcome, all.rounds.emplace_back());
    whole.parts = std::move(all);
  } else if (!snapshot.finished.empty()) {
    const bool adds =
        whole.kind == "run" && snapshot.open_run && !snapshot.open_run->samples_ns.empty();
    if (adds) snapshot.finished.push_back(finish(std::move(*snapshot.open_run)));
    whole.parts = Repeats{std::move(snapshot.finished)};
  } else if (snapshot.open_run) {
    if (whole.kind == "latency") {
      snapshot.open_run->kind = whole.kind;
      snapshot.open_run->settings = whole.settings;
      if (!snapshot.open_run->latency) snapshot.open_run->latency.emplace();
    }
    whole = std::move(*snapshot.open_run);
  }
  static_cast<Outcome&>(whole) = outcome;
  whole.notes.emplace_back(
      "The samples were recovered after the process had ended, without a trace.");
  return whole;
}

Snapshot snapshot_now(const Journal* journal) {
  if (descriptor_of(journal) < 0) return {};
  return snapshot_of(journal::read_contents(journal->descriptor()));
}

}  // namespace

Result recover(const journal::Contents& contents, const std::string& unknown_cause) {
  return finish(measurement_of(snapshot_of(contents), outcome_of(contents, unknown_cause)));
}

bool has_begun(const journal::Contents& contents) {
  return std::ranges::any_of(
      contents.records, [](const journal::Record& record) { return record.entry != Entry::whole; });
}

std::optional<Result> unfinished_run(const Journal* journal) {
  std::optional<Measurement> run = snapshot_now(journal).open_run;
  if (!run || run->samples_ns.empty()) return std::nullopt;
  return finish(std::move(*run));
}

Round unfinished_round(const Journal* journal) { return snapshot_now(journal).open_round; }

std::vector<std::filesystem::path> journals_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator{folder, ignored}) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with("unfinished-") && name.ends_with(journal::file_suffix))
      files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::optional<Result> recover_file(const std::filesystem::path& file) {
  try {
    const Descriptor opened{::open(file.c_str(), O_RDONLY | O_CLOEXEC)};
    if (!opened) throw InputError(errno_message());
    if (writer_lives_on(opened.get())) throw InputError("its run is still going on");
    const journal::Contents contents = journal::read_contents(opened.get());
    if (contents.saved) return std::nullopt;
    return recover(contents,
                   "the process ended without saving its run, as when it is killed by SIGKILL or "
                   "for lack of memory");
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot recover {}: {}", file.string(), error.what()));
  }
}

}  // namespace stepbench
