// The library that CUDA's driver loads, as it starts, in a recorded program.
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "stepbench/support/errors.hpp"
#include "stepbench/tracers/cupti/cupti_tracer.hpp"
#include "stepbench/tracers/cupti/driver.hpp"
#include "stepbench/tracers/cupti/session.hpp"
#include "stepbench/tracers/record/shared_log.hpp"

using namespace stepbench;

namespace {

struct Injection {
  pid_t process = getpid();
  std::filesystem::path file;
  std::optional<cuda::Session> session;

  // Until the capture is saved, a file beside it says why there is none.
  void excuse(const std::string& reason) const { std::ofstream{file.string() + ".why"} << reason; }
};

Injection* injection = nullptr;  // never destroyed: the driver may be gone by then

// The driver may be shutting down, so it is not called. Work that still runs counts as untimed.
void save_at_exit() {
  if (getpid() != injection->process) return;
  try {
    cuda::save_capture(injection->session->finish(), injection->file);
    std::filesystem::remove(injection->file.string() + ".why");
  } catch (...) {
    injection->excuse(message_of(std::current_exception()));
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): NVIDIA's name
extern "C" int InitializeInjection() {
  const char* folder = std::getenv(record::captures_variable);
  if (folder == nullptr || injection != nullptr) return 1;
  injection = new Injection{.file = std::filesystem::path{folder} / std::to_string(getpid())};
  try {
    // The driver calls this from within cuInit, so calling cuInit here could deadlock.
    injection->session.emplace(cuda::load_cupti({}, cuda::loaded_driver_version()),
                               cuda::CuptiOptions{}.cap_bytes);
    injection->excuse("it ended without exit(), before CUPTI handed its records over");
    std::atexit(save_at_exit);
  } catch (...) {
    injection->excuse(message_of(std::current_exception()));
  }
  return 1;
}
