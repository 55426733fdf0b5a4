#include "stepbench/support/forks.hpp"

#include <pthread.h>

namespace stepbench {
namespace {

int forks_above = 0;  // changes only in a new child, which has one thread

[[maybe_unused]] const int forks_counted = pthread_atfork(nullptr, nullptr, [] { ++forks_above; });

}  // namespace

int HomeProcess::fork_depth() noexcept { return forks_above; }

}  // namespace stepbench
