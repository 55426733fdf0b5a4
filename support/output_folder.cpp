#include "stepbench/support/output_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <ctime>

#include "stepbench/support/descriptor.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/privacy/scrubber.hpp"

namespace stepbench {

OutputFolder::OutputFolder(std::filesystem::path path) : path_{std::move(path)} {
  if (path_.empty()) throw InputError("the folder for the run has an empty name");
  std::error_code error;
  base_ = std::filesystem::current_path(error);
  for (auto folder = absolute(); folder.has_relative_path() && !exists(folder, error);
       folder = folder.parent_path()) {
    made_.push_back(folder);
  }
  create_directories(absolute(), error);
  if (error) refuse(error);
  // Try making a file, because the permission bits mislead for root, read-only mounts and /proc.
  const auto probe = absolute() / fmt::format(".probe.{}", gettid());
  if (!Descriptor{::open(probe.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)})
    refuse({errno, std::generic_category()});
  ::unlink(probe.c_str());
}

OutputFolder::~OutputFolder() {
  if (home_.forked()) return;
  // rmdir removes only empty folders, so saved files stay.
  for (const std::filesystem::path& folder : made_) ::rmdir(folder.c_str());
}

void OutputFolder::refuse(const std::error_code& error) const {
  const std::string message =
      fmt::format("cannot write to the folder {}: {}", path_.string(), error.message());
  if (error.value() == ENOSPC || error.value() == EDQUOT) throw Error(message);
  throw InputError(message);
}

void OutputFolder::enter_new(std::string_view run_name) {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  std::array<char, 32> stamp{};
  std::strftime(stamp.data(), stamp.size(), "-%Y%m%d-%H%M%S", localtime_r(&now, &local));
  const std::string stem = as_folder_name(run_name) + stamp.data();
  std::error_code error;
  create_directories(absolute(), error);  // another run may have removed it, while it was empty
  std::string name = stem;
  for (int attempt = 2; !create_directory(absolute() / name, error); ++attempt) {
    if (error) refuse(error);
    name = fmt::format("{}-{}", stem, attempt);
  }
  path_ /= name;
  made_.insert(made_.begin(), absolute());
}

std::filesystem::path OutputFolder::shown() const {
  std::error_code ignored;
  return std::filesystem::current_path(ignored) == base_ ? path_ : absolute();
}

std::string as_folder_name(std::string_view run_name) {
  std::string name = privacy::Scrubber{}.name(run_name).substr(0, 60);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
}

}  // namespace stepbench
