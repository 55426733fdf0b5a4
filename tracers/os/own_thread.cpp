#include "stepbench/tracers/os/own_thread.hpp"

#include <pthread.h>

#include "stepbench/support/interrupt.hpp"

namespace stepbench {
namespace {

// Initial-exec, since it is read inside malloc, and the other models may allocate.
__thread bool is_own_thread __attribute__((tls_model("initial-exec"))) = false;

}  // namespace

std::jthread start_own_thread(std::function<void(const std::stop_token&)> work) {
  const SignalsHeld held;  // the new thread inherits that
  std::jthread thread{[work = std::move(work)](const std::stop_token& stop) {
    is_own_thread = true;
    work(stop);
  }};
  pthread_setname_np(thread.native_handle(), std::string{own_thread_name}.c_str());
  return thread;
}

bool on_own_thread() noexcept { return is_own_thread; }

}  // namespace stepbench
