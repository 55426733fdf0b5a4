#include "stepbench/tracers/formats/nsys/read_export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>

#include <array>
#include "stepbench/tracers/formats/damage.hpp"
#include "stepbench/tracers/formats/nsys/names.hpp"
#include "stepbench/tracers/formats/nsys/process.hpp"
#include "stepbench/tracers/formats/nsys/waits.hpp"
#include "stepbench/tracers/formats/several_ranks.hpp"

// The tables and their numbers are those of NVIDIA's "SQLite Schema Reference" for Nsight Systems.
namespace stepbench::formats::nsys {
namespace {

constexpr std::string_view kernels = "CUPTI_ACTIVITY_KIND_KERNEL";
constexpr std::string_view copies = "CUPTI_ACTIVITY_KIND_MEMCPY";
constexpr std::string_view memsets = "CUPTI_ACTIVITY_KIND_MEMSET";
constexpr std::string_view graphs = "CUPTI_ACTIVITY_KIND_GRAPH_TRACE";
constexpr std::string_view calls = "CUPTI_ACTIVITY_KIND_RUNTIME";
constexpr std::string_view ranges = "NVTX_EVENTS";

// The two kinds of range, from a program and from an imported NVTXT file.
bool is_range(std::int64_t type) { return type == 59 || type == 60 || type == 70 || type == 71; }

class ExportReader {
 public:
  ExportReader(const Database& database, const Reading& reading)
      : database_{database}, reading_{reading} {}

  std::vector<TraceFile> read() {
    find_processes();
    read_device_work();
    read_calls();
    read_ranges();
    read_system_calls();
    read_overheads();
    add_waits(database_, [&](std::int64_t id) { return find(id); });
    read_thread_names();
    read_diagnostics();
    number_ranks();
    const Ns base_ns = session_start_ns();
    return finish_ranks(files_, [&](std::size_t i) {
      if (!others_.empty()) {
        files_[i].notes.push_back(fmt::format("left out {} process{} that ran nothing on a GPU",
                                              others_.size(), others_.size() == 1 ? "" : "es"));
      }
      processes_[i].builder().finish(base_ns);
    });
  }

 private:
  // Those that used a device. Failing that, those that called CUDA, or else those with ranges.
  void find_processes() {
    std::set<std::int64_t> keys;
    const auto add_from = [&](std::string_view table, std::string_view column) {
      for (Rows row = database_.select(table, {column, "eventType"}); row.next();) {
        if (table != ranges || is_range(row.integer(1))) keys.insert(process_key(row.integer(0)));
      }
    };
    for (const std::string_view table : {kernels, copies, memsets, graphs})
      add_from(table, "globalPid");
    if (keys.empty()) add_from(calls, "globalTid");
    if (keys.empty()) add_from(ranges, "globalTid");
    if (keys.empty()) {
      throw BadTrace(
          "this Nsight Systems export has no CUDA or NVTX events. Record with nsys profile "
          "--trace cuda,nvtx, and see the report's Diagnostics Summary if that was done");
    }
    check_rank_count(keys.size());
    for (const std::int64_t key : keys)
      by_key_[key] = &processes_.emplace_back(key, files_.emplace_back(), database_, reading_);
  }

  Process* find(std::int64_t global_id) const {
    const auto found = by_key_.find(process_key(global_id));
    return found == by_key_.end() ? nullptr : found->second;
  }

  // The same, for a row that shows that its process did something.
  Process* find_active(std::int64_t global_id) {
    Process* process = find(global_id);
    if (process == nullptr) others_.insert(process_key(global_id));
    return process;
  }

  // `name(process, row)` reads the three further columns, which count from 7.
  template <class Name>
  void read_work(std::string_view table, Origin origin,
                 const std::array<std::string_view, 3>& further, Name name) {
    for (Rows row = database_.select(
             table, {"start", "end", "globalPid", "deviceId", "streamId", "correlationId", "bytes",
                     further[0], further[1], further[2]});
         row.next();) {
      Process* process = find(row.integer(2));
      std::optional<RawEvent> event = process ? process->timed(row, origin) : std::nullopt;
      if (!event) continue;
      event->name = name(*process, row);
      event->lane = process->stream(row.integer(3), row.integer(4));
      if (row.has(5)) event->correlation = correlation_of(row.integer(5));
      event->set_amount(row.integer(6));
      process->add(*event);
      devices_.try_emplace(process, row.integer(3));
    }
  }

