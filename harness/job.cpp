#include "stepbench/harness/job.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "stepbench/support/descriptor.hpp"
#include "stepbench/support/environment.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/support/input_file.hpp"
#include "stepbench/support/output_folder.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench {
namespace {

struct Launcher {
  const char* rank;
  const char* size;
  const char* id;
};

// In order of precedence, since srun may start torchrun. Slurm's SLURM_NTASKS is not used, because
// it is also set for the single process that runs a batch script.
constexpr std::array launchers{
    Launcher{"RANK", "WORLD_SIZE", "TORCHELASTIC_RUN_ID"},
    Launcher{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE"},
    Launcher{"PMI_RANK", "PMI_SIZE", "SLURM_JOB_ID"},
    Launcher{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID"},
};

// Whether Slurm started this process, or an ancestor, without a terminal.
bool is_plain_slurm_task() {
  if (Descriptor{::open("/dev/tty", O_RDONLY | O_CLOEXEC)}) return false;
  for (std::string id = "self"; id != "0";) {
    const std::string stat = read_system_file("/proc/" + id + "/stat");  // ID (NAME) STATE PARENT …
    if (stat.find("(slurmstepd") != std::string::npos) return true;
    const std::vector<std::string> fields = split(stat.substr(stat.rfind(')') + 1), ' ');
    id = fields.size() > 2 ? fields[2] : "0";
  }
  return false;
}

// The shell of `srun --pty` or of salloc is task 0 of a step whose other tasks run nothing. An srun
// inside that shell may pass SLURM_PTY_PORT on to real ranks.
bool is_interactive_shell() {
  constexpr double first_special_step = 0xfffffff0;
  if (to_number(environment("SLURM_STEP_ID")) >= first_special_step) return true;
  return !environment("SLURM_PTY_PORT").empty() && environment("SLURM_PROCID") == "0" &&
         !is_plain_slurm_task();
}

}  // namespace

std::optional<Job> current_job() {
  constexpr double most_ranks = 1e9;
  for (const Launcher& launcher : launchers) {
    const double rank = to_number(environment(launcher.rank)).value_or(-1);
    const double size = to_number(environment(launcher.size)).value_or(0);
    if (rank < 0 || size < 2 || rank >= size || size > most_ranks) continue;
    if (std::string_view{launcher.rank} == "SLURM_PROCID" && is_interactive_shell()) continue;
    std::string id = environment(launcher.id);
    if (id.empty() || id == "none") id = std::to_string(getppid());
    if (const std::string step = environment("SLURM_STEP_ID");
        std::string_view{launcher.id} == "SLURM_JOB_ID" && !step.empty()) {
      id += "." + step;
    }
    return Job{static_cast<std::int64_t>(rank), static_cast<std::int64_t>(size), std::move(id)};
  }
  return std::nullopt;
}

RunOptions in_lockstep(RunOptions options) {
  if (!current_job()) return options;
  constexpr std::int64_t warmup = 20;
  constexpr std::int64_t iters = 100;
  const auto& window = options.trace_steps;
  options.warmup = options.warmup.value_or(warmup);
  options.iters = options.iters.value_or(window ? std::max(iters, window->last + 1) : iters);
  options.traced_iters = options.traced_iters.value_or(window ? window->last - window->first + 1
                                                              : std::min(*options.iters, iters));
  return options;
}

void refuse_in_job(std::string_view work) {
  const auto job = current_job();
  if (!job) return;
  throw InputError(fmt::format(
      "{} cannot run as rank {} of {}: each rank would stop by its own clock, and leave the others "
      "waiting in a collective. Start it without the launcher, or save a plain run on every rank",
      work, job->rank, job->size));
}

void mark_rank(Settings& settings) {
  if (const auto job = current_job()) {
    settings["rank"] = job->rank;
    settings["world_size"] = job->size;
  }
}

std::optional<std::filesystem::path> rank_folder(const std::optional<std::filesystem::path>& out,
                                                 std::string_view run_name) {
  const auto job = current_job();
  if (!job) return std::nullopt;
  const std::string own = fmt::format("rank-{}", job->rank);
  if (out) return out->empty() ? *out : *out / own;
  // Each rank counts its own earlier runs, and so they all arrive at the same number.
  const std::string stem =
      fmt::format("runs/{}-job-{}", as_folder_name(run_name), as_folder_name(job->id));
  std::filesystem::path folder = stem;
  std::error_code ignored;
  for (int run = 2; exists(folder / own, ignored); ++run) folder = fmt::format("{}-{}", stem, run);
  return folder / own;
}

}  // namespace stepbench
