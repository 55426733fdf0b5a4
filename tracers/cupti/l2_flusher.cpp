#include "stepbench/tracers/cupti/l2_flusher.hpp"

#include <bit>

#include "stepbench/tracers/cupti/driver_api.hpp"

namespace stepbench::cuda {

L2Flusher::Buffer L2Flusher::new_buffer(void* context) const {
  const DriverApi& api = contexts_.api();
  int device = 0;
  int l2_bytes = 0;
  api.check(api.current_device(&device), "finding the GPU");
  api.check(api.attribute(&l2_bytes, l2_bytes_attribute, device), "reading the L2 cache's size");
  const std::size_t bytes = 2 * static_cast<std::size_t>(l2_bytes);
  std::uint64_t address = 0;
  api.check(api.allocate(&address, bytes), "allocating memory to flush the L2 cache with");
  Owned memory{std::bit_cast<void*>(address), [&api, context](void* block) {
                 const InContext current{api, context};
                 api.free(std::bit_cast<std::uint64_t>(block));
               }};
  return {new_stream(api, context), std::move(memory), bytes};
}

void L2Flusher::flush() {
  const DriverApi& api = contexts_.api();
  for (void* context : contexts_.all()) {
    const InContext current{api, context};
    Buffer& buffer = buffers_[context];
    if (!buffer.memory) buffer = new_buffer(context);
    api.check(api.fill_on_stream(std::bit_cast<std::uint64_t>(buffer.memory.get()), 0, buffer.bytes,
                                 buffer.stream.get()),
              "flushing the L2 cache");
    contexts_.synchronize({{context, buffer.stream.get()}});
  }
}

}  // namespace stepbench::cuda
