#include "stepbench/support/text.hpp"

#include <fmt/format.h>

#include <unicase.h>
#include <unictype.h>
#include <uniwidth.h>
#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cctype>
#include <locale>
#include <new>
#include <numeric>
#include <set>
#include <tuple>
#include "stepbench/support/encoding.hpp"
#include "stepbench/support/unistring.hpp"

namespace stepbench {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replace = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replace, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

bool is_blank(char letter) {
  return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
}

}  // namespace

std::string_view trim(std::string_view text) { return boost::trim_copy_if(text, is_blank); }

std::string lower_case(std::string_view text) {
  static const auto& ascii = std::use_facet<std::ctype<char>>(std::locale::classic());
  std::string lower{text};
  ascii.tolower(lower.data(), lower.data() + lower.size());
  return lower;
}

std::string fold_case(std::string_view text) {
  std::size_t size = 0;
  const unistring::Buffer folded{
      u8_casefold(unistring::units(text), text.size(), nullptr, UNINORM_NFKC, nullptr, &size)};
  if (!folded) throw std::bad_alloc{};
  return unistring::string_of(folded, size);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  boost::split(pieces, text, [&](char letter) { return letter == separator; });
  for (std::string& piece : pieces) boost::trim_if(piece, is_blank);
  return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  return boost::join(pieces, separator);
}

std::vector<std::string> nearest_names(std::string_view name, std::vector<std::string> names,
                                       std::size_t most) {
  constexpr std::size_t longest = 100;
  const std::string typed = lower_case(name.substr(0, longest));
  std::set<std::tuple<bool, std::size_t, std::string>> ranked;
  for (std::string& option : names) {
    const std::string letters = lower_case(std::string_view{option}.substr(0, longest));
    ranked.emplace(letters.find(typed) == std::string::npos, edit_distance(typed, letters),
                   std::move(option));
  }
  std::vector<std::string> nearest;
  for (const auto& entry : ranked) {
    if (nearest.size() < most) nearest.push_back(std::get<std::string>(entry));
  }
  return nearest;
}

std::string unknown_name(std::string_view kind, std::string_view name,
                         const std::vector<std::string>& valid) {
  const std::string unknown = fmt::format("unknown {} '{}'", kind, name);
  if (valid.empty()) return unknown + "; there are none to choose from";
  const std::string typed = lower_case(name.substr(0, 100));
  const auto nearest = std::ranges::min_element(
      valid, {}, [&](const std::string& option) { return edit_distance(typed, option); });
  return fmt::format("{}; did you mean '{}'? Valid: {}", unknown, *nearest, join(valid, ", "));
}

std::string printable(std::string_view text) {
  const std::string valid = valid_utf8(text);
  std::string safe;
  for (std::string_view rest = valid; !rest.empty();) {
    const auto [code, size] = unistring::first_character(rest);
    if (uc_is_property_iso_control(code)) {
      safe += fmt::format("\\x{:02x}", code);
    } else {
      safe += rest.substr(0, size);
    }
    rest.remove_prefix(size);
  }
  return safe;
}

int width_of(std::string_view text) {
  return u8_width(unistring::units(text), text.size(), "UTF-8");
}

std::string_view leading_columns(std::string_view text, int columns) {
  return unistring::leading(text, std::max(columns, 0), [](unistring::Character next) {
    return static_cast<std::size_t>(std::max(uc_width(next.code, "UTF-8"), 0));
  });
}

std::string shortened_to(std::string_view text, int columns) {
  if (width_of(text) <= columns) return std::string{text};
  return std::string{leading_columns(text, columns - 1)} + "…";
}

std::string shell_word(std::string_view word) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view{"_-+=.,:/"}.find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return std::string{word};
  return shell_quoted(word);
}

std::string shell_quoted(std::string_view word) {
  std::string quoted = "'";
  for (const char letter : word)
    quoted += letter == '\'' ? std::string{"'\\''"} : std::string{letter};
  return quoted + "'";
}

}  // namespace stepbench
