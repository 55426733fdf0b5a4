#include "stepbench/harness/job.hpp"

#include <cstdlib>

#include "tests/testing/catch.hpp"

using namespace stepbench;

namespace {

class Environment {
 public:
  Environment(std::initializer_list<std::pair<const char*, const char*>> values) : values_{values} {
    for (const auto& [name, value] : values_) setenv(name, value, 1);
  }
  ~Environment() {
    for (const auto& [name, value] : values_) unsetenv(name);
  }

 private:
  std::vector<std::pair<const char*, const char*>> values_;
};

}  // namespace

TEST_CASE("each launcher's ranks get fixed counts and folders of their own") {
  using Names = std::pair<const char*, const char*>;
  const auto [rank, size] = GENERATE(Names{"RANK", "WORLD_SIZE"}, Names{"PMI_RANK", "PMI_SIZE"},
                                     Names{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                     Names{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"});
  const Environment environment{{rank, "3"}, {size, "4"}};
  const RunOptions options = in_lockstep({.iters = 7});
  CHECK((options.warmup == 20 && options.iters == 7 && options.traced_iters == 7));
  CHECK(rank_folder("out", "step") == "out/rank-3");
  CHECK(rank_folder(std::nullopt, "a.py:step")->string().starts_with("runs/a_py_step-job-"));
}

TEST_CASE("a Slurm batch script, a job of one and nonsense are no jobs") {
  const Environment environment{{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "8"}, {"RANK", "0"},
                                {"WORLD_SIZE", "1"},   {"PMI_RANK", "x"},     {"PMI_SIZE", "2"}};
  CHECK_FALSE(current_job());
  CHECK_FALSE(in_lockstep({}).warmup);
}

TEST_CASE("two steps of a Slurm job have folders of their own") {
  const Environment job{
      {"SLURM_JOB_ID", "77"}, {"SLURM_PROCID", "1"}, {"SLURM_STEP_NUM_TASKS", "2"}};
  const auto folder_of_step = [](const char* number) {
    const Environment step{{"SLURM_STEP_ID", number}};
    return rank_folder(std::nullopt, "step");
  };
  CHECK(folder_of_step("0") == "runs/step-job-77_0/rank-1");
  CHECK(folder_of_step("1") == "runs/step-job-77_1/rank-1");
}

TEST_CASE("an interactive Slurm shell is no rank, but the tasks that it starts are") {
  const Environment shell{
      {"SLURM_PROCID", "0"}, {"SLURM_STEP_NUM_TASKS", "8"}, {"SLURM_PTY_PORT", "1"}};
  CHECK_FALSE(current_job());
  const Environment task{{"SLURM_PROCID", "3"}};
  CHECK(current_job());
}
