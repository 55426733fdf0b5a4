#include "stepbench/ledger/prediction/target.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "stepbench/ledger/prediction/refused.hpp"
#include "stepbench/result/step_shares.hpp"
#include "stepbench/support/name_pattern.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"
#include "stepbench/trace/conventions.hpp"
#include "stepbench/trace/families.hpp"
#include "stepbench/trace/user_code.hpp"

namespace stepbench::prediction {
namespace {

using attribution::StepPhase;

// In the order of StepPhase.
constexpr std::array<std::string_view, 7> phase_names{"input", "prefill",  "decode",   "forward",
                                                      "loss",  "backward", "optimizer"};

// "train.py" is the same file as "src/train.py".
bool same_file(std::string_view a, std::string_view b) {
  if (a.starts_with("./")) a.remove_prefix(2);
  if (a.size() < b.size()) std::swap(a, b);
  return a.ends_with(b) && (a.size() == b.size() || a[a.size() - b.size() - 1] == '/');
}

class Search {
 public:
  Search(const Model& model, std::string name, bool removing)
      : model_{model}, program_{model.program()}, name_{std::move(name)}, removing_{removing} {}

  std::optional<Target> row() const {
    if (name_ == "host" || name_ == "device") {
      return where("all work on the " + name_, [&](const Kind& kind) {
        return kind.on_device == (name_ == "device") && !kind.is_input() &&
               kind.row != Category::collective;
      });
    }
    const std::optional<Category> row = category_named(name_);
    if (!row || *row == Category::group) return std::nullopt;
    if (!model_.result().breakdown_ns[*row])
      throw Refused(fmt::format("the row '{}' was not measured", name_));
    Target target{"the row " + name_, by_kind([&](const Kind& kind) { return kind.row == *row; })};
    target.keeps_calls = *row != Category::collective && *row != Category::transfer;
    if (*row == Category::input) target.stages = "*";
    if (*row == Category::device_ops) add_launches(target);
    add_sampled_part(*row, target);
    return target;
  }

  std::optional<Target> line() const {
    const std::size_t colon = name_.rfind(':');
    const std::optional<double> number =
        colon == std::string::npos ? std::nullopt : to_number(name_.substr(colon + 1));
    if (!number) return std::nullopt;
    const auto is_meant = [&](std::string_view file, std::int64_t line) {
      return static_cast<double>(line) == *number &&
             same_file(std::string_view{name_}.substr(0, colon), file);
    };
    // PyTorch's profiler records whole calls, under the first line of their function.
    std::optional<Target> target =
        within("the function at " + name_, [&](const std::string& event) {
          if (event.find("): ") == std::string::npos) return false;
          const Frame frame = kineto_frame(event);
          return is_meant(frame.file, frame.line);
        });
    if (target) return target;
    target = where("line " + name_, [&](const Kind& kind) {
      double share = 0;
      for (const LineShare& each :
           kind.lines == none ? std::span<const LineShare>{} : program_.line_sets[kind.lines])
        share += is_meant(program_.names[each.file], each.line) ? each.share : 0;
      return share;
    });
    if (!target) return target;
    add_backward(*target);
    target->sampled = model_.result().sampling.has_value();
    target->assumptions.emplace_back(
        "a line has its own time, as in the table of lines, and not that of your functions that it "
        "calls");
    return target;
  }

  std::optional<Target> layer() const {
    const std::vector<bool> paths = by_name([&](const std::string& path) {
      for (std::size_t end = path.find('.'); !path.empty(); end = path.find('.', end + 1)) {
        if (name_matches(name_, path.substr(0, end))) return true;
        if (end == std::string::npos) break;
      }
      return false;
    });
    std::optional<Target> target = where("layer " + name_, [&](const Kind& kind) {
      return kind.layer != none && paths[kind.layer];
    });
    if (!target) return target;
    // Spans serve as layers too, and one of that name may also lie within another.
    if (const std::optional<Target> spans =
            name_.find('*') == std::string::npos ? op() : std::nullopt)
      std::ranges::transform(target->shares, spans->shares, target->shares.begin(),
                             std::ranges::max);
    check_backward_links(*target);
    if (removing_) add_optimizer_share(*target);
    return target;
  }

  std::optional<Target> stage() const {
    const auto has_it = [&](const Pipeline& pipeline) {
      return std::ranges::any_of(pipeline.stages, [&](const Pipeline::Stage& stage) {
        return name_matches(name_, stage.name);
      });
    };
    const std::vector<bool> names =
        by_name([&](const std::string& stage) { return name_matches(name_, stage); });
    std::optional<Target> target = where("input stage " + name_, [&](const Kind& kind) {
      return kind.is_input() && kind.stage != none && names[kind.stage];
    });
    if (target || std::ranges::none_of(model_.unchanged().pipelines, has_it)) return target;
    return Target{"input stage " + name_, std::vector<double>(program_.kinds.size()), name_};
  }

