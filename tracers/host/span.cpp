#include "stepbench/tracers/host/span.hpp"

namespace stepbench {
namespace {

bool mark(host::RecordKind kind, const char* name, std::int64_t value) {
  const host::TickSource source = host::tick_source.load(std::memory_order_relaxed);
  if (source == host::TickSource::off) return false;
  host::append({host::ticks(source), value, name, Category::group, kind});
  return true;
}

}  // namespace

void trace_counter(SpanName name, std::int64_t value) noexcept {
  mark(host::RecordKind::counter, name.c_str(), value);
}

std::int64_t begin_flow(SpanName name) noexcept {
  static std::atomic<std::int64_t> last_id{0};
  const std::int64_t id = last_id.fetch_add(1, std::memory_order_relaxed) + 1;
  return mark(host::RecordKind::flow_out, name.c_str(), id) ? id : 0;
}

void end_flow(std::int64_t id) noexcept {
  if (id != 0) mark(host::RecordKind::flow_in, "", id);
}

}  // namespace stepbench
