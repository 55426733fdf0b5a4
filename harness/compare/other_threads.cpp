#include "stepbench/harness/compare/other_threads.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <fstream>

#include <chrono>
#include <filesystem>
#include <string>
#include <thread>
#include <utility>

#include "stepbench/support/clock.hpp"

namespace stepbench {
namespace {

bool is_running(pid_t thread) {
  std::ifstream file{fmt::format("/proc/self/task/{}/stat", thread)};
  std::string line;
  std::getline(file, line);
  const std::size_t name_end = line.rfind(") ");
  return name_end != std::string::npos && line[name_end + 2] == 'R';
}

std::vector<pid_t> running_threads() {
  std::vector<pid_t> running;
  if (!has_threads(getpid())) return running;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator{"/proc/self/task", ignored}) {
    const pid_t thread = std::stoi(entry.path().filename());
    if (thread != gettid() && is_running(thread)) running.push_back(thread);
  }
  return running;
}

}  // namespace

bool has_threads(pid_t process) {
  // A folder has two links, and one more for each folder in it.
  struct stat status{};
  return stat(fmt::format("/proc/{}/task", process).c_str(), &status) == 0 && status.st_nlink > 3;
}

void OtherThreads::make_way_for(std::size_t arm) {
  constexpr Ns longest_wait_ns = 2'000'000'000;
  const std::optional<std::size_t> last = std::exchange(last_arm_, arm);
  if (last == arm || used_by_.size() < 2) return;
  std::vector<pid_t> running = running_threads();
  if (last) used_by_[*last].insert(running.begin(), running.end());
  std::erase_if(running, [&](pid_t thread) {
    return used_by_[arm].contains(thread) || restless_.contains(thread);
  });
  for (const Ns give_up = now_ns() + longest_wait_ns; !running.empty() && now_ns() < give_up;) {
    std::this_thread::sleep_for(std::chrono::microseconds{100});
    std::erase_if(running, [](pid_t thread) { return !is_running(thread); });
  }
  restless_.insert(running.begin(), running.end());
}

}  // namespace stepbench
