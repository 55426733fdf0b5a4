#include "stepbench/tracers/formats/rules/rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/input_file.hpp"
#include "stepbench/support/parse_json.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/limits.hpp"
#include "stepbench/tracers/formats/rules/table.hpp"

namespace stepbench::formats {
namespace {

constexpr std::array<std::string_view, static_cast<std::size_t>(Is::loss) + 1> class_words{
    "input",      "host_ops",  "device_ops", "transfer",  "collective", "launch", "compile",
    "python",     "framework", "other_code", "wait",      "group",      "step",   "setup",
    "prefetch",   "copy",      "memset",     "container", "ignored",    "op",     "annotation",
    "call",       "kernel",    "viztracer",  "session",   "overhead",   "sync",   "host",
    "tensorflow", "markers",   "device",     "stream",    "summary",    "loss"};

struct SubjectWords {
  std::string_view key;
  std::string_view classes;  // that a rule about it may give
  bool any_case = false;     // whether a pattern in lower case also matches capitals
};

constexpr std::string_view of_categories =
    "op annotation python call input collective step kernel copy memset ignored viztracer session "
    "overhead sync";
constexpr std::string_view of_device_work = "device_ops collective copy memset container ignored";
constexpr std::string_view of_host_events =
    "step input host_ops transfer collective launch compile python framework other_code wait group "
    "ignored setup prefetch op";

// In the order of Subject.
constexpr std::array<SubjectWords, static_cast<std::size_t>(Subject::message) + 1> subjects{{
    {"category", of_categories, true},
    {"threadless_category", of_categories, true},
    {"process", "host device copy call python markers tensorflow ignored"},
    {"thread", "host prefetch stream copy ignored"},
    {"device_thread", "stream summary copy step ignored"},
    {"tf1_lane", "stream summary copy ignored"},
    {"kernel", of_device_work, true},
    {"device_work", of_device_work, true},
    {"name", of_host_events},
    {"call", of_host_events},
    {"system_call", of_host_events},
    {"python", of_host_events},
    {"viztracer", of_host_events},
    {"session", of_host_events},
    {"range", of_host_events},
    {"op", of_host_events},
    {"tensorflow", of_host_events},
    {"marker", of_host_events, true},
    {"label", of_host_events},
    {"uncategorised", of_host_events},
    {"overhead", "compile wait overhead ignored"},
    {"message", "loss ignored", true},
}};

const SubjectWords& words_of(Subject subject) {
  return subjects[static_cast<std::size_t>(subject)];
}

// "GPU{n}" for "GPU12".
std::string with_numbers_hidden(std::string_view text) {
  std::string hidden;
  for (const char letter : text) {
    if (letter < '0' || letter > '9') {
      hidden += letter;
    } else if (!hidden.ends_with("{n}")) {
      hidden += "{n}";
    }
  }
  return hidden;
}

// The forms of a text that a pattern may match.
class Spellings {
 public:
  Spellings(std::string_view text, bool any_case)
      : text_{text}, lower_{any_case ? lower_case(text) : ""} {
    if (lower_ == text) lower_.clear();
  }

  bool match(const NamePattern& pattern) const {
    if (pattern.text().find('{') == std::string_view::npos)
      return pattern.matches(text_) || (!lower_.empty() && pattern.matches(lower_));
    return pattern.matches(text_) || pattern.matches(with_numbers_hidden(text_)) ||
           (!lower_.empty() && pattern.matches(with_numbers_hidden(lower_)));
  }

