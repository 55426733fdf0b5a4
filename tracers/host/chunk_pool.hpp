#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>

#include "stepbench/tracers/host/span.hpp"

// The span buffer, handed to threads a chunk at a time. Only `next_chunk` and thread
// exit run on the recording threads; the functions here belong to the one thread that collects.
namespace stepbench::host {

inline constexpr std::size_t records_per_chunk = 62;
/// The most records that a recording may ask for.
inline constexpr std::size_t most_records = records_per_chunk << 21;

struct ThreadIdentity {
  std::int32_t tid;
  ThreadRole role;
  const char* name;  ///< null unless the thread called `name_thread`
};

struct Drops {
  std::int64_t count = 0;
  std::optional<std::int64_t> first_ticks;  ///< the earliest start of a dropped record
};

/// Discards earlier records and allows room for `capacity` new ones.
void open_pool(std::size_t capacity);

/// Faults in the pages that the next records will use, so that a step does not pay for them.
void prefault_pool();

/// Hands over everything recorded since `open_pool`, a chunk at a time, and frees the chunks.
Drops drain_pool(const std::function<void(const ThreadIdentity&, std::span<const Record>)>& take);

/// The records that fit in the chunks that are in use.
std::size_t pool_size();

}  // namespace stepbench::host
