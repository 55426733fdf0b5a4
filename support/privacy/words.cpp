#include "stepbench/support/privacy/words.hpp"

#include <algorithm>
#include <initializer_list>
#include <string>
#include <vector>

#include "stepbench/support/text.hpp"

namespace stepbench::privacy {
namespace {

using Runs = std::vector<std::string_view>;

constexpr std::size_t shortest_token = 16;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }

// "MiniLM2_b" gives "Mini", "LM", "2" and "b".
Runs runs_in(std::string_view text) {
  Runs runs;
  for (std::size_t start = 0, end = 1; start < text.size(); start = end++) {
    const bool capitalised = is_upper(text[start]) && end < text.size() && is_lower(text[end]);
    const auto alike = is_digit(text[start])                  ? is_digit
                       : capitalised || is_lower(text[start]) ? is_lower
                                                              : is_upper;
    if (!capitalised && !alike(text[start])) continue;
    while (end < text.size() && alike(text[end])) ++end;
    runs.push_back(text.substr(start, end - start));
  }
  return runs;
}

// Abbreviations such as "bf" and "rmsprop" pass.
bool is_word_or_number(std::string_view run) {
  if (is_digit(run.front())) return run.size() <= 8;
  const std::string letters = lower_case(run);
  std::size_t consonants = 0;
  for (const char letter : letters) {
    consonants = std::string_view{"aeiouy"}.find(letter) == std::string::npos ? consonants + 1 : 0;
    if (consonants > 5) return false;
  }
  return letters.size() <= 14;
}

// As in "cudaErrorIllegalAddress" and "AutoModelForCausalLM".
bool is_camel_case(const Runs& runs) {
  return std::ranges::all_of(runs, [&](const std::string_view& run) {
    const bool abbreviation = is_upper(run.back()) && run.size() <= 4 && &run == &runs.back();
    return abbreviation || (is_lower(run.back()) && run.size() >= 3) || run == "Of" || run == "In";
  });
}

// Random text changes between capitals, small letters and digits every other character or so.
bool is_plain_word(std::string_view word) {
  const Runs runs = runs_in(word);
  const bool few_changes = runs.size() <= 3 || 3 * runs.size() <= word.size();
  return few_changes && std::ranges::all_of(runs, is_word_or_number) &&
         (word.size() < shortest_token || is_camel_case(runs));
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, lower_case(word)) > 0;
}

bool is_network_address(std::string_view text) {
  const std::vector<std::string> labels = split(text, '.');
  if (labels.size() == 4 && text.find_first_not_of("0123456789.") == std::string::npos) return true;
  return labels.size() > 1 &&
         is_one_of(labels.back(), {"com", "org", "net", "edu", "gov", "io", "ai", "co", "uk", "de",
                                   "cn", "cloud", "internal", "local", "lan", "corp"});
}

bool separates_words(std::string_view text, std::size_t at) {
  const std::string_view rest = text.substr(at + 1);
  const auto digits = std::ranges::find_if_not(rest, is_digit) - rest.begin();
  const bool after_number = at > 0 && (is_digit(text[at - 1]) || text[at - 1] == ',');
  if (text[at] == 'x' || text[at] == ' ') return after_number && digits > 0;  // 3x3, "(1, 2)"
  if (text[at] == '+') return std::ranges::none_of(text, is_upper);           // and no base64
  if (text[at] == ':') return digits == 1;  // a device's number, and no port
  if (text[at] == '=') return digits > 0;
  return std::string_view{"-_.,;()[]"}.find(text[at]) != std::string::npos;
}

}  // namespace

bool is_plain_name(std::string_view text) {
  constexpr std::size_t longest = 48;
  if (text.size() > longest || is_network_address(text)) return false;
  for (const char* issuer : {"sk-", "hf_", "ghp_", "xoxb-", "glpat-", "AKIA"}) {
    if (text.starts_with(issuer) && text.size() > 12) return false;
  }
  for (std::size_t start = 0, at = 0; at <= text.size(); ++at) {
    if (at == text.size() || separates_words(text, at)) {
      if (!is_plain_word(text.substr(start, at - start))) return false;
      start = at + 1;
    } else if (!is_digit(text[at]) && !is_lower(text[at]) && !is_upper(text[at])) {
      return false;
    }
  }
  return true;
}

bool looks_random(std::string_view word) {
  return word.size() >= shortest_token && !is_plain_word(word);
}

bool is_one_token(std::string_view text) {
  return std::ranges::all_of(text, [](char letter) {
    return is_digit(letter) || is_lower(letter) || is_upper(letter) ||
           std::string_view{"-_.~+/=:@"}.find(letter) != std::string::npos;
  });
}

bool names_a_secret(std::string_view key) {
  return std::ranges::any_of(runs_in(key), [](std::string_view run) {
    const std::string word = lower_case(run);
    for (const char* ending : {"token", "secret", "password", "passwd", "apikey"}) {
      if (word.ends_with(ending)) return true;
    }
    return is_one_of(word, {"key", "pwd", "pw", "passphrase", "passcode", "auth", "authorization",
                            "bearer", "credential", "credentials", "creds", "cookie", "secrets"});
  });
}

bool names_an_identity(std::string_view key) {
  const Runs runs = runs_in(key);
  return !runs.empty() &&
         is_one_of(runs.back(), {"user", "username", "login", "account", "owner", "email", "entity",
                                 "host", "hostname", "server", "addr", "address", "endpoint", "url",
                                 "uri", "dsn", "pass", "pin"});
}

}  // namespace stepbench::privacy