  void read_device_work() {
    read_work(kernels, Origin::kernel, {"demangledName", "shortName"},
              [](Process& process, const Rows& row) {
                return process.string(row.string_id(row.has(7) ? 7 : 8));
              });
    read_work(copies, Origin::copy, {"copyKind", "srcKind", "dstKind"},
              [](Process& process, const Rows& row) {
                const auto memory = [&](int column) {
                  return row.has(column) ? row.integer(column) : -1;
                };
                return process.intern(copy_name(row.integer(7), memory(8), memory(9)));
              });
    read_work(memsets, Origin::memset, {"memKind"}, [](Process& process, const Rows& row) {
      return process.intern(memset_name(row.has(7) ? row.integer(7) : -1));
    });
    // A graph that was traced whole has no rows for its kernels.
    read_work(graphs, Origin::kernel, {"graphId"}, [](Process& process, const Rows& row) {
      return process.intern(fmt::format("CUDA graph {}", row.integer(7)));
    });
    for (Rows row = database_.select("TARGET_INFO_GPU", {"cuDevice", "id", "name"}); row.next();) {
      for (const auto& [process, device] : devices_) {
        std::string& name = process->file().source.device;
        if (name.empty() || device == row.integer(row.has(0) ? 0 : 1))
          name = process->builder().name(process->intern(row.text(2)));
      }
    }
  }

  void read_calls() {
    constexpr std::int64_t backtrace = 67;  // repeats the row of its call
    for (Rows row = database_.select(
             calls, {"start", "end", "globalTid", "nameId", "correlationId", "eventClass"});
         row.next();) {
      Process* process = row.integer(5) == backtrace ? nullptr : find_active(row.integer(2));
      auto event = process ? process->timed(row, Origin::device_call) : std::nullopt;
      if (!event) continue;
      event->name = process->string(row.string_id(3), true);
      event->lane = process->thread(row.integer(2));
      if (row.has(4)) event->correlation = correlation_of(row.integer(4));
      if (may_wait(process->builder().name(event->name)))
        process->waiting_calls[event->correlation] = event->name;
      process->add(*event);
    }
  }

  void read_ranges() {
    constexpr std::int64_t names_thread = 39;
    constexpr std::string_view mpi_thread = "MPI Rank ";
    for (Rows row =
             database_.select(ranges, {"start", "end", "globalTid", "eventType", "text", "textId"});
         row.next();) {
      const std::int64_t type = row.integer(3);
      if (type == names_thread && row.text(4).starts_with(mpi_thread))
        mpi_ranks_[find(row.integer(2))] = number_in(row.text(4));
      Process* process = is_range(type) ? find_active(row.integer(2)) : nullptr;
      if (process == nullptr) continue;
      if (!row.has(1)) {
        ++process->file().trace.quality["unmatched_ranges"];
      } else if (const auto event = process->timed(row, Origin::marker)) {
        add_range(*process, *event, row);
      }
    }
  }

  static void add_range(Process& process, RawEvent event, const Rows& row) {
    TraceBuilder& builder = process.builder();
    const RangeText text = split_range_text(
        row.has(4) || !row.has(5) ? row.text(4) : builder.name(process.string(row.string_id(5))));
    event.name = process.intern(text.name.empty() ? "unnamed" : text.name);
    event.lane = process.thread(row.integer(2));
    if (text.sequence_number) {
      event.origin = Origin::op;
      builder.add_sequence_number(event, *text.sequence_number);
    }
    builder.set_detail(event, {.shapes = text.shapes, .name = builder.name(event.name)});
    process.add(event);
  }

  // Calls `add(process, event)` for the table's rows on threads that have other events already.
  template <class Add>
  void read_on_known_threads(std::string_view table, Origin origin, Add add) {
    for (Rows row = database_.select(table, {"start", "end", "globalTid", "nameId"}); row.next();) {
      Process* process = find(row.integer(2));
      const auto lane = process ? process->known_thread(row.integer(2)) : std::nullopt;
      auto event = lane ? process->timed(row, origin) : std::nullopt;
      if (!event) continue;
      event->name = process->string(row.string_id(3));
      event->lane = *lane;
      add(*process, *event);
    }
  }

