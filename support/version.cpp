#include "stepbench/support/version.hpp"

namespace stepbench {

std::string_view version() { return STEPBENCH_VERSION; }

}  // namespace stepbench
