#include "stepbench/report/folded_stacks.hpp"

#include <algorithm>
#include <ostream>

#include "stepbench/support/text.hpp"

namespace stepbench {

void write_folded_stacks(const Collected& collected, std::ostream& out) {
  for (const FoldedStack& stack : collected.stacks) {
    std::vector<std::string> names;
    for (const std::int64_t frame : stack.frames) {
      std::ranges::replace(names.emplace_back(printable(collected.frames.at(frame))), ';', ',');
    }
    out << join(names, ";") << ' ' << std::to_string(stack.samples) << '\n';
  }
}

}  // namespace stepbench