  void read_system_calls() {
    read_on_known_threads(
        "OSRT_API", Origin::system_call,
        [](Process& process, const RawEvent& event) { process.add_within_others(event); });
  }

  void read_overheads() {
    for (const std::string_view table : {"PROFILER_OVERHEAD", "CUPTI_ACTIVITY_KIND_OVERHEAD"}) {
      read_on_known_threads(table, Origin::overhead, [](Process& process, const RawEvent& event) {
        process.builder().add_overhead(event, true);
      });
    }
  }

  void read_thread_names() {
    for (Rows row = database_.select("ThreadNames", {"globalTid", "nameId"}); row.next();) {
      Process* process = find(row.integer(0));
      const auto id = process ? process->known_thread(row.integer(0)) : std::nullopt;
      if (!id) continue;
      TraceBuilder& builder = process->builder();
      const Lane& lane = builder.lanes()[*id];
      builder.lanes().name_thread(lane.process, lane.thread,
                                  builder.name(process->string(row.string_id(1))));
    }
  }

  // A message may quote the command or the environment, so its words are not passed on.
  void read_diagnostics() {
    constexpr std::int64_t warning = 2;
    constexpr std::int64_t error = 3;
    for (Rows row = database_.select("DIAGNOSTIC_EVENT", {"severity", "text", "globalPid"});
         row.next();) {
      if (row.integer(0) != warning && row.integer(0) != error) continue;
      const std::string_view text = row.text(1);
      const auto mentions = [&](std::string_view word) { return text.find(word) != text.npos; };
      const char* kind = mentions("CUDA") || mentions("CUPTI") ? "CUDA"
                         : mentions("NVTX")                    ? "NVTX"
                                                               : nullptr;
      const Rule* rule = reading_.rules.find(Subject::message, text);
      if (kind == nullptr || (rule != nullptr ? rule->is != Is::loss : row.integer(0) != error))
        continue;
      for (const auto& [key, process] : by_key_) {
        if (low_id(process_key(row.integer(2))) != 0 && process_key(row.integer(2)) != key)
          continue;
        note_loss(
            process->file(),
            fmt::format("Nsight Systems says that it failed to trace {0} or may have lost {0} "
                        "events; its Diagnostics Summary has the reason",
                        kind));
      }
    }
  }

  // As MPI numbers them, or else in the order of their process ids.
  void number_ranks() {
    for (Rows row = database_.select("MPI_RANKS", {"globalTid", "rank"}); row.next();)
      mpi_ranks_[find(row.integer(0))] = row.integer(1);
    std::set<std::int64_t> numbers;
    for (Process& process : processes_) {
      if (const auto rank = mpi_ranks_[&process]) numbers.insert(*rank);
    }
    const bool stated = numbers.size() == processes_.size();
    if (!stated && processes_.size() == 1) return;
    for (std::size_t i = 0; i < files_.size(); ++i) {
      files_[i].source.rank = stated ? *mpi_ranks_[&processes_[i]] : static_cast<std::int64_t>(i);
      files_[i].rank_is_position = !stated;
    }
  }

  Ns session_start_ns() const {
    Rows row = database_.select("TARGET_INFO_SESSION_START_TIME", {"utcEpochNs"});
    return row.next() ? std::clamp<Ns>(row.integer(0), 0, max_time_ns) : 0;
  }

  const Database& database_;
  const Reading& reading_;
  std::deque<TraceFile> files_;
  std::deque<Process> processes_;
  std::map<std::int64_t, Process*> by_key_;
  std::set<std::int64_t> others_;
  std::map<Process*, std::int64_t> devices_;  // the first that each used
  std::map<const Process*, std::optional<std::int64_t>> mpi_ranks_;
};

}  // namespace

std::vector<TraceFile> read_export(const Database& database, const Reading& reading) {
  return ExportReader{database, reading}.read();
}

}  // namespace stepbench::formats::nsys
