#include "stepbench/tracers/record/range_log.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "stepbench/support/errors.hpp"

namespace stepbench::record {
namespace {

std::size_t log_bytes(std::size_t capacity) {
  return sizeof(SharedLog) + capacity * sizeof(LogEntry);
}

}  // namespace

RangeLog::RangeLog(std::size_t capacity, bool paused)
    : capacity_{capacity}, started_paused_{paused}, file_{memfd_create("stepbench", MFD_CLOEXEC)} {
  void* memory = MAP_FAILED;
  if (file_ && ftruncate(file_.get(), static_cast<off_t>(log_bytes(capacity))) == 0) {
    memory = mmap(nullptr, log_bytes(capacity), PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
  }
  if (memory == MAP_FAILED) throw Error("cannot make the log for the ranges: " + errno_message());
  log_ = static_cast<SharedLog*>(memory);
  log_->capacity = capacity;
  log_->paused_from_ns = paused ? 1 : 0;
}

RangeLog::~RangeLog() { munmap(log_, log_bytes(capacity_)); }

std::string RangeLog::path() const { return fmt::format("/proc/{}/fd/{}", getpid(), file_.get()); }

std::optional<Ns> RangeLog::paused_from_ns() const {
  const Ns time = log_->paused_from_ns;
  return time == 0 ? std::nullopt : std::optional{time};
}

// A program that crashes may have written anything here, so nothing is trusted.
std::string_view RangeLog::text_of(NameSlot slot) const {
  const std::size_t offset = log_->name_offsets[slot % SharedLog::name_slots];
  if (offset >= log_->name_bytes.size() - SharedLog::longest_name) return "";
  const char* text = &log_->name_bytes[offset];
  return {text, strnlen(text, SharedLog::longest_name)};
}

LogContents RangeLog::read(Ns start_ns, Ns end_ns) const {
  const std::size_t claimed = log_->claimed;
  const std::size_t count = std::min(claimed, capacity_);
  LogContents contents{.dropped = static_cast<std::int64_t>(claimed - count)};
  std::vector<std::pair<Ns, bool>> controls{{start_ns, !started_paused_}};
  for (const LogEntry& entry : std::span{log_->entries(), count}) {
    const EntryKind kind = entry.kind.load(std::memory_order_acquire);
    if (kind == EntryKind::unwritten || entry.start_ns < start_ns || entry.start_ns > end_ns)
      continue;
    if (kind == EntryKind::thread_name) {
      contents.thread_names[entry.thread] = text_of(entry.name);
    } else if (kind == EntryKind::range || kind == EntryKind::frame || kind == EntryKind::event) {
      const Ns end =
          kind == EntryKind::event && entry.end_ns == 0 ? entry.start_ns : entry.end_ns.load();
      contents.ranges.push_back(
          {entry.start_ns, end < entry.start_ns || end > end_ns ? std::nullopt : std::optional{end},
           entry.process, entry.thread, entry.name == 0 ? "(too many names)" : text_of(entry.name),
           text_of(entry.domain), kind == EntryKind::frame, entry.ended_elsewhere});
    } else {
      controls.emplace_back(entry.start_ns, kind == EntryKind::resume);
    }
  }
  if (contents.dropped > 0) end_ns = std::clamp<Ns>(log_->full_from_ns, start_ns, end_ns);
  controls.emplace_back(end_ns, false);
  std::ranges::stable_sort(controls, {}, &std::pair<Ns, bool>::first);
  std::optional<Ns> since;
  for (const auto& [time, on] : controls) {
    if (!on && since && *since < time) contents.recording.emplace_back(*since, time);
    since = on ? std::optional{since.value_or(time)} : std::nullopt;
  }
  return contents;
}

}  // namespace stepbench::record
