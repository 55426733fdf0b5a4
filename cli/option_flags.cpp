#include "stepbench/cli/option_flags.hpp"

#include <string>
#include <vector>

namespace stepbench::cli {

Flags flags_for(const Options& options) {
  Flags flags;
  for (const Option& option : options) {
    flags.push_back({option.name, option.value, option.help,
                     option.repeats ? FlagKind::repeated : FlagKind::single, option.schema});
  }
  return flags;
}

void set_options(const Arguments& arguments, const Options& options) {
  for (const Option& option : options) {
    arguments.parsed(option.name, [&](const std::string& last) {
      const std::vector<std::string> all = arguments.all(option.name);
      option.set(option.repeats ? Given{all.begin(), all.end()} : Given{last});
      return true;
    });
  }
}

}  // namespace stepbench::cli
