#include "stepbench/tracers/collect/descriptor_room.hpp"

#include <algorithm>
#include <filesystem>
#include <iterator>

namespace stepbench::collect {
namespace {

// The kernel's table for a process is as large as its highest descriptor.
constexpr rlim_t highest_descriptor = 1 << 16;

}  // namespace

DescriptorRoom::DescriptorRoom() {
  getrlimit(RLIMIT_NOFILE, &usual_);
  const rlimit raised{usual_.rlim_max, usual_.rlim_max};
  const rlim_t most = setrlimit(RLIMIT_NOFILE, &raised) == 0 ? usual_.rlim_max : usual_.rlim_cur;
  std::error_code ignored;
  const std::int64_t open =
      std::distance(std::filesystem::directory_iterator{"/proc/self/fd", ignored}, {});
  const auto below = static_cast<std::int64_t>(std::min(usual_.rlim_cur, highest_descriptor));
  const auto above = static_cast<std::int64_t>(std::min(most, highest_descriptor)) - below;
  size_ = above + std::max<std::int64_t>(below - open, 0) / 2;
}

DescriptorRoom::~DescriptorRoom() { setrlimit(RLIMIT_NOFILE, &usual_); }

Descriptor DescriptorRoom::keep(Descriptor descriptor) const {
  if (usual_.rlim_cur >= highest_descriptor) return descriptor;
  return std::move(descriptor).moved_up_to(static_cast<int>(usual_.rlim_cur));
}

}  // namespace stepbench::collect
