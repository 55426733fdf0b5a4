#include "stepbench/report/run_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <map>
#include <ostream>

#include "stepbench/harness/job.hpp"
#include "stepbench/harness/journal/journal.hpp"
#include "stepbench/report/csv/csv.hpp"
#include "stepbench/report/folded_stacks.hpp"
#include "stepbench/report/html/html.hpp"
#include "stepbench/report/own_files.hpp"
#include "stepbench/report/tensorboard/profile.hpp"
#include "stepbench/result/json/result_json.hpp"
#include "stepbench/result/publish.hpp"
#include "stepbench/support/atomic_file.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/interrupt.hpp"
#include "stepbench/support/output_folder.hpp"
#include "stepbench/tracers/formats/chrome_writer.hpp"

namespace stepbench {

namespace fs = std::filesystem;

// All of a run's files are written before any of an earlier run's is touched.
class RunFolder::Drafts {
 public:
  Drafts(const Result& result, const fs::path& folder)
      : result{folder / "result.json", [&](std::ostream& out) { write_json(result, out); }},
        folder_{folder} {
    if (result.trace) add("trace.json", [&](auto& out) { write_chrome_trace(*result.trace, out); });
    if (result.source) {
      add("steps.csv", [&](auto& out) { write_steps_csv(result, out); });
      add("ops.csv", [&](auto& out) { write_ops_csv(result, out); });
    }
    if (result.collected && !result.collected->stacks.empty())
      add("stacks.folded", [&](auto& out) { write_folded_stacks(*result.collected, out); });
    add("report.html", [&](auto& out) { write_html(result, out); });
  }

  Draft result;
  std::map<std::string, Draft> others;
  std::exception_ptr failure;  // the first of the others'

 private:
  void add(const char* name, const WriteFile& write) {
    try {
      others.try_emplace(name, folder_ / name, write);
    } catch (...) {
      if (!failure) failure = std::current_exception();
    }
  }

  fs::path folder_;
};

RunFolder::RunFolder(fs::path path, bool overwrite) : overwrite_{overwrite} {
  if (!overwrite && !path.empty() && holds_a_run(path)) {
    throw InputError(fmt::format(
        "{} holds an earlier run; choose another folder, or replace it with --overwrite "
        "(in Python, overwrite=True)",
        path.string()));
  }
  folder_ = std::make_unique<OutputFolder>(std::move(path));
}

RunFolder::RunFolder(const fs::path& parent, std::string_view name)
    : folder_{std::make_unique<OutputFolder>(parent)} {
  folder_->enter_new(name);
}

RunFolder::~RunFolder() = default;

fs::path RunFolder::path() const { return folder_->shown(); }

Journal* RunFolder::journal(std::string_view run_name) { return journal(run_name, {}); }

Journal* RunFolder::journal(std::string_view run_name, const LastPrint& print) {
  if (!journal_) journal_ = std::make_unique<Journal>(folder_.get(), run_name, print);
  return journal_.get();
}

ScalarLog& RunFolder::scalars() {
  return scalars_ ? *scalars_ : scalars_.emplace(folder_->absolute());
}

bool RunFolder::may_go_here(const Result& result) const {
  const fs::path folder = folder_->absolute();
  if (has_foreign_run_file(folder)) return false;
  std::vector<fs::path> earlier = own_files_in(folder);
  earlier.push_back(profile_file_in(folder));
  if (std::ranges::any_of(earlier, [&](const auto& file) { return is_among(file, result.inputs); }))
    return false;
  return !holds_a_run(folder) || (overwrite_ && result.complete);
}

void RunFolder::publish(const Result& result, Drafts& drafts) {
  const SignalsHeld held;  // so that a run is never part old and part new
  const Descriptor lock{::open(folder_->absolute().c_str(), O_RDONLY | O_CLOEXEC)};
  ::flock(lock.get(), LOCK_EX);  // another run may have been given the same folder
  if (drafts.failure) keep_earlier_run();
  if (!may_go_here(result)) folder_->enter_new(result.name);
  const fs::path folder = folder_->absolute();
  const bool replaces = holds_a_run(folder);
  for (const fs::path& file : own_files_in(folder)) {
    if (replaces && file.filename() != "result.json") fs::remove(file);
  }
  for (auto& [name, draft] : drafts.others) draft.publish(own_place_for(folder / name));
  drafts.result.publish(folder / "result.json");
  has_result_ = true;
  if (journal_) journal_->mark_saved();
  ::flock(lock.get(), LOCK_UN);  // a child that was forked meanwhile would keep it
}

void RunFolder::write(const Result& result) {
  std::error_code ignored;
  fs::create_directories(folder_->absolute(), ignored);  // in case it was removed during the run
  Drafts drafts{result, path()};
  publish(result, drafts);
  journal_.reset();
  if (drafts.failure) std::rethrow_exception(drafts.failure);
  save_profile(result, path());
  scalars().finish(result, folder_->absolute());
  scalars_.reset();
}

std::string RunFolder::save_elsewhere(const Result& result) {
  try {
    RunFolder spare{fs::temp_directory_path(), "stepbench " + result.name};
    spare.write(result);
    folder_.swap(spare.folder_);
    journal_.reset();
    return "; the run is saved in " + path().string() + " instead";
  } catch (const std::exception&) {
    if (!journal_ || !journal_->keep()) return "";
    journal_.reset();
    return "; once there is room, `bench report " + path().string() + "` recovers the samples";
  }
}

void RunFolder::save(const Result& given) {
  Result result = given;
  make_public(result);  // it may have been loaded from an earlier release's file, or changed
  has_result_ = false;
  try {
    write(result);
  } catch (const std::exception& error) {
    throw Error(error.what() + (has_result_ ? "; result.json is saved" : save_elsewhere(result)));
  }
}

void save(const Result& result, const fs::path& folder, bool overwrite) {
  RunFolder{rank_folder(folder, result.name).value_or(folder), overwrite}.save(result);
}

}  // namespace stepbench
