#include "stepbench/support/errors.hpp"

#include <cerrno>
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

}  // namespace stepbench
