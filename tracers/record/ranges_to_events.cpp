#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "stepbench/support/encoding.hpp"
#include "stepbench/trace/activity.hpp"
#include "stepbench/tracers/formats/rules/classify.hpp"
#include "stepbench/tracers/record/recorded_trace.hpp"

namespace stepbench::record {
namespace {

bool is_primitive(const Range& range) { return range.domain.starts_with("dnnl"); }

// Newer oneDNN has a domain for each kind, "dnnl.exec.convolution"; older names the task after it.
std::string_view kind_of(const Range& primitive) {
  const std::size_t dot = primitive.domain.rfind('.');
  return dot == std::string_view::npos ? primitive.name : primitive.domain.substr(dot + 1);
}

// oneDNN marks a primitive on the thread that calls it, and again on each thread of its pool that
// has a share in it. A pool's thread is one whose primitives mostly start within another thread's.
std::set<std::int32_t> pool_threads(std::vector<Range> ranges) {
  std::erase_if(ranges, [](const Range& range) { return !is_primitive(range) || !range.end_ns; });
  std::ranges::sort(ranges, {}, &Range::start_ns);
  std::map<std::pair<std::int32_t, std::string_view>, const Range*> outermost;
  std::map<std::int32_t, std::int64_t> balance;
  for (const Range& range : ranges) {
    const Range*& outer = outermost[{range.process, kind_of(range)}];
    if (outer == nullptr || *outer->end_ns <= range.start_ns) outer = &range;
    const bool inside = outer->thread != range.thread && *range.end_ns <= *outer->end_ns;
    balance[range.thread] += inside ? 1 : -4;
  }
  std::set<std::int32_t> threads;
  for (const auto& [thread, votes] : balance) {
    if (votes > 0) threads.insert(thread);
  }
  return threads;
}

std::pair<std::string, Category> meaning_of(const Range& range, bool in_pool) {
  if (!is_primitive(range)) {
    // These only group other ranges, as do our own around a step and around the measured steps.
    const bool groups = range.frame || range.across_threads ||
                        (range.domain == "stepbench" && range.name == "measured");
    return {valid_utf8(range.name),
            groups ? Category::group
                   : formats::host_meaning(range.name, formats::Origin::unknown).category};
  }
  const std::string kind = valid_utf8(kind_of(range));
  if (in_pool) return {kind + std::string{pool_share_suffix}, Category::group};
  if (range.domain.find("create") != std::string_view::npos)
    return {"create " + kind, Category::compile};
  return {kind, kind == "reorder" ? Category::transfer : Category::host_ops};
}

}  // namespace

void add_ranges(const LogContents& log, std::int32_t root, Trace& trace) {
  std::map<std::int32_t, TrackId> tracks;
  const auto track_of = [&](std::int32_t thread) {
    const auto [entry, added] = tracks.try_emplace(thread);
    if (!added) return entry->second;
    const auto given = log.thread_names.find(thread);
    const auto known = trace.activity->threads.find(thread);
    const std::string name =
        given != log.thread_names.end()
            ? std::string{given->second}
            : fmt::format("{} {}",
                          known == trace.activity->threads.end() ? "thread" : known->second.name,
                          thread);
    return entry->second = trace.add_track({.name = valid_utf8(name), .id = thread});
  };
  track_of(root);

  // Such a range may overlap any of a thread's own, so it gets a track beside that thread's.
  const auto track_across = [&](std::int32_t thread) {
    const std::string name = "from " + trace.tracks[track_of(thread)].name + " to other threads";
    const auto [entry, added] = tracks.try_emplace(-thread);
    return added ? entry->second = trace.add_track({.name = name, .id = -thread}) : entry->second;
  };

  const std::set<std::int32_t> pool = pool_threads(log.ranges);
  trace.quality["dropped_ranges"] = log.dropped;
  trace.quality["unfinished_ranges"] = 0;
  for (const Range& range : log.ranges) {
    if (!range.end_ns) {
      ++trace.quality["unfinished_ranges"];
      continue;
    }
    const auto [name, category] = meaning_of(range, pool.contains(range.thread));
    trace.events.push_back(
        {range.start_ns, *range.end_ns, trace.names.intern(name),
         range.across_threads ? track_across(range.thread) : track_of(range.thread), category});
  }
  trace.observed[Category::host_ops] = !trace.events.empty();
}

}  // namespace stepbench::record
