#include "stepbench/ledger/prediction/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "stepbench/ledger/prediction/predict.hpp"
#include "stepbench/ledger/prediction/target.hpp"
#include "stepbench/support/errors.hpp"
#include "stepbench/trace/families.hpp"

namespace stepbench::prediction {
namespace {

class Survey {
 public:
  explicit Survey(const Model& model) : model_{model}, program_{model.program()} {}

  void try_remedies() {
    try_workers();
    const Pipeline& pipeline = model_.unchanged().pipelines.front();
    if (std::ranges::any_of(pipeline.stages, &Pipeline::Stage::cacheable)) attempt("cache");
    if (program_.ranks.size() > 1) attempt("no_straggler");
    if (model_.has_device()) {
      for (const char* change : {"no_sync", "pinned", "cuda_graph"}) attempt(change);
    }
    // One remedy often uncovers the limit that another removes.
    std::ranges::stable_sort(tried_, std::greater{}, &Prediction::gain_ns);
    const std::vector<Prediction> single = tried_;
    if (single.empty() || single.front().gains_nothing()) return;
    Prediction best = single.front();
    for (const Prediction& other : std::span{single}.subspan(1)) {
      const std::optional<Prediction> both = rough(best.change + '+' + other.change);
      if (both && both->speedup > 1.03 * best.speedup) best = *both;
    }
    if (best.change != single.front().change) tried_.push_back(best);
  }

  void try_largest_parts() {
    const Result& result = model_.result();
    if (!program_.ranks.front().collectives.empty()) attempt("speed=collective:2");
    std::size_t left = 4;
    for (const Cost& cost : result.costs) {
      if (cost.kind == "row" || cost.kind == "stage" || cost.name == "input" || left == 0) continue;
      const auto op = std::ranges::find(result.ops, cost.name, &Op::name);
      if (op != result.ops.end() && op->category == Category::collective) continue;
      left -= attempt(faster(cost.kind, cost.name)) ? 1 : 0;
    }
    const std::vector<Pipeline::Stage>& stages = model_.unchanged().pipelines.front().stages;
    if (stages.size() > 1)
      attempt(faster("stage", std::ranges::max(stages, {}, &Pipeline::Stage::ns).name));
    attempt("speed=input:2");
    if (!model_.has_device()) return;
    attempt("speed=host:2");
    // These are the largest by their own time, whether or not other work hides it.
    std::map<std::string, double> families;
    std::map<NameId, double> kernels;
    for (TaskId id = 0; id < program_.tasks.size(); ++id) {
      const Kind& kind = program_.kind_of(id);
      if (!kind.on_device || kind.row == Category::collective) continue;
      if (kind.family < Family::other)
        families[std::string{name_of(kind.family)}] += program_.tasks[id].work_ns;
      if (kind.row == Category::device_ops)
        kernels[program_.contexts[kind.context].name] += program_.tasks[id].work_ns;
    }
    const auto largest = [](auto& times) {
      return std::ranges::max_element(times, {}, [](const auto& entry) { return entry.second; });
    };
    for (int i = 0; i < 2 && !families.empty(); ++i)
      attempt(faster("family", families.extract(largest(families)).key()));
    if (!kernels.empty()) attempt(faster("kernel", program_.kernels.at(largest(kernels)->first)));
  }

  std::vector<Prediction> chosen() {
    constexpr std::size_t most_gaining = 10;
    constexpr std::size_t most_tempting = 4;
    std::ranges::stable_sort(tried_, std::greater{}, &Prediction::gain_ns);
    const auto idle = std::ranges::find_if(tried_, &Prediction::gains_nothing);
    std::ranges::stable_sort(idle, tried_.end(), std::greater{}, &Prediction::changed_ns);
    std::vector<Prediction> listed;
    std::size_t tempting = 0;
    for (const Prediction& each : tried_) {
      // Twice the speed of a part that is a tenth of the step looks like a gain of 5%.
      const bool wanted =
          each.gains_nothing()
              ? each.changed_ns >= 0.04 * model_.baseline_ns() && tempting++ < most_tempting
              : listed.size() < most_gaining || each.change == "no_sync";
      if (wanted) listed.push_back(predict(model_, parse_change(each.change)));
    }
    return listed;
  }

 private:
  // The sort of the name is given only where the name alone would mean something else.
  std::string faster(const std::string& sort, const std::string& name) const {
    const auto work_of = [&](const std::string& text) {
      try {
        Target target = find_target(model_, text, false);
        return std::pair{std::move(target.shares), std::move(target.stages)};
      } catch (const InputError&) {
        return std::pair<std::vector<double>, std::string>{};
      }
    };
    const std::string brief = sort == "op" ? short_kernel_name(name) : name;
    const std::string meant = sort == "op" && !work_of("kernel:" + brief).first.empty()
                                  ? "kernel:" + brief
                                  : sort + ':' + name;
    const std::string bare = meant.substr(meant.find(':') + 1);
    return fmt::format("speed={}:2", work_of(bare) == work_of(meant) ? bare : meant);
  }

  std::optional<Prediction> rough(const std::string& change) const {
    try {
      return predict_roughly(model_, parse_change(change));
    } catch (const InputError&) {
      return std::nullopt;  // the change does not apply to this step
    }
  }

  // Several names can stand for the same work, such as a line and the one op that it calls.
  bool attempt(const std::string& change) {
    const std::optional<Prediction> made = rough(change);
    const auto is_same = [&](const Prediction& other) {
      return other.changed_ns == made->changed_ns && other.step_ns == made->step_ns;
    };
    if (!made || std::ranges::any_of(tried_, is_same)) return false;
    tried_.push_back(*made);
    return true;
  }

  // The fewest workers that come within 3% of the best number.
  void try_workers() {
    const Pipeline& pipeline = model_.unchanged().pipelines.front();
    std::optional<Prediction> best;
    if (!pipeline.background && pipeline.sort != Pipeline::Sort::data_loader)
      best = rough("prefetch");
    // A pipeline of ours has one thread to prefetch on.
    const bool has_workers = model_.result().predicted_step_ns.empty();
    for (std::int64_t workers = 2 * pipeline.workers;
         has_workers && workers <= 16 * pipeline.workers; workers *= 2) {
      const std::optional<Prediction> more = rough(fmt::format("workers={}", workers));
      if (!more || (best && more->speedup < 1.03 * best->speedup)) break;
      best = more;
    }
    if (best) tried_.push_back(*best);
  }

  const Model& model_;
  const Program& program_;
  std::vector<Prediction> tried_;
};

}  // namespace

std::vector<Prediction> survey(const Model& model) {
  Survey search{model};
  search.try_remedies();
  search.try_largest_parts();
  return search.chosen();
}

}  // namespace stepbench::prediction
