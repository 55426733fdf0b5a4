// The linker sends our own calls of `operator new` and of the sized `operator delete` here; see
// stepbench_own_allocation in cmake/layers.cmake. The program's calls are left alone, and either
// side may free what the other has allocated. large_blocks.hpp says why.

#include "stepbench/support/large_blocks.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names
extern "C" {

void* __real__Znwm(std::size_t size);
void __real__ZdlPvm(void* block, std::size_t size) noexcept;

void* __wrap__Znwm(std::size_t size) {
  const bool large = size >= stepbench::least_mapped_bytes && stepbench::guards_heap();
  void* block = large ? stepbench::mapped_block(size) : nullptr;
  return block != nullptr ? block : __real__Znwm(size);
}

void __wrap__ZdlPvm(void* block, std::size_t size) noexcept {
  const bool large = size >= stepbench::least_mapped_bytes && stepbench::guards_heap();
  __real__ZdlPvm(large ? stepbench::shrunk_if_mapped(block) : block, size);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