  std::optional<Target> kernel() const {
    std::vector<bool> names(program_.names.size());
    for (const auto& [id, brief] : program_.kernels) {
      names[id] = name_matches(name_, program_.names[id]) || name_matches(name_, brief) ||
                  name_ == std::string_view{brief}.substr(0, brief.find('<'));
    }
    std::optional<Target> target = where("kernel " + name_, [&](const Kind& kind) {
      return kind.on_device && names[program_.contexts[kind.context].name];
    });
    if (target) add_launches(*target);
    return target;
  }

  std::optional<Target> op() const {
    return within(name_ + ", with all that it calls and launches",
                  [&](const std::string& event) { return name_matches(name_, event); });
  }

  std::optional<Target> phase() const {
    const auto found = std::ranges::find(phase_names, name_);
    if (found == phase_names.end()) return std::nullopt;
    return where("the phase " + name_, [&](const Kind& kind) {
      return kind.phase == static_cast<StepPhase>(found - phase_names.begin());
    });
  }

  std::optional<Target> family() const {
    const bool device = model_.has_device();
    std::optional<Target> target = where(
        fmt::format("the {} family {}", device ? "kernel" : "op", name_), [&](const Kind& kind) {
          return kind.on_device == device && kind.row < Category::launch &&
                 kind.row != Category::input && kind.family != Family::none &&
                 lower_case(name_of(kind.family)) == lower_case(name_);
        });
    if (target) add_launches(*target);
    return target;
  }

  std::vector<std::string> known_names() const {
    std::vector<std::string> names{"host"};
    const Result& result = model_.result();
    for (const Category row : ledger_rows) {
      if (result.breakdown_ns[row]) names.emplace_back(name_of(row));
    }
    for (const SourceLine& line : result.lines) names.push_back(place_of(line));
    for (const Pipeline::Stage& stage : model_.unchanged().pipelines.front().stages)
      names.push_back(stage.name);
    std::set<NameId> listed;
    for (const Kind& kind : program_.kinds) {
      if (kind.layer != none && listed.insert(kind.layer).second)
        names.push_back(program_.names[kind.layer]);
      if (!kind.on_device || !listed.insert(program_.contexts[kind.context].name).second) continue;
      names.push_back(program_.kernels.at(program_.contexts[kind.context].name));
      names.emplace_back(name_of(kind.family));
    }
    for (const Context& context : program_.contexts) {
      const std::string& name = program_.names[context.name];
      if (listed.insert(context.name).second && !name.starts_with(conventions::layer))
        names.push_back(name);
    }
    std::erase(names, "");
    return names;
  }

 private:
  template <class Share>
  std::vector<double> by_kind(Share share) const {
    std::vector<double> shares;
    shares.reserve(program_.kinds.size());
    for (const Kind& kind : program_.kinds) shares.push_back(share(kind));
    return shares;
  }

  template <class Test>
  std::vector<bool> by_name(Test test) const {
    std::vector<bool> passed(program_.names.size());
    for (NameId id = 0; id < passed.size(); ++id) passed[id] = test(program_.names[id]);
    return passed;
  }

  template <class Share>
  std::optional<Target> where(std::string subject, Share share) const {
    Target target{std::move(subject), by_kind(share)};
    return std::ranges::max(target.shares) > 0 ? std::optional{std::move(target)} : std::nullopt;
  }

  template <class Test>
  std::optional<Target> within(std::string subject, Test test) const {
    const std::vector<bool> names = by_name(test);
    std::vector<bool> inside(program_.contexts.size());
    for (ContextId id = 1; id < inside.size(); ++id)
      inside[id] = names[program_.contexts[id].name] || inside[program_.contexts[id].parent];
    std::optional<Target> target =
        where(std::move(subject), [&](const Kind& kind) { return inside[kind.context]; });
    if (target) add_backward(*target);
    return target;
  }

  void add_backward(Target& target) const {
    bool any = false;
    for (KindId id = 0; id < program_.kinds.size() && removing_; ++id) {
      const KindId cause = program_.kinds[id].cause;
      if (cause == none || target.shares[cause] <= target.shares[id]) continue;
      target.shares[id] = target.shares[cause];
      any = true;
    }
    if (any) target.subject += ", and its backward work";
  }

  void add_launches(Target& target) const {
    if (!removing_) return;
    std::vector<bool> gone(program_.names.size());
    for (KindId id = 0; id < program_.kinds.size(); ++id) {
      if (program_.kinds[id].on_device && target.shares[id] > 0)
        gone[program_.contexts[program_.kinds[id].context].name] = true;
    }
    for (KindId id = 0; id < program_.kinds.size(); ++id) {
      if (program_.kinds[id].launched != none && gone[program_.kinds[id].launched])
        target.shares[id] = 1;
    }
  }

  // Samples divide the time outside events only as a whole.
  void add_sampled_part(Category row, Target& target) const {
    const Result& result = model_.result();
    if (!result.sampling) return;
    PerRow<double> rest_ns;
    for (const Category each : {Category::python, Category::framework, Category::other_code,
                                Category::unattributed, Category::transfer, Category::wait})
      rest_ns[each] = without_queueing_ns(result, each);
    program_.for_each_task(0, [&](TaskId id) {
      const Kind& kind = program_.kind_of(id);
      if (kind.row != Category::unattributed)
        rest_ns[kind.row] -= model_.unchanged().timings[id].work_ns / program_.calls;
    });
    double total_ns = 0;
    for (double& ns : rest_ns.values) total_ns += ns = std::max(ns, 0.0);
    if (total_ns <= 0) return;
    for (KindId id = 0; id < program_.kinds.size(); ++id) {
      if (program_.kinds[id].row == Category::unattributed)
        target.shares[id] = rest_ns[row] / total_ns;
    }
    target.sampled = rest_ns[row] > 0;
  }

