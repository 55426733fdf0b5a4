#include "stepbench/harness/timing/step_place.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/format.h>

#include <array>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <mutex>
#include <thread>

#include "stepbench/support/text.hpp"
#include "stepbench/tracers/collect/code_file.hpp"
#include "stepbench/tracers/collect/function_names.hpp"

namespace stepbench {
namespace {

constexpr std::size_t most_frames_named = 8;

std::array<void*, 24> return_addresses;
std::atomic<int> addresses_found{0};

void record_addresses(int /*signal*/) {
  addresses_found = backtrace(return_addresses.data(), return_addresses.size());
}

std::string as_place(std::vector<std::string> frames) {
  frames.resize(std::min(frames.size(), most_frames_named));
  return frames.empty() ? "" : "; it was in " + join(frames, ", called from ");
}

std::string native_frame(void* address) {
  Dl_info place{};
  if (dladdr(address, &place) == 0) return "generated code";
  const std::string file = std::filesystem::path{place.dli_fname}.filename().string();
  const auto offset = static_cast<char*>(address) - static_cast<char*>(place.dli_fbase);
  std::string symbol = place.dli_sname == nullptr ? "" : place.dli_sname;
  // A program exports few of its symbols.
  if (const auto code = symbol.empty() ? collect::open_code_file(place.dli_fname) : nullptr)
    symbol = code->symbol_at(offset - 1);
  if (symbol.empty()) return fmt::format("{}+{:#x}", file, offset);
  return fmt::format("{} ({})", collect::readable_name(symbol), file);
}

}  // namespace

std::string interpreted_place(StackSource& stacks) {
  std::vector<std::string> frames;
  for (const FrameId id : stacks.table().frames_of(stacks.read().stack)) {
    const Frame frame = stacks.table().frame(id);
    if (frame.file.find("/stepbench/_") == std::string_view::npos) {
      frames.push_back(fmt::format("{} ({}:{})", frame.name, frame.file, frame.line));
    } else if (frame.name != "timed" && frame.name != "iterate" && frame.name != "profile") {
      break;  // the callers of the harness
    }
  }
  return as_place(std::move(frames));
}

std::string native_place(pthread_t thread, int signal) {
  using namespace std::chrono_literals;
  static std::mutex one_at_a_time;
  const std::scoped_lock lock{one_at_a_time};
  record_addresses(0);  // the first call loads the unwinder, which a handler must not do
  addresses_found = 0;
  std::signal(signal, record_addresses);
  pthread_kill(thread, signal);
  for (int i = 0; i < 100 && addresses_found == 0; ++i) std::this_thread::sleep_for(5ms);
  std::vector<std::string> frames;
  for (int i = 2; i < addresses_found; ++i) {  // the first two are the handler and its return
    std::string frame = native_frame(return_addresses[i]);
    if (frame.starts_with("stepbench::StepTimer")) break;
    frames.push_back(std::move(frame));
  }
  return as_place(std::move(frames));
}

}  // namespace stepbench
