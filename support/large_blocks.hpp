#pragma once

#include <cstddef>

// glibc maps each large block by itself. When such a block is freed, it raises two thresholds to
// that size for good: the one for mapping, and the one for giving memory back. A step that
// allocates temporaries then stops paying for page faults, and can run many times faster than it
// would without us. So we shrink our large blocks before we free them. We also keep them out of
// the heap, where they would leave holes that have the same effect.
namespace stepbench {

inline constexpr std::size_t least_mapped_bytes = std::size_t{128} << 10;

/// A block of malloc's that is mapped by itself, whatever the threshold is by now. Null if it
/// fails.
void* mapped_block(std::size_t size) noexcept;

/// Takes a block of malloc's that is about to be freed, and returns the one to free in its place.
void* shrunk_if_mapped(void* block) noexcept;

/// For a process that will run no step: from now on, freed memory is kept and used again, which
/// saves its page faults.
void keep_freed_memory() noexcept;

/// Whether our large blocks need the care that is described above.
bool guards_heap() noexcept;

/// Whether `operator new` is the C++ library's own, and so gives blocks of glibc's malloc.
bool new_uses_malloc() noexcept;

}  // namespace stepbench
