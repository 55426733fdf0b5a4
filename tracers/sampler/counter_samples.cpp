#include "stepbench/tracers/sampler/counter_samples.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "stepbench/tracers/collect/user_state.hpp"
#include "stepbench/tracers/sampler/code_map.hpp"

namespace stepbench::sampler {
namespace {

constexpr std::size_t ring_pages = 32;
constexpr std::uint32_t caller_search_bytes = 512;
// The longest that a page fault takes: about the time to clear a huge page.
constexpr Ns longest_fault_ns = 400'000;

perf_event_attr sampling(std::uint64_t event, Ns period, std::uint32_t stack_bytes, bool kernel) {
  perf_event_attr attributes{};
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = event;
  attributes.sample_period = period;
  attributes.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  attributes.sample_regs_user = collect::sampled_registers;
  attributes.sample_stack_user = stack_bytes;
  attributes.exclude_kernel = !kernel;
  attributes.exclude_hv = 1;
  attributes.sample_id_all = attributes.context_switch =
      !kernel && event == PERF_COUNT_SW_CPU_CLOCK;
  return attributes;
}

}  // namespace

CounterSamples::CounterSamples(Ns period_ns, bool kernel_samples)
    : period_ns_{period_ns}, missed_{period_ns} {
  if (kernel_samples) {
    ticks_.emplace(sampling(PERF_COUNT_SW_CPU_CLOCK, period_ns, caller_search_bytes, true),
                   ring_pages);
    if (ticks_->error().empty()) return;
  }
  ticks_.emplace(sampling(PERF_COUNT_SW_CPU_CLOCK, period_ns, caller_search_bytes, false),
                 ring_pages);
  faults_.emplace(sampling(PERF_COUNT_SW_PAGE_FAULTS, 1, 8, false), ring_pages);
}

CounterSamples::Raw CounterSamples::parse(std::span<const std::uint64_t> body) {
  Raw raw{.time_ns = static_cast<Ns>(body[0])};
  collect::read_user_state(body.subspan(1), raw.registers, raw.stack);
  return raw;
}

void CounterSamples::add_missed(const std::vector<Ns>& instants) {
  for (const Ns time : instants) {
    while (recent_faults_.size() > 1 && recent_faults_[1].time_ns <= time)
      recent_faults_.pop_front();
    const Ns since_fault = recent_faults_.empty() ? -1 : time - recent_faults_.front().time_ns;
    Raw raw = since_fault >= 0 && since_fault < longest_fault_ns ? recent_faults_.front() : Raw{};
    raw.time_ns = time;
    raw_.add(std::move(raw));
  }
}

void CounterSamples::drain() {
  using Body = std::span<const std::uint64_t>;
  if (faults_) {
    faults_->drain([&](const perf_event_header& header, Body body) {
      if (header.type != PERF_RECORD_SAMPLE) return;
      constexpr Ns finest_ns = 20'000;
      if (!recent_faults_.empty() &&
          static_cast<Ns>(body[0]) - recent_faults_.back().time_ns < finest_ns)
        return;
      if (recent_faults_.size() == most_samples) recent_faults_.pop_front();
      recent_faults_.push_back(parse(body));
    });
  }
  ticks_->drain([&](const perf_event_header& header, Body body) {
    if (header.type == PERF_RECORD_LOST) {
      lost_ += static_cast<std::int64_t>(body[1]);
      missed_.forget();
    } else if (header.type == PERF_RECORD_SAMPLE) {
      if (faults_) add_missed(missed_.sampled(static_cast<Ns>(body[0])));
      raw_.add(parse(body));
    } else if (header.type == PERF_RECORD_SWITCH &&
               (header.misc & PERF_RECORD_MISC_SWITCH_OUT) != 0) {
      add_missed(missed_.switched_out(static_cast<Ns>(body[0])));
    } else if (header.type == PERF_RECORD_SWITCH) {
      missed_.switched_in(static_cast<Ns>(body[0]));
    }
  });
}

void CounterSamples::finish(Samples& samples) {
  drain();
  samples.refused = ticks_->error();
  samples.period_ns = period_ns_ * raw_.stride();
  CodeMap map;
  samples.interpreter = map.has_interpreter();
  std::map<std::tuple<std::string, std::string, Category>, std::uint32_t> known;
  for (const Raw& raw : raw_.items()) {
    CodeSite site = map.site_of(raw.registers, raw.stack);
    const auto [entry, added] = known.try_emplace({site.library, site.called_from, site.row},
                                                  static_cast<std::uint32_t>(known.size()));
    if (added) samples.sites.push_back(std::move(site));
    samples.code.push_back({raw.time_ns, entry->second});
  }
}

}  // namespace stepbench::sampler
