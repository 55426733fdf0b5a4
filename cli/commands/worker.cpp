// `bench worker`: what --processes and compare start in each fresh process. It is not for users.

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include <csignal>

#include "stepbench/cli/commands.hpp"
#include "stepbench/cli/processes/remote_arms.hpp"
#include "stepbench/cli/run_flags.hpp"
#include "stepbench/harness/compare/local_arms.hpp"
#include "stepbench/harness/compare/paired_round.hpp"
#include "stepbench/harness/run/run.hpp"
#include "stepbench/support/interrupt.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::cli {
namespace {

// Arms that carry their parameters into their results.
class ChosenArms final : public Arms {
 public:
  ChosenArms(std::vector<ChosenWorkload> chosen, const RunOptions& options, std::uint64_t seed)
      : chosen_{std::move(chosen)}, arms_{make_all(), options, seed} {}

  std::size_t size() const override { return arms_.size(); }
  bool bursty() const override { return arms_.bursty(); }
  std::vector<double> run(std::size_t arm, const Block& block) override {
    return arms_.run(arm, block);
  }

  void finish(std::vector<Result>& results, bool explain) override {
    for (std::size_t i = 0; i < size(); ++i) results[i].parameters = chosen_[i].parameters.values();
    arms_.finish(results, explain);
  }

 private:
  std::vector<Workload*> make_all() {
    std::vector<Workload*> all;
    all.reserve(chosen_.size());
    for (const ChosenWorkload& one : chosen_)
      all.push_back(workloads_.emplace_back(one.spec.make(one.parameters)).get());
    return all;
  }

  std::vector<ChosenWorkload> chosen_;
  std::vector<std::unique_ptr<Workload>> workloads_;
  LocalArms arms_;
};

void do_task(const Arguments& arguments, Channel& channel) {
  std::vector<ChosenWorkload> chosen;
  for (const Arguments& arm : arm_arguments(arguments)) chosen.push_back(choose_workload(arm));
  const RunOptions options = run_options(arguments, chosen.at(0));
  const std::string task = arguments.text("task").value_or("");
  if (task == "run") {
    return channel.send(
        {"result", to_json(run(options, *chosen[0].spec.make(chosen[0].parameters)))});
  }
  const auto seed = static_cast<std::uint64_t>(arguments.parsed("seed", parse_integer).value_or(0));
  ChosenArms arms{std::move(chosen), options, seed};
  if (task == "serve") return serve_arm(arms, channel);
  channel.send({"result", to_json(run_round(arms, {.duration_ns = options.max_time.count(),
                                                   .warmup = options.warmup,
                                                   .pilot = task == "pilot",
                                                   .cold_cache = options.cold_cache,
                                                   .seed = seed}))});
}

int work(const Arguments& arguments) {
  struct stat status{};
  if (fstat(worker_descriptor, &status) != 0 || !S_ISSOCK(status.st_mode)) {
    throw InputError("bench worker is started by bench itself");
  }
  fcntl(worker_descriptor, F_SETFD, FD_CLOEXEC);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  Channel channel{Descriptor{worker_descriptor}};
  const InterruptGuard guard;
  try {
    do_task(arguments, channel);
  } catch (const InputError& error) {
    channel.send({"bad_input", error.what()});
  } catch (...) {
    channel.send({"failed", message_of(std::current_exception())});
  }
  return exit_done;
}

}  // namespace

Command worker_command() {
  return {"worker", "",
          joined({{{"task", "run|pilot|round|serve", ""},
                   {"arm", "WORKLOAD", "", FlagKind::repeated},
                   {"arm-set", "ARM=KEY=VALUE", "", FlagKind::repeated},
                   {"seed", "N", ""}},
                  run_flags()}),
          work};
}

}  // namespace stepbench::cli
