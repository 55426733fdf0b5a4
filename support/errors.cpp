#include "stepbench/support/errors.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <system_error>

namespace stepbench {

std::string message_of(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& thrown) {
    return thrown.what();
  } catch (const char* thrown) {
    return thrown;
  } catch (...) {
    return "an exception that is no std::exception";
  }
}

std::string errno_message() { return std::generic_category().message(errno); }

std::string signal_name(int number) {
  const char* short_name = sigabbrev_np(number);
  if (short_name == nullptr) return fmt::format("signal {}", number);
  return fmt::format("SIG{} ({})", short_name, sigdescr_np(number));
}

}  // namespace stepbench
