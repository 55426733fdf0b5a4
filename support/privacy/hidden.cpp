#include "stepbench/support/privacy/hidden.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/uuid/name_generator_sha1.hpp>
#include <mutex>
#include <set>

#include "stepbench/support/privacy/words.hpp"

namespace stepbench::privacy {
namespace {

constexpr std::string_view stand_in_prefix = "hidden-";
// Shorter text would also be found inside words that have nothing to do with it.
constexpr std::size_t shortest_secret = 6;

std::mutex secrets_mutex;
std::set<std::pair<std::string, Secrecy>> remembered;

}  // namespace

std::string hidden(std::string_view text) {
  if (is_hidden(text)) return std::string{text};
  const boost::uuids::uuid digest =
      boost::uuids::name_generator_sha1{boost::uuids::uuid{}}(text.data(), text.size());
  return fmt::format("{}{:02x}", stand_in_prefix,
                     fmt::join(digest.begin(), digest.begin() + 4, ""));
}

bool is_hidden(std::string_view text) {
  return text.starts_with(stand_in_prefix) && text.size() == stand_in_prefix.size() + 8 &&
         text.find_first_not_of("0123456789abcdef", stand_in_prefix.size()) == std::string::npos;
}

void remember_secret(std::string_view text, Secrecy secrecy) {
  std::vector<std::string> parts;
  boost::split(parts, text, boost::is_any_of(" :/@?&=,;\"'"));
  // In a URL, even a plain word may be the password or the host.
  const bool url = text.find("://") != std::string::npos;
  if (url) parts.erase(parts.begin());
  std::erase_if(parts, [&](const std::string& part) {
    const bool before_path = url && text.find(part) < text.find('/', text.find("://") + 3);
    return !before_path && is_plain_name(part);
  });
  parts.emplace_back(text);
  const std::scoped_lock lock{secrets_mutex};
  for (std::string& part : parts) {
    const Secrecy own =
        url || (is_one_token(part) && part.size() >= 16) ? Secrecy::likely : secrecy;
    if (part.size() >= shortest_secret && !is_hidden(part))
      remembered.emplace(std::move(part), own);
  }
}

std::vector<std::string> known_secrets(Secrecy least) {
  std::vector<std::string> secrets;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view entry = *variable;
    const std::string_view name = entry.substr(0, entry.find('='));
    const std::string_view value = entry.substr(std::min(name.size() + 1, entry.size()));
    if (value.size() >= shortest_secret && !value.starts_with('/') && names_a_secret(name))
      secrets.emplace_back(value);
  }
  const std::scoped_lock lock{secrets_mutex};
  for (const auto& [text, secrecy] : remembered) {
    if (secrecy >= least) secrets.push_back(text);
  }
  std::ranges::stable_sort(secrets, std::greater{}, &std::string::size);
  return secrets;
}

}  // namespace stepbench::privacy
