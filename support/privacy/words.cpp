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

// Letters that could be said aloud, as random ones seldom can.
bool is_syllabic(std::string_view run) {
  const std::string letters = lower_case(run);
  const auto count_of = [&](std::string_view some) {
    return static_cast<std::size_t>(std::ranges::count_if(
        letters, [&](char one) { return some.find(one) != std::string::npos; }));
  };
  return run.size() >= 3 && is_lower(run.back()) && 6 * count_of("aeiouy") >= run.size() &&
         4 * count_of("jqxzw") <= run.size() + 1;
}

// Random text changes between capitals, small letters and digits every other character or so. Names
// such as "MobileNetV3Large" do too, but are mostly words.
bool is_plain_word(std::string_view word) {
  const Runs runs = runs_in(word);
  if (!std::ranges::all_of(runs, is_word_or_number)) return false;
  std::size_t in_words = 0;
  for (const std::string_view run : runs) in_words += is_syllabic(run) ? run.size() : 0;
  if (word.size() < shortest_token)
    return word.size() <= 5 || runs.size() <= 3 || 5 * in_words >= 3 * word.size();
  return 4 * in_words >= 3 * word.size() && 8 * runs.size() <= 3 * word.size() &&
         std::ranges::count_if(word, is_digit) <= 3;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, lower_case(word)) > 0;
}

bool ends_with_one_of(std::string_view word, std::initializer_list<std::string_view> endings) {
  return std::ranges::any_of(
      endings, [&](std::string_view ending) { return lower_case(word).ends_with(ending); });
}

bool separates_words(std::string_view text, std::size_t at) {
  const std::string_view rest = text.substr(at + 1);
  const auto digits = std::ranges::find_if_not(rest, is_digit) - rest.begin();
  const bool after_number = at > 0 && (is_digit(text[at - 1]) || text[at - 1] == ',');
  if (text[at] == 'x' || text[at] == ' ') return after_number && digits > 0;  // 3x3, "(1, 2)"
  if (text[at] == '+') return std::ranges::none_of(text, is_upper);           // and no base64
  if (text[at] == ':') return digits == 1 || text.ends_with(']');  // a device or a slice, no port
  if (text[at] == '=') return digits > 0;
  return std::string_view{"-_.,;()[]%"}.find(text[at]) != std::string::npos;
}

}  // namespace

bool is_network_address(std::string_view text) {
  const std::vector<std::string> labels = split(text, '.');
  if (labels.size() == 4 && text.find_first_not_of("0123456789.") == std::string::npos) return true;
  // With two labels, these could be modules, as in scipy.io.
  if (labels.size() > 2 &&
      is_one_of(labels.back(), {"io", "ai", "co", "uk", "de", "fr", "cn", "jp", "kr", "ca", "ch",
                                "nl", "eu", "us", "au", "local"}))
    return true;
  return labels.size() > 1 && is_one_of(labels.back(), {"com", "org", "net", "edu", "gov", "cloud",
                                                        "internal", "lan", "corp"});
}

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
  const Runs runs = runs_in(key);
  // Other keys, such as sort_key, are those of a dictionary.
  const bool unlocks = runs.size() == 1 || std::ranges::any_of(runs, [](std::string_view run) {
                         return is_one_of(run, {"api", "access", "private", "ssh", "license",
                                                "signing", "encryption", "client", "app", "service",
                                                "account", "wandb", "openai", "aws", "hf"});
                       });
  return std::ranges::any_of(runs, [&](std::string_view run) {
    return ends_with_one_of(run, {"token", "secret", "password", "passwd", "apikey"}) ||
           (unlocks && is_one_of(run, {"key"})) ||
           is_one_of(run, {"pwd", "pw", "passphrase", "passcode", "auth", "authorization", "bearer",
                           "credential", "credentials", "creds", "cookie", "secrets"});
  });
}

bool names_an_identity(std::string_view key) {
  Runs runs = runs_in(key);
  if (runs.size() > 1 && is_one_of(runs.back(), {"name", "names", "id", "list"})) runs.pop_back();
  return !runs.empty() &&
         (ends_with_one_of(runs.back(), {"user", "username", "host", "hosts", "hostname"}) ||
          is_one_of(runs.back(), {"login", "account", "owner", "email", "entity", "server",
                                  "master", "node", "nodes", "nodelist", "addr", "address",
                                  "endpoint", "url", "uri", "dsn", "pass", "pin", "api"}));
}

bool names_a_setting(std::string_view key) {
  return std::ranges::any_of(runs_in(key), [](std::string_view run) {
    return is_one_of(
        run, {"model", "arch", "backend", "provider", "device", "dtype", "precision", "optimizer",
              "dataset", "mode", "pipeline", "config", "task", "variant"});
  });
}

}  // namespace stepbench::privacy
