#include "stepbench/harness/worker.hpp"

#include <cstdint>
#include <exception>
#include <memory>
#include <utility>
#include <vector>

#include "stepbench/harness/compare/local_arms.hpp"
#include "stepbench/harness/compare/paired_round.hpp"
#include "stepbench/harness/compare/remote_arms.hpp"
#include "stepbench/harness/journal/journal.hpp"
#include "stepbench/harness/run/run.hpp"
#include "stepbench/harness/timing/watchdog.hpp"
#include "stepbench/result/json/messages.hpp"
#include "stepbench/support/interrupt.hpp"

namespace stepbench {
namespace {

void do_task(WorkerTask task, Channel& channel) {
  std::vector<std::unique_ptr<Workload>> owned;
  std::vector<Workload*> workloads;
  std::vector<Settings> parameters;
  for (const WorkloadRequest& request : task.workloads) {
    const ChosenWorkload chosen = choose_workload(request);
    if (owned.empty()) adopt_workload(chosen, task.run);
    workloads.push_back(owned.emplace_back(chosen.make()).get());
    parameters.push_back(chosen.recorded());
  }
  if (task.task == "run") return channel.send({"result", to_json(run(task.run, *workloads.at(0)))});

  const auto seed = static_cast<std::uint64_t>(task.seed);
  LocalArms arms{workloads, task.run, seed, std::move(parameters)};
  if (task.task == "serve") {
    serve_arm(arms, channel);
  } else if (const std::optional<Message> round = channel.receive()) {
    channel.send({"result", message_json(run_round(arms, read_message<RoundTask>(round->body),
                                                   task.run.journal))});
  }
}

}  // namespace

void work_for_parent(WorkerTask task) {
  Channel channel = channel_to_parent();
  Descriptor parents_journal{task.journal ? journal_descriptor : -1};
  Journal journal{std::move(parents_journal).moved_up_to(journal_descriptor + 1)};
  task.run.journal = &journal;
  set_timeout_listener([&](const std::string& cause) { channel.send({"timeout", cause}); });
  const InterruptGuard guard{Stops::any_request};
  try {
    do_task(std::move(task), channel);
  } catch (const InputError& error) {
    channel.send({"bad_input", error.what()});
  } catch (const Timeout& error) {
    channel.send({"timeout", error.what()});
  } catch (...) {
    channel.send({"failed", message_of(std::current_exception())});
  }
}

}  // namespace stepbench
