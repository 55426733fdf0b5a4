#include "stepbench/harness/compare/remote_arms.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "stepbench/harness/compare/other_threads.hpp"
#include "stepbench/ledger/figures/figures.hpp"
#include "stepbench/result/json/messages.hpp"
#include "stepbench/result/json/result_json.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

// CPUs differ in speed from moment to moment, so the arms must take their turns on the same one.
// This moves the thread to that CPU and then restores its affinity, so that neither it nor the
// threads that it starts stay pinned.
void move_to_cpu(int cpu) {
  cpu_set_t allowed;
  if (cpu < 0 || sched_getcpu() == cpu || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return;
  if (CPU_ISSET(cpu, &allowed) == 0) return;
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(cpu, &one);
  sched_setaffinity(0, sizeof one, &one);
  sched_setaffinity(0, sizeof allowed, &allowed);
}

std::vector<double> numbers_in(const std::string& text) {
  std::vector<double> numbers;
  for (const std::string& word : split(trim(text), ' ')) numbers.push_back(parse_number(word));
  return numbers;
}

}  // namespace

WorkerProcesses start_arms(const std::vector<WorkloadRequest>& arms, const RunOptions& options,
                           std::uint64_t seed) {
  WorkerProcesses workers(arms.size());
  std::vector<std::size_t> order(arms.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937_64{seed});
  for (const std::size_t arm : order) {
    const auto words = worker_words({.task = "serve", .workloads = {arms[arm]}, .run = options});
    workers[arm] = std::make_unique<WorkerProcess>(arms[arm].program, words, -1, arms[arm].place);
  }
  return workers;
}

RemoteArms::RemoteArms(const WorkerProcesses& workers) : workers_{workers}, cpu_{sched_getcpu()} {
  for (const auto& worker : workers_) {
    bursty_ |= worker->receive() == "bursty";
    if (has_threads(worker->id())) worker->freeze();
  }
}

std::string RemoteArms::ask(std::size_t arm, const Message& message) {
  WorkerProcess& worker = *workers_[arm];
  worker.send(message);
  std::string answer = worker.receive();
  if (has_threads(worker.id())) worker.freeze();
  return answer;
}

// Release 0.1 reads only the first five fields. It traces the lead-in too, and answers a probe with
// a sample.
std::string RemoteArms::ask_for(std::size_t arm, const Block& block, bool probe) {
  return ask(arm,
             {"block", fmt::format("{} {} {} {:d} {} {} {:d} {:d}", block.skip,
                                   block.lead_in + block.samples, block.calls_per_sample,
                                   block.traced, cpu_, block.lead_in, probe, block.on_device)});
}

std::vector<double> RemoteArms::run(std::size_t arm, const Block& block) {
  return numbers_in(ask_for(arm, block, false));
}

Probe RemoteArms::probe(std::size_t arm) {
  const std::string answer = ask_for(arm, {}, true);
  return answer.starts_with('{') ? read_message<Probe>(answer) : Probe{};
}

std::vector<Result> RemoteArms::finish(std::vector<Measurement> measurements, bool explain) {
  std::vector<Result> results;
  for (std::size_t arm = 0; arm < size(); ++arm) {
    // The samples travel as a result, which every release can read.
    const std::string facts = to_json(figures_of(std::move(measurements[arm])));
    results.push_back(result_from_json(ask(arm, {explain ? "explain" : "finish", facts})));
  }
  return results;
}

Result serve_arm(Arms& arm, Channel& channel, std::int64_t warmup) {
  channel.send({"ready", arm.bursty() ? "bursty" : ""});
  while (const std::optional<Message> message = channel.receive()) {
    if (message->kind != "block") {
      const Facts facts = result_from_json(message->body);
      std::vector<Result> results = arm.finish({Measurement{facts}}, message->kind == "explain");
      channel.send({"result", to_json(results.front())});
      return std::move(results.front());
    }
    std::vector<double> fields = numbers_in(message->body);
    fields.resize(8);
    const auto whole = [&](std::size_t i) { return static_cast<std::int64_t>(fields[i]); };
    move_to_cpu(static_cast<int>(whole(4)));
    if (whole(6) != 0) {
      const Probe probe = arm.probe(0);
      if (warmup > 1) arm.run(0, {.skip = std::exchange(warmup, 0) - 2});
      channel.send({"probe", message_json(probe)});
      continue;
    }
    std::string samples;
    for (const double sample : arm.run(0, {whole(0), whole(5), whole(1) - whole(5), whole(2),
                                           whole(3) != 0, whole(7) != 0})) {
      samples += fmt::format("{} ", sample);
    }
    channel.send({"samples", samples});
  }
  return {};
}

}  // namespace stepbench
