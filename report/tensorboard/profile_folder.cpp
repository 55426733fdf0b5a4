#include <string_view>

#include "stepbench/report/tensorboard/profile.hpp"
#include "stepbench/support/atomic_file.hpp"

namespace stepbench {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view session_prefix = "stepbench";

void save_profile(const Result& result, const fs::path& session, const std::string& host) {
  if (!result.trace || result.trace->steps.empty()) return;
  fs::create_directories(session);
  write_atomically(session / (host + ".xplane.pb"),
                   [&](std::ostream& out) { write_xplane(*result.trace, out); });
}

}  // namespace

void save_profiles(const Result& result, const fs::path& folder) {
  const fs::path profiles = folder / "plugins" / "profile";
  // XProf caches what it computes beside the profile, and would go on showing an earlier run's.
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator{profiles, absent}) {
    if (entry.path().filename().string().starts_with(session_prefix)) fs::remove_all(entry.path());
  }
  save_profile(result, profiles / session_prefix, "host");
}

}  // namespace stepbench
