#include "stepbench/support/blocking.hpp"

namespace stepbench {
namespace {

void (*blocking_wrapper)(const Blocking&) = nullptr;

}  // namespace

void while_blocked(const Blocking& work) {
  if (blocking_wrapper == nullptr) return work();
  blocking_wrapper(work);
}

void set_blocking_wrapper(void (*wrapper)(const Blocking&)) { blocking_wrapper = wrapper; }

}  // namespace stepbench
