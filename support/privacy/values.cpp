#include "stepbench/support/privacy/values.hpp"

#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "stepbench/support/privacy/hidden.hpp"
#include "stepbench/support/privacy/scrubber.hpp"
#include "stepbench/support/privacy/words.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::privacy {
namespace {

std::mutex choices_mutex;
std::set<std::string, std::less<>> choices;

bool is_choice(std::string_view text) {
  const std::scoped_lock lock{choices_mutex};
  return choices.contains(text);
}

// Secrets mostly reach a program this way, whatever they look like.
bool comes_from_environment(std::string_view text) {
  constexpr std::size_t shortest = 8;
  for (char** variable = environ; *variable != nullptr && text.size() >= shortest; ++variable) {
    const std::string_view entry = *variable;
    const std::size_t sign = entry.find('=');
    if (entry.substr(sign + 1) == text && !names_a_setting(entry.substr(0, sign))) return true;
  }
  return false;
}

std::string hide_everywhere(std::string_view text, bool surely_secret = true) {
  // A short plain word may well be part of an op's name.
  const bool likely = (surely_secret || is_one_token(text)) &&
                      (text.size() > 8 || !is_plain_name(text) || to_number(text));
  remember_secret(text, likely ? Secrecy::likely : Secrecy::possible);
  return hidden(text);
}

bool has_plain_parts(std::string_view path) {
  return std::ranges::all_of(split(path, '/'), [](const std::string& part) {
    return is_hidden(part) || (is_plain_name(part) && !names_a_secret(part));
  });
}

bool exists(std::string_view path) { return access(std::string{path}.c_str(), F_OK) == 0; }

// Nothing says what a bare word or the value of a one-letter flag is for, as in `mysql -p hunter2`.
std::string public_operand(std::string_view flag, const std::string& word) {
  const bool number = to_number(word) && (flag != "-p" || word.size() < 6);
  if (flag.starts_with("--") || flag == "-m" || number || exists(word))
    return public_value(flag, word);
  if (word == "|" || word == "&&") return word;
  // A shell's script. With quotes, a secret could have several words.
  if (flag == "-c" && word.find(' ') != std::string::npos &&
      word.find_first_of("\"'\\") == std::string::npos)
    return "'" + public_arguments(split(word, ' ')) + "'";
  const bool subcommand = flag.empty() && word.size() <= 12 &&
                          word.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos;
  if (subcommand || word.starts_with('/')) return public_value("", word);
  return hide_everywhere(word, false);
}

}  // namespace

void allow_choice(std::string_view text) {
  const std::scoped_lock lock{choices_mutex};
  choices.emplace(text);
}

std::string public_value(std::string_view key, std::string_view text) {
  const bool says_nothing = text.empty() || text == "None" || text == "true" || text == "false";
  if (says_nothing || is_hidden(text) || is_choice(text)) return std::string{text};
  // A number under such a name is mostly a size or an id, as in key_dim and eos_token_id.
  const std::string_view last_word = key.substr(key.find_last_of("-_") + 1);
  if (to_number(text)) {
    const bool secret = text.size() > 3 && (names_a_secret(last_word) || last_word == "pin");
    return secret ? hide_everywhere(text) : std::string{text};
  }
  if (names_a_secret(key) || names_an_identity(key)) return hide_everywhere(text);

  // A Scrubber copies every secret so far, so none is made for a value that is plainly one.
  if (text.starts_with('/') || text.starts_with("../") || exists(text)) {
    const std::string path = Scrubber{}.path(text);
    return has_plain_parts(path) ? path : hidden(text);
  }
  const bool plain =
      has_plain_parts(text) && !comes_from_environment(text) && !Scrubber{}.has_identity(text);
  return plain ? std::string{text} : hide_everywhere(text, comes_from_environment(text));
}

std::string public_assignment(std::string_view key, const std::vector<std::string>& values) {
  std::vector<std::string> safe;
  safe.reserve(values.size());
  for (const std::string& value : values) safe.push_back(public_value(key, value));
  return std::string{key} + "=" + join(safe, ",");
}

std::string public_arguments(const std::vector<std::string>& words) {
  std::vector<std::string> safe;
  std::string flag;  // the word before, if this one may be its value
  for (const std::string& word : words) {
    const std::string key = word.substr(0, word.find('='));
    const bool is_flag = (key.starts_with("--") || (key.starts_with('-') && key.size() == 2)) &&
                         is_plain_name(key) && !to_number(key);
    const bool assigns = key.size() < word.size() && word.size() > key.size() + 1 &&
                         (is_flag || (is_plain_name(key) && !names_a_secret(flag)));
    if (assigns) {
      safe.push_back(public_assignment(key, {word.substr(key.size() + 1)}));
    } else {
      safe.push_back(is_flag ? word : public_operand(flag, word));
    }
    flag = is_flag && !assigns ? word : "";
  }
  return join(safe, " ");
}

}  // namespace stepbench::privacy
