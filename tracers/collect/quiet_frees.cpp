#include "stepbench/tracers/collect/quiet_frees.hpp"

#include <array>
#include <mutex>
#include <utility>

#include "stepbench/support/large_blocks.hpp"
#include "stepbench/tracers/collect/import_patch.hpp"

namespace stepbench {
namespace {

__thread int quiet_scopes_here __attribute__((tls_model("initial-exec"))) = 0;
void (*real_free)(void*) = nullptr;

std::mutex quiet_mutex;
int quiet_scopes = 0;
const collect::ImportPatch* free_patch = nullptr;

void free_quietly(void* block) {
  real_free(quiet_scopes_here > 0 ? shrunk_if_mapped(block) : block);
}

}  // namespace

QuietFrees::QuietFrees() {
  static const std::array redirections{
      collect::Redirection{"free", reinterpret_cast<void*>(free_quietly)}};
  const std::scoped_lock lock{quiet_mutex};
  if (real_free == nullptr)
    real_free = reinterpret_cast<void (*)(void*)>(collect::definition_of("free"));
  // With another allocator, as under a sanitizer, there are no such thresholds.
  if (quiet_scopes == 0 && real_free != nullptr && new_uses_malloc())
    free_patch = new collect::ImportPatch{redirections};
  ++quiet_scopes;
  ++quiet_scopes_here;
}

QuietFrees::~QuietFrees() {
  const std::scoped_lock lock{quiet_mutex};
  --quiet_scopes_here;
  if (--quiet_scopes == 0) delete std::exchange(free_patch, nullptr);
}

}  // namespace stepbench
