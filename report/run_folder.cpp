#include "stepbench/report/run_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <array>
#include <cctype>
#include <ctime>
#include <ostream>

#include "stepbench/harness/job.hpp"
#include "stepbench/report/csv/csv.hpp"
#include "stepbench/report/folded_stacks.hpp"
#include "stepbench/report/html/html.hpp"
#include "stepbench/report/tensorboard/profile.hpp"
#include "stepbench/result/json/result_json.hpp"
#include "stepbench/support/atomic_file.hpp"
#include "stepbench/support/descriptor.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/formats/chrome_writer.hpp"

namespace stepbench {
namespace {

namespace fs = std::filesystem;

constexpr std::array run_files{"result.json", "trace.json"};

bool holds_a_run(const fs::path& folder) {
  std::error_code ignored;
  for (const char* name : run_files) {
    if (fs::exists(folder / name, ignored)) return true;
  }
  return false;
}

[[noreturn]] void unwritable(const fs::path& path, const std::string& why) {
  throw InputError(fmt::format("cannot write to the folder {}: {}", path.string(), why));
}

std::string folder_name(std::string_view name) {
  std::string stem{name.substr(0, 60)};
  for (char& letter : stem) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) letter = '_';
  }
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  std::array<char, 32> stamp{};
  std::strftime(stamp.data(), stamp.size(), "-%Y%m%d-%H%M%S", localtime_r(&now, &local));
  return stem + stamp.data();
}

}  // namespace

RunFolder::RunFolder(fs::path path, bool overwrite)
    : path_{std::move(path)}, overwrite_{overwrite} {
  if (path_.empty()) throw InputError("the folder for the run has an empty name");
  if (!overwrite && holds_a_run(path_)) {
    throw InputError(fmt::format(
        "{} holds an earlier run; choose another folder, or replace it with --overwrite "
        "(in Python, overwrite=True)",
        path_.string()));
  }
  make_folders(path_);
  // Try writing a file, because the permission bits mislead for root, read-only mounts and /proc.
  const fs::path probe = path_ / fmt::format(".probe.{}", gettid());
  if (!Descriptor{::open(probe.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)}) {
    unwritable(path_, errno_message());
  }
  ::unlink(probe.c_str());
}

RunFolder::RunFolder(const fs::path& parent, std::string_view name) {
  make_folders(parent);
  make_new_folder(parent, name);
}

RunFolder::~RunFolder() {
  // rmdir removes only empty folders, so saved files stay.
  for (const fs::path& folder : made_) ::rmdir(folder.c_str());
}

void RunFolder::make_folders(const fs::path& path) {
  std::error_code error;
  for (fs::path folder = path; folder.has_relative_path() && !fs::exists(folder, error);
       folder = folder.parent_path()) {
    made_.push_back(folder);
  }
  fs::create_directories(path, error);
  if (error) unwritable(path, error.message());
}

void RunFolder::make_new_folder(const fs::path& parent, std::string_view name) {
  const std::string stem = folder_name(name);
  std::error_code error;
  fs::path folder = parent / stem;
  for (int attempt = 2; !fs::create_directory(folder, error); ++attempt) {
    if (error) unwritable(parent, error.message());
    folder = parent / fmt::format("{}-{}", stem, attempt);
  }
  made_.insert(made_.begin(), folder);
  path_ = folder;
}

void RunFolder::save(const Result& result) {
  const Descriptor lock{::open(path_.c_str(), O_RDONLY | O_CLOEXEC)};
  ::flock(lock.get(), LOCK_EX);  // another run may have been given the same folder
  if (!overwrite_ && holds_a_run(path_)) make_new_folder(fs::path{path_}, result.name);

  if (result.trace) {
    write_atomically(path_ / "trace.json",
                     [&](std::ostream& out) { write_chrome_trace(*result.trace, out); });
  } else {
    fs::remove(path_ / "trace.json");  // left by an overwritten run
  }
  // Save result.json even if a view fails, because the views can be made again from it.
  std::exception_ptr failure;
  try {
    save_views(result);
  } catch (...) {
    failure = std::current_exception();
  }
  write_atomically(path_ / "result.json", [&](std::ostream& out) { write_json(result, out); });
  if (failure) std::rethrow_exception(failure);
}

void RunFolder::save_views(const Result& result) {
  if (result.source) {
    write_atomically(path_ / "steps.csv", [&](std::ostream& out) { write_steps_csv(result, out); });
    write_atomically(path_ / "ops.csv", [&](std::ostream& out) { write_ops_csv(result, out); });
  } else if (overwrite_) {
    for (const char* name : {"steps.csv", "ops.csv"}) fs::remove(path_ / name);
  }
  if (result.collected && !result.collected->stacks.empty()) {
    write_atomically(path_ / "stacks.folded",
                     [&](std::ostream& out) { write_folded_stacks(*result.collected, out); });
  } else if (overwrite_) {
    fs::remove(path_ / "stacks.folded");
  }
  fs::remove(path_ / "report.html");  // left by an overwritten run
  write_atomically(path_ / "report.html", [&](std::ostream& out) { write_html(result, out); });
  save_profile(result, path_);
  scalars().finish(result, path_);
  scalars_.reset();
}

ScalarLog& RunFolder::scalars() { return scalars_ ? *scalars_ : scalars_.emplace(path_); }

void save(const Result& result, const fs::path& folder, bool overwrite) {
  RunFolder{rank_folder(folder, result.name).value_or(folder), overwrite}.save(result);
}

}  // namespace stepbench
