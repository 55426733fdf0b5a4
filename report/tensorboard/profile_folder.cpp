#include "stepbench/report/tensorboard/profile.hpp"
#include "stepbench/support/atomic_file.hpp"

namespace stepbench {

void save_profile(const Result& result, const std::filesystem::path& folder) {
  const std::filesystem::path session = folder / "plugins" / "profile" / "stepbench";
  // XProf caches what it computes beside the profile, and would go on showing an earlier run's.
  std::filesystem::remove_all(session);
  if (!result.trace || result.trace->steps.empty()) return;
  std::filesystem::create_directories(session);
  write_atomically(session / "host.xplane.pb",
                   [&](std::ostream& out) { write_xplane(*result.trace, out); });
}

}  // namespace stepbench
