#include "stepbench/support/privacy/quoted_values.hpp"

#include <algorithm>
#include <cctype>

#include "stepbench/support/privacy/hidden.hpp"
#include "stepbench/support/privacy/words.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::privacy {
namespace {

// The start of `text` that is made of letters, digits and those signs.
std::string_view leading_word(std::string_view text, std::string_view signs) {
  const auto* end = std::ranges::find_if_not(text, [&](unsigned char letter) {
    return std::isalnum(letter) != 0 || signs.find(static_cast<char>(letter)) != std::string::npos;
  });
  return {text.begin(), end};
}

std::string without_random_parts(std::string_view word) {
  std::string safe;
  while (!word.empty()) {
    const std::string_view part =
        word.substr(0, std::max<std::size_t>(leading_word(word, "").size(), 1));
    safe += looks_random(part) ? hidden(part) : part;
    word.remove_prefix(part.size());
  }
  return safe;
}

// The signs between a key and its value, if `key` calls for hiding one at the start of `rest`.
std::string_view lead_to_value(std::string_view key, std::string_view rest) {
  const std::string_view lead = rest.substr(0, rest.find_first_not_of(" =:,\"'"));
  const bool assigns = lead.find('=') != std::string::npos;
  const bool quotes = lead.size() > 1 && (lead.back() == '"' || lead.back() == '\'');
  const bool is_flag = key.starts_with("--") || key == "Bearer";
  // A sentence may go on after such a word, and a dictionary's key is no secret.
  const bool gives_value =
      is_flag || assigns ||
      (quotes && lead.find(',') == std::string::npos && lower_case(key) != "key" && key != "node");
  const std::string_view last = key.substr(key.find_last_of("-_.") + 1);
  const bool sensitive = (names_a_secret(key) && names_a_secret(last)) || names_an_identity(key);
  return gives_value && sensitive ? lead : "";
}

}  // namespace

std::string without_quoted_values(std::string_view message) {
  std::string safe;
  while (!message.empty()) {
    std::string_view word = leading_word(message, "-_.@");
    word = word.empty() ? message.substr(0, 1)
                        : word.substr(0, std::max<std::size_t>(word.find_last_not_of('.') + 1, 1));
    message.remove_prefix(word.size());
    const bool at_host = word.find('@', 1) < word.size() - 1;
    safe += at_host || is_network_address(word) ? hidden(word) : without_random_parts(word);

    const std::string_view lead = lead_to_value(word, message);
    if (lead.empty()) continue;
    message.remove_prefix(lead.size());
    const bool quoted = lead.back() == '"' || lead.back() == '\'';
    const std::string_view value =
        message.substr(0, quoted ? message.find(lead.back()) : message.find_first_of(" \t\n,)\"'"));
    safe.append(lead).append(value.empty() ? "" : hidden(value));
    message.remove_prefix(value.size());
  }
  return safe;
}

}  // namespace stepbench::privacy