 private:
  std::string_view text_;
  std::string lower_;
};

// The table keeps the rules of each subject together.
std::span<const Rule> built_in_rules_of(Subject subject) {
  static_assert(std::ranges::is_sorted(built_in::table, {}, &Rule::subject));
  return std::ranges::equal_range(built_in::table, subject, {}, &Rule::subject);
}

std::string as_object(const Rule& rule) {
  return fmt::format(R"({{"{}": {}, "is": "{}"}})", words_of(rule.subject).key,
                     json::Json(rule.pattern.text()).dump(), name_of(rule.is));
}

// The rule points into `pattern`.
Rule read_rule(const json::Json& object, std::string& pattern) {
  const auto is_text = [](const json::Json& value) { return value.is_string(); };
  if (!object.is_object() || object.size() != 2 || !object.contains("is") ||
      !std::all_of(object.begin(), object.end(), is_text))
    throw InputError(R"(expected two texts, as in {"kernel": "my_gather*", "is": "collective"})");
  const auto about = object.begin().key() == "is" ? std::next(object.begin()) : object.begin();
  const auto* const subject = std::ranges::find(subjects, about.key(), &SubjectWords::key);
  if (subject == subjects.end()) {
    std::vector<std::string> keys;
    keys.reserve(subjects.size());
    for (const SubjectWords& each : subjects) keys.emplace_back(each.key);
    throw InputError(unknown_name("subject", about.key(), keys));
  }
  const auto word = object.at("is").get<std::string>();
  const std::vector<std::string> allowed = split(subject->classes, ' ');
  if (std::ranges::count(allowed, word) == 0)
    throw InputError(unknown_name("class for a " + about.key(), word, allowed));
  pattern = about.value().get<std::string>();
  return {static_cast<Subject>(subject - subjects.begin()), NamePattern{pattern},
          static_cast<Is>(std::ranges::find(class_words, word) - class_words.begin())};
}

}  // namespace

std::string_view name_of(Is is) { return class_words[static_cast<std::size_t>(is)]; }

Rules::Rules(const std::filesystem::path& file) {
  if (file.empty()) return;
  const std::string text = read_text_file(file, max_rules_bytes);
  try {
    add(text, file.filename().string());
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

const Rules& Rules::built_in() {
  static const Rules rules;
  return rules;
}

void Rules::add(std::string_view json, std::string source) {
  source_ = std::move(source);
  const json::Json list = json::parse(json);
  if (!list.is_array())
    throw InputError(R"(expected a list, as in [{"kernel": "my_gather*", "is": "collective"}])");
  for (const json::Json& object : list) {
    try {
      users_.push_back(read_rule(object, patterns_.emplace_back()));
    } catch (const InputError& error) {
      throw InputError(fmt::format("rule {}: {}", users_.size() + 1, error.what()));
    }
  }
}

const Rule* Rules::find(Subject subject, std::string_view text) const {
  const Spellings whole{text, words_of(subject).any_case && !users_.empty()};
  for (const Rule& rule : users_) {
    if (rule.subject != subject || !whole.match(rule.pattern)) continue;
    matched_.insert(&rule);
    return &rule;
  }
  // Further on in a kernel's name are the types of its arguments, which would mislead.
  constexpr std::size_t telling_bytes = 120;
  const bool on_device = subject == Subject::kernel || subject == Subject::device_work;
  const Spellings start{on_device ? text.substr(0, telling_bytes) : text,
                        words_of(subject).any_case};
  for (const Rule& rule : built_in_rules_of(subject)) {
    if (start.match(rule.pattern)) return &rule;
  }
  return nullptr;
}

bool Rules::is_users(const Rule* rule) const {
  return !users_.empty() && std::less_equal{}(users_.data(), rule) &&
         std::less_equal{}(rule, &users_.back());
}

std::string Rules::describe(const Rule& rule) const {
  if (!is_users(&rule)) return "built in: " + as_object(rule);
  return fmt::format("{}, rule {}: {}", source_, &rule - users_.data() + 1, as_object(rule));
}

std::vector<std::string> Rules::unused() const {
  std::vector<std::string> described;
  for (const Rule& rule : users_) {
    if (!matched_.contains(&rule)) described.push_back(describe(rule));
  }
  return described;
}

std::string Rules::as_json() const {
  std::vector<std::string> lines;
  for (const std::span<const Rule> part : {std::span{users_}, {built_in::table}}) {
    for (const Rule& rule : part) lines.push_back("  " + as_object(rule));
  }
  return fmt::format("[\n{}\n]\n", join(lines, ",\n"));
}

}  // namespace stepbench::formats