  // Where nothing ties the backward pass to layers, a layer's part in it is unknown.
  void check_backward_links(Target& target) const {
    bool by_autograd = false;
    bool any = false;
    for (const Kind& kind : program_.kinds) {
      if (kind.phase != StepPhase::backward) continue;
      if (kind.layer != none) return;
      any = true;
      by_autograd |= program_.name_of(kind).starts_with("autograd::engine");
    }
    if (by_autograd)
      throw Refused(
          "the trace does not link the backward ops to their forward ops, so a layer's backward "
          "work is unknown");
    if (any)
      target.assumptions.emplace_back(
          "the backward pass stays as it is, since nothing ties its work to layers");
  }

  // A layer that is gone has no parameters to update, and no gradients to send.
  void add_optimizer_share(Target& target) const {
    const bool sized = std::ranges::all_of(
        program_.gradients, [](const auto& gradient) { return gradient.second > 0; });
    double own = 0;
    double all = 0;
    for (const auto& [kind, elements] : program_.gradients) {
      own += target.shares[kind] * (sized ? elements : 1);
      all += sized ? elements : 1;
    }
    bool any = false;
    for (KindId id = 0; id < program_.kinds.size() && own > 0; ++id) {
      const Kind& kind = program_.kinds[id];
      const bool reduces = kind.row == Category::collective &&
                           any_match(rules::all_reduces, lower_case(program_.name_of(kind)));
      if (kind.phase != StepPhase::optimizer && !reduces) continue;
      // An all-reduce that this layer's last gradient happens to start also holds the others'.
      target.shares[id] = reduces ? own / all : std::max(target.shares[id], own / all);
      any = true;
    }
    if (any)
      target.assumptions.push_back(fmt::format(
          "the optimizer and any all-reduce lose {} of their work, the layer's share of the {}",
          format_percent(own / all), sized ? "parameters" : "parameter tensors"));
  }

  const Model& model_;
  const Program& program_;
  std::string name_;
  bool removing_;
};

struct Sort {
  std::string_view prefix;
  std::optional<Target> (Search::*find)() const;
};

constexpr std::array sorts{Sort{"row:", &Search::row},       Sort{"line:", &Search::line},
                           Sort{"layer:", &Search::layer},   Sort{"stage:", &Search::stage},
                           Sort{"kernel:", &Search::kernel}, Sort{"op:", &Search::op},
                           Sort{"span:", &Search::op},       Sort{"phase:", &Search::phase},
                           Sort{"family:", &Search::family}};

}  // namespace

bool name_matches(const std::string& pattern, const std::string& name) {
  return NamePattern{pattern}.matches(name);
}

Target find_target(const Model& model, const std::string& name, bool removing) {
  const auto named = std::ranges::find_if(sorts, [&](const Sort& sort) {
    return name.starts_with(sort.prefix) && !name.substr(sort.prefix.size()).starts_with(':');
  });
  const std::string bare{named == sorts.end()
                             ? std::string_view{name}
                             : trim(std::string_view{name}.substr(named->prefix.size()))};
  const Search search{model, bare, removing};
  for (const Sort& sort :
       named == sorts.end() ? std::span<const Sort>{sorts} : std::span{named, 1}) {
    if (std::optional<Target> target = (search.*sort.find)()) return std::move(*target);
  }
  const Result& result = model.result();
  if (named == sorts.end() && std::ranges::count(result.ops, bare, &Op::name) > 0)
    throw Refused(fmt::format(
        "'{}' is in the trace, but takes no time in the steps that are replayed", bare));
  if (bare.find(".py:") != std::string::npos && result.lines.empty())
    throw Refused(
        "the trace has no source lines; record it with stepbench's sampler, or with "
        "with_stack=True");
  std::vector<std::string> nearest = nearest_names(bare, search.known_names(), 5);
  const auto in_same_file = [&](const SourceLine& line) {
    return same_file(std::string_view{bare}.substr(0, bare.rfind(':')), line.file);
  };
  const bool of_known_file = std::ranges::any_of(result.lines, in_same_file);
  for (std::string& each : nearest) each = "'" + shortened_to(each, 120) + "'";
  if (of_known_file)
    throw InputError(
        fmt::format("the line '{}' has no time of its own. The nearest that have are {}", bare,
                    join(nearest, ", ")));
  throw InputError(
      fmt::format("unknown name '{}': the steps have no {} of that name. The nearest are {}",
                  shortened_to(bare, 120),
                  named == sorts.end() ? "layer, line, span, op, kernel, stage or row"
                                       : named->prefix.substr(0, named->prefix.size() - 1),
                  join(nearest, ", ")));
}

}  // namespace stepbench::prediction
