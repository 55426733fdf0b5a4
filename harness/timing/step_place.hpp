#pragma once

#include <pthread.h>

#include <string>

#include "stepbench/tracers/sampler/sampler.hpp"

// Where another thread is, as the end of a sentence: "; it was in recv (libc.so.6), called from …".
// The text is empty if that cannot be told.
namespace stepbench {

/// By an interpreter's frames. Empty too while none of the user's is the innermost.
std::string interpreted_place(StackSource& stacks);

/// By the machine's stack, which the thread records in a handler of `signal`.
std::string native_place(pthread_t thread, int signal);

}  // namespace stepbench
