#include "stepbench/ledger/prediction/change.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/units.hpp"

namespace stepbench::prediction {
namespace {

// In the order of Edit::Action.
constexpr std::array<std::string_view, 10> forms{
    "remove=WHAT", "speed=WHAT:FACTOR", "save=WHAT:TIME", "cache",     "no_straggler",
    "no_sync",     "cuda_graph",        "prefetch",       "workers=N", "pinned"};

std::string_view word_of(std::string_view edit) { return trim(edit.substr(0, edit.find('='))); }

auto form_of(std::string_view edit) {
  std::string word = lower_case(word_of(edit));
  std::ranges::replace(word, '-', '_');
  return std::ranges::find(forms, word, word_of);
}

double read_factor(std::string_view text) {
  for (const std::string_view sign : {"x", "X", "×"}) {
    if (text.ends_with(sign)) text.remove_suffix(sign.size());
  }
  const std::optional<double> factor = to_number(trim(text));
  if (!factor || *factor < 1e-3 || *factor > 1e9)
    throw InputError(fmt::format(
        "expected a factor from 0.001 to 1e9 after the last ':', as in speed=NAME:2, not '{}'",
        text));
  return *factor;
}

Edit read_edit(std::string_view text) {
  using enum Edit::Action;
  if (text.empty()) throw InputError("a change, or a part of it beside a '+', is empty");
  const auto form = form_of(text);
  if (form == forms.end())
    throw InputError(unknown_name("change", word_of(text), {forms.begin(), forms.end()}));
  Edit edit{static_cast<Edit::Action>(form - forms.begin())};
  const std::size_t equals = text.find('=');
  std::string_view value = equals == std::string_view::npos ? "" : trim(text.substr(equals + 1));
  const auto expected = [&] {
    return InputError(fmt::format("expected {}, not '{}'", *form, text));
  };
  if (form->find('=') == std::string_view::npos ? equals != std::string_view::npos : value.empty())
    throw expected();

  if (edit.action == workers) {
    const std::int64_t count = parse_integer(value);
    if (count < 0 || count > 1024)
      throw InputError(fmt::format("expected from 0 to 1024 workers, not {}", count));
    edit.amount = static_cast<double>(count);
    return edit;
  }
  if (edit.action == speed || edit.action == save) {
    const std::size_t colon = value.rfind(':');
    if (colon == std::string_view::npos || trim(value.substr(0, colon)).empty()) throw expected();
    const std::string_view amount = trim(value.substr(colon + 1));
    edit.amount = edit.action == speed ? read_factor(amount)
                                       : static_cast<double>(parse_duration(amount).count());
    value = trim(value.substr(0, colon));
  }
  edit.what = value;
  return edit;
}

}  // namespace

Change parse_change(std::string_view text) {
  text = trim(text);
  if (text.size() > longest_change)
    throw InputError(fmt::format("a change may have at most {} bytes", longest_change));
  Change change{std::string{text}};
  for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
    const bool takes_name =
        form_of(text.substr(start, text.find('+', start) - start)) - forms.begin() <=
        static_cast<int>(Edit::Action::save);
    for (end = text.find('+', start); takes_name && end != std::string_view::npos;
         end = text.find('+', end + 1)) {
      if (form_of(text.substr(end + 1, text.find('+', end + 1) - end - 1)) != forms.end()) break;
    }
    if (change.edits.size() == most_edits)
      throw InputError(fmt::format("a change may have at most {} parts", most_edits));
    change.edits.push_back(read_edit(trim(text.substr(start, end - start))));
  }
  if (std::ranges::count(change.edits, Edit::Action::workers, &Edit::action) > 1)
    throw InputError(
        "a change can have only one workers=N; give --change twice for two predictions");
  std::ranges::stable_sort(change.edits, {}, &Edit::action);
  return change;
}

}  // namespace stepbench::prediction
