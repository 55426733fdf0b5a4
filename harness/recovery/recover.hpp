#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "stepbench/harness/journal/journal.hpp"
#include "stepbench/result/measurement.hpp"

// Makes results of what a journal holds. They have the samples, and no trace or ledger.
namespace stepbench {

/// The incomplete result of the whole measurement, with the cause of its end. `unknown_cause` is
/// for a journal that names none. Throws InputError for one that is damaged.
Result recover(const journal::Contents& contents, const std::string& unknown_cause);

/// Whether a step had been about to run, so that there is a run to save.
bool has_begun(const journal::Contents& contents);

/// What a worker that has died left of its run, or of its round. The outcome is the caller's to
/// set.
std::optional<Result> unfinished_run(const Journal* journal);
Round unfinished_round(const Journal* journal);

/// The journals in a run folder, in order of name.
std::vector<std::filesystem::path> journals_in(const std::filesystem::path& folder);

/// From the journal of a process that was killed. Nothing if it had saved its run. Throws
/// InputError if it is still running.
std::optional<Result> recover_file(const std::filesystem::path& file);

}  // namespace stepbench
