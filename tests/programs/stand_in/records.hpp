#pragma once

#include <algorithm>
#include <cstring>
#include <string>

#include "tests/programs/stand_in/device.hpp"

namespace stepbench::stand_in {

/// As in CUPTI 13.0; 0 for a kind that the stand-in does not know.
inline std::size_t record_size(abi::Kind kind) {
  using enum abi::Kind;
  switch (kind) {
    case concurrent_kernel:
      return 216;
    case memcpy:
    case peer_memcpy:
      return 96;
    case memset:
      return 88;
    case driver:
    case runtime:
      return 40;
    case synchronization:
    case overhead:
      return 56;
    case jit:
      return 72;
    case memory:
      return 88;
  }
  return 0;
}

/// The record's bytes. `name` is the address of a kernel's name, or a function's number.
inline std::string encode(const Record& r, std::uint64_t name) {
  std::string bytes(record_size(r.kind), '\0');
  const auto put = [&](auto record) {
    record.kind = r.kind;
    if constexpr (requires { record.start; }) record.start = r.start_ns;
    if constexpr (requires { record.end; }) record.end = r.end_ns;
    if constexpr (requires { record.correlation; }) record.correlation = r.correlation;
    if constexpr (requires { record.thread; }) record.thread = r.thread;
    if constexpr (requires { record.device; }) record.device = r.device;
    if constexpr (requires { record.stream; }) record.stream = r.stream;
    if constexpr (requires { record.bytes; }) record.bytes = r.bytes;
    std::memcpy(bytes.data(), &record, sizeof record);
    return bytes;
  };
  using enum abi::Kind;
  switch (r.kind) {
    case concurrent_kernel:
      return put(abi::Kernel{.name = name});
    case memcpy:
      return put(abi::Memcpy{.direction = r.direction, .from = r.from, .to = r.to});
    case peer_memcpy:
      return put(abi::PeerMemcpy{.direction = r.direction, .from = r.from, .to = r.to});
    case memset:
      return put(abi::Memset{.memory = r.to});
    case synchronization:
      return put(abi::Synchronization{.type = r.type});
    case overhead:
      return put(abi::OverheadRecord{.cause = abi::Overhead{r.type},
                                     .object_kind = r.thread == 0 ? 0 : abi::thread_object});
    case jit:
      return put(abi::Jit{.operation = r.type});
    case memory:
      return put(abi::Memory{.operation = r.type,
                             .memory = abi::device_memory,
                             .address = r.address,
                             .time = static_cast<std::uint64_t>(r.start_ns)});
    default:
      return put(abi::Call{.function = static_cast<std::uint32_t>(name)});
  }
}

}  // namespace stepbench::stand_in
