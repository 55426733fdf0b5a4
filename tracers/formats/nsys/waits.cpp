#include "stepbench/tracers/formats/nsys/waits.hpp"

#include <map>
#include <optional>
#include <tuple>

namespace stepbench::formats::nsys {
namespace {

bool name_has(std::string_view name, std::string_view part) { return name.find(part) != name.npos; }

// The calls of cudaEventRecord. An event is recorded again and again, and newer exports number each
// time in `eventSyncId`. Otherwise a wait is for the last record before it.
class EventRecords {
 public:
  struct Record {
    std::uint32_t call;
    std::int64_t stream;
  };

  explicit EventRecords(const Database& database) {
    for (Rows row =
             database.select("CUPTI_ACTIVITY_KIND_CUDA_EVENT",
                             {"globalPid", "eventId", "eventSyncId", "correlationId", "streamId"});
         row.next();) {
      const std::int64_t process = process_key(row.integer(0));
      const Record record{correlation_of(row.integer(3)), row.integer(4)};
      by_event_[{process, row.integer(1), record.call}] = record;
      if (row.has(2)) by_sync_id_[{process, row.integer(1), row.integer(2)}] = record;
    }
  }

  std::optional<Record> find(std::int64_t process, std::int64_t event,
                             std::optional<std::int64_t> sync_id,
                             std::uint32_t waiting_call) const {
    if (sync_id) {
      const auto exact = by_sync_id_.find({process, event, *sync_id});
      if (exact != by_sync_id_.end()) return exact->second;
    }
    auto last = by_event_.lower_bound({process, event, waiting_call});
    if (last == by_event_.begin()) return std::nullopt;
    const auto& [key, record] = *--last;
    const bool same = std::get<0>(key) == process && std::get<1>(key) == event;
    return same ? std::optional{record} : std::nullopt;
  }

 private:
  using Key = std::tuple<std::int64_t, std::int64_t, std::int64_t>;
  std::map<Key, Record> by_event_, by_sync_id_;
};

}  // namespace

bool may_wait(std::string_view call) {
  return name_has(call, "Synchronize") || name_has(call, "StreamWaitEvent");
}

// A row's own `syncType` is wrong or absent in many exports, so its call's name decides.
void add_waits(const Database& database, const std::function<Process*(std::int64_t)>& find) {
  constexpr std::int64_t no_stream = 4294967295;
  const EventRecords records{database};
  for (Rows row = database.select(
           "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION",
           {"globalPid", "correlationId", "deviceId", "streamId", "eventId", "eventSyncId"});
       row.next();) {
    Process* process = find(row.integer(0));
    if (process == nullptr || row.integer(2) < 0 || row.integer(2) > 1 << 30) continue;
    const auto call = process->waiting_calls.find(correlation_of(row.integer(1)));
    if (call == process->waiting_calls.end()) continue;
    const std::string& name = process->builder().name(call->second);
    DeviceWait wait{.device = static_cast<std::int32_t>(row.integer(2)), .call = call->first};
    if (name_has(name, "Event")) {
      const auto record =
          records.find(process_key(row.integer(0)), row.integer(4),
                       row.has(5) ? std::optional{row.integer(5)} : std::nullopt, wait.call);
      if (!record) continue;
      wait.record = record->call;
      wait.awaited_stream = record->stream;
      if (name_has(name, "StreamWait")) {
        wait.kind = LinkKind::stream_wait;
        wait.waiting_stream = row.integer(3);
      }
    } else if (name_has(name, "Stream")) {
      wait.awaited_stream = row.integer(3);
    } else {
      wait.kind = LinkKind::device_sync;
    }
    if (wait.awaited_stream != no_stream && wait.waiting_stream != no_stream)
      process->builder().links().add(wait);
  }
}

}  // namespace stepbench::formats::nsys
