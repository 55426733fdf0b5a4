#include "stepbench/report/tensorboard/profile.hpp"
#include "stepbench/support/atomic_file.hpp"

namespace stepbench {

std::filesystem::path profile_file_in(const std::filesystem::path& folder) {
  return folder / "plugins" / "profile" / "stepbench" / "host.xplane.pb";
}

void save_profile(const Result& result, const std::filesystem::path& folder) {
  const std::filesystem::path file = profile_file_in(folder);
  std::error_code ignored;
  // XProf caches what it computes beside the profile, and would go on showing an earlier run's.
  for (const auto& entry : std::filesystem::directory_iterator{file.parent_path(), ignored}) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with("host.") || name.starts_with("ALL_HOSTS.") || name == "cache_version.txt")
      remove(entry.path(), ignored);
  }
  remove(file.parent_path(), ignored);  // if it is empty now
  if (!result.trace || result.trace->steps.empty()) return;
  create_directories(file.parent_path());
  write_atomically(file, [&](std::ostream& out) { write_xplane(*result.trace, out); });
}

}  // namespace stepbench
