#include "stepbench/tracers/formats/rules/classify.hpp"

#include <algorithm>
#include <cctype>
#include <string>

#include "stepbench/support/text.hpp"
#include "stepbench/trace/families.hpp"

namespace stepbench::formats {
namespace {

// `otherwise` is the category where no rule matched, or where the rule names none.
Meaning on_host(std::string_view name, const Rule* rule, Category otherwise) {
  Meaning meaning{.name = name, .category = otherwise, .rule = rule};
  if (rule == nullptr) return meaning;
  const Is is = rule->is;
  meaning.category = row_of(is, otherwise);
  if (is == Is::group || is == Is::step) meaning.category = Category::group;
  if (is == Is::setup) meaning.category = Category::launch;
  if (is == Is::op) meaning.category = Category::host_ops;
  meaning.is_step = is == Is::step;
  meaning.feeds_input = is == Is::prefetch;
  meaning.keep = is != Is::ignored;
  return meaning;
}

const Rule* label_rule(std::string_view name, const Rules& rules) {
  std::string letters = lower_case(name.substr(0, 200));
  std::erase_if(letters, [](char c) { return c < 'a' || c > 'z'; });
  return rules.find(Subject::label, letters);
}

// The type in "scope/name:Type", or nothing for any other name.
std::string_view tf_op_type(std::string_view name) {
  const std::size_t colon = name.find(':');
  if (colon == 0 || colon >= name.size() - 1 || name.find(' ') != name.npos) return {};
  const std::string_view type = name.substr(colon + 1);
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const bool capital = type[0] == '_' || (type[0] >= 'A' && type[0] <= 'Z');
  return capital && std::ranges::all_of(type, in_word) ? type : std::string_view{};
}

Meaning trace_me(std::string_view name, const Rules& rules) {
  if (name.starts_with('$'))
    return on_host(name, rules.find(Subject::python, name), Category::python);
  if (const std::string_view type = tf_op_type(name); !type.empty()) {
    return on_host(name.substr(0, name.size() - type.size() - 1), rules.find(Subject::op, type),
                   Category::host_ops);
  }
  const Rule* rule = rules.find(Subject::tensorflow, name);
  // "load, then Produce" is the user's: TensorFlow's bookkeeping has no space in its names.
  if (rule != nullptr && rule->is == Is::ignored && rule->pattern.text().starts_with('*') &&
      name.find(' ') != name.npos && !rules.is_users(rule))
    rule = nullptr;
  const Rule* label = label_rule(name, rules);
  const bool stage = rule != nullptr && rule->is == Is::host_ops;
  return on_host(name, label != nullptr && label->is == Is::input && !stage ? label : rule,
                 Category::group);
}

// An op, an annotation, or a range that could be either.
Meaning host_range(std::string_view name, Origin origin, const Rules& rules) {
  const Rule* rule = tf_op_type(name).empty() ? rules.find(Subject::range, name) : nullptr;
  if (rule == nullptr && origin == Origin::trace_me) return trace_me(name, rules);
  if (rule == nullptr && origin == Origin::marker) rule = rules.find(Subject::marker, name);
  if (rule == nullptr && origin == Origin::unknown) rule = rules.find(Subject::uncategorised, name);
  if (rule == nullptr)
    rule = origin == Origin::op ? rules.find(Subject::op, name) : label_rule(name, rules);
  const bool groups = origin == Origin::annotation || origin == Origin::marker;
  return on_host(name, rule, groups ? Category::group : Category::host_ops);
}

Meaning by_origin(std::string_view name, Origin origin, const Rules& rules) {
  const Rule* any = rules.find(Subject::name, name);
  const auto ask = [&](Subject subject, Category otherwise) {
    return on_host(name, any != nullptr ? any : rules.find(subject, name), otherwise);
  };
  switch (origin) {
    case Origin::device_call:
      return ask(Subject::call, Category::launch);
    case Origin::system_call:
      return ask(Subject::system_call, Category::other_code);
    case Origin::python_frame:
      return ask(Subject::python, Category::python);
    case Origin::viztracer_frame:
      return ask(Subject::viztracer, Category::other_code);
    case Origin::framework:
      return ask(Subject::session, Category::framework);
    case Origin::compilation:
      return on_host(name, any, Category::compile);
    case Origin::input:
      return on_host(name, any, Category::input);
    case Origin::collective:
      return on_host(name, any, Category::collective);
    case Origin::step_mark:
      return on_host(name, any, Category::group);
    default:
      return any != nullptr ? on_host(name, any, Category::host_ops)
                            : host_range(name, origin, rules);
  }
}

// XLA may name an op by its whole instruction: "%psum.7 = f32[8]{0} all-reduce(f32[8]{0} %x)".
// Its operands are other ops, so only "all-reduce" and "psum.7" count.
const Rule* kernel_rule(std::string_view name, const Rules& rules) {
  // Users know a kernel by the short name that a report shows.
  const Rule* by_short_name =
      rules.has_users() ? rules.find(Subject::kernel, short_kernel_name(name)) : nullptr;
  if (rules.is_users(by_short_name)) return by_short_name;
  const std::size_t equals = name.find(" = ");
  if (!name.starts_with('%') || equals == name.npos) return rules.find(Subject::kernel, name);
  std::size_t at = equals + 3;
  for (int depth = 0; at < name.size() && (depth > 0 || name[at] != ' '); ++at)
    depth += name[at] == '(' ? 1 : name[at] == ')' ? -1 : 0;
  const std::string_view call = name.substr(std::min(at + 1, name.size()));
  const Rule* by_opcode = rules.find(Subject::kernel, call.substr(0, call.find('(')));
  const Rule* by_name = rules.find(Subject::kernel, name.substr(1, equals - 1));
  return by_opcode == nullptr || rules.is_users(by_name) ? by_name : by_opcode;
}

LaneKind kind_of_lane(const Rule* rule, LaneKind otherwise) {
  switch (rule == nullptr ? Is::host : rule->is) {
    case Is::prefetch:
      return LaneKind::pipeline;
    case Is::step:
      return LaneKind::device_steps;
    case Is::ignored:
      return LaneKind::ignored;
    case Is::copy:
      return LaneKind::device_copies;
    case Is::summary:
      return LaneKind::device_summary;
    case Is::stream:
      return LaneKind::stream;
    default:
      return otherwise;
  }
}

}  // namespace

Origin origin_of_category(const Rule* rule) {
  constexpr std::pair<Is, Origin> origins[] = {{Is::op, Origin::op},
                                               {Is::annotation, Origin::annotation},
                                               {Is::markers, Origin::marker},
                                               {Is::tensorflow, Origin::trace_me},
                                               {Is::python, Origin::python_frame},
                                               {Is::viztracer, Origin::viztracer_frame},
                                               {Is::call, Origin::device_call},
                                               {Is::session, Origin::framework},
                                               {Is::input, Origin::input},
                                               {Is::collective, Origin::collective},
                                               {Is::step, Origin::step_mark},
                                               {Is::kernel, Origin::kernel},
                                               {Is::copy, Origin::copy},
                                               {Is::memset, Origin::memset},
                                               {Is::overhead, Origin::overhead},
                                               {Is::sync, Origin::sync},
                                               {Is::ignored, Origin::repeat}};
  for (const auto& [is, origin] : origins) {
    if (rule != nullptr && rule->is == is) return origin;
  }
  return Origin::unknown;
}

Meaning host_meaning(std::string_view name, Origin origin, const Rules& rules) {
  Meaning meaning = by_origin(name, origin, rules);
  meaning.is_step |= origin == Origin::step_mark && meaning.rule == nullptr;
  meaning.launches_kernel = origin == Origin::device_call && meaning.category == Category::launch &&
                            (meaning.rule == nullptr || meaning.rule->is != Is::setup);
  if (origin == Origin::system_call && meaning.rule == nullptr) meaning.keep = false;
  return meaning;
}

Meaning device_meaning(std::string_view name, Origin origin, const Rules& rules) {
  const Rule* rule = kernel_rule(name, rules);
  if (rule == nullptr && !runs_on_device(origin)) rule = rules.find(Subject::device_work, name);
  const bool stated = origin == Origin::copy || origin == Origin::memset;
  if (stated && !rules.is_users(rule)) rule = nullptr;
  const Is is = rule != nullptr            ? rule->is
                : origin == Origin::copy   ? Is::copy
                : origin == Origin::memset ? Is::memset
                                           : Is::device_ops;
  return {.name = name,
          .category = is == Is::copy         ? Category::transfer
                      : is == Is::collective ? Category::collective
                                             : Category::device_ops,
          .kind = is == Is::copy     ? EventKind::copy
                  : is == Is::memset ? EventKind::memset
                                     : EventKind::kernel,
          .rule = rule,
          .is_container = is == Is::container,
          .keep = is != Is::ignored};
}

LaneMeaning lane_meaning(std::string_view process, std::string_view thread, const Rules& rules) {
  const Rule* whole = rules.find(Subject::process, process);
  constexpr std::string_view tf1_suffix = " Compute";
  if (process.ends_with(tf1_suffix) && process.starts_with('/') && !rules.is_users(whole)) {
    process.remove_suffix(tf1_suffix.size());
    const std::size_t slash = process.rfind('/');
    const std::string_view last = process.substr(slash + 1);
    const Rule* rule = rules.find(Subject::tf1_lane, last);
    return {.kind = kind_of_lane(rule, LaneKind::host),
            .device = process.substr(0, slash),
            .stream = last,
            .process_rule = rule};
  }
  LaneMeaning lane{.device = process, .stream = thread, .process_rule = whole};
  if (whole != nullptr && whole->is == Is::device) {
    lane.thread_rule = rules.find(Subject::device_thread, thread);
    lane.kind = kind_of_lane(lane.thread_rule, LaneKind::device_unknown);
  } else if (lane.kind = kind_of_lane(whole, LaneKind::host); lane.kind == LaneKind::host) {
    lane.thread_rule = rules.find(Subject::thread, thread);
    lane.kind = kind_of_lane(lane.thread_rule, LaneKind::host);
    lane.origin = origin_of_category(whole);
  }
  return lane;
}

}  // namespace stepbench::formats
