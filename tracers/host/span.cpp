#include "stepbench/tracers/host/span.hpp"

#include "stepbench/tracers/vendor/vendor_tools.hpp"

namespace stepbench {

std::atomic<bool> host::work_wanted{false};

std::int64_t host::open_slowly(TickSource& source, const char* name) noexcept {
  if (source == TickSource::annotated && !vendor::begin_range(name)) {
    source = TickSource::monotonic_clock;
  }
  return now_ns();
}

std::int64_t host::close_slowly(TickSource source) noexcept {
  const Ns end = now_ns();
  if (source == TickSource::annotated) vendor::end_range();
  return end;
}

bool host::mark(RecordKind kind, const char* name, std::int64_t value) noexcept {
  const host::TickSource source = host::tick_source.load(std::memory_order_relaxed);
  if (source == host::TickSource::off) return false;
  host::append({host::ticks(source), value, name, Category::group, kind});
  return true;
}

void trace_counter(SpanName name, std::int64_t value) noexcept {
  host::mark(host::RecordKind::counter, name.c_str(), value);
}

std::int64_t begin_flow(SpanName name) noexcept {
  static std::atomic<std::int64_t> last_id{0};
  const std::int64_t id = last_id.fetch_add(1, std::memory_order_relaxed) + 1;
  return host::mark(host::RecordKind::flow_out, name.c_str(), id) ? id : 0;
}

void end_flow(std::int64_t id) noexcept {
  if (id != 0) host::mark(host::RecordKind::flow_in, "", id);
}

}  // namespace stepbench
