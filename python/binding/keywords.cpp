#include "keywords.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stepbench/support/errors.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::python {
namespace {

constexpr std::string_view negation = "no-";

bool is_negated(const Option& option) {
  return option.value.empty() && option.name.starts_with(negation);
}

std::string keyword_of(const Option& option) {
  return key_of(option.name.substr(is_negated(option) ? negation.size() : 0));
}

Given given_of(nb::handle value) {
  // NumPy's scalars, paths and iterables become the plain types there.
  return nb::cast<Given>(nb::module_::import_("stepbench._options").attr("plain_values")(value));
}

}  // namespace

void set_options(const nb::dict& keywords, const Options& options) {
  std::vector<std::string> names;
  for (const Option& option : options) names.push_back(keyword_of(option));
  for (const auto& [key, value] : keywords) {
    const auto keyword = nb::cast<std::string>(key);
    const auto found = std::ranges::find_if(options, [&](const Option& option) {
      return keyword_of(option) == keyword || key_of(option.name) == keyword;
    });
    if (found == options.end())
      throw nb::type_error(unknown_name("keyword", keyword, names).c_str());
    if (value.is_none()) continue;
    try {
      const Given given = given_of(value);
      found->set(key_of(found->name) == keyword ? given : Given{!kinds::on_switch.read(given)});
    } catch (const InputError& error) {
      throw InputError(keyword + ": " + error.what());
    }
  }
}

nb::list describe_keywords(const Options& options) {
  nb::list described;
  for (const Option& option : options) {
    const bool negated = is_negated(option);
    const std::optional<Value> preset = negated ? Value{true} : option.get();
    described.append(nb::make_tuple(keyword_of(option), preset,
                                    negated ? "If False: " + option.help : option.help));
  }
  return described;
}

}  // namespace stepbench::python
