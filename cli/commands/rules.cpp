#include "stepbench/tracers/formats/rules/rules.hpp"

#include <iostream>

#include "stepbench/cli/commands.hpp"

namespace stepbench::cli {
namespace {

int print_rules(const Arguments& arguments) {
  std::cout << formats::Rules{arguments.text("rules").value_or("")}.as_json();
  return exit_done;
}

}  // namespace

Command rules_command() {
  return {"rules",
          "Print the rules that class a trace's events, in the form of a file of rules",
          {{"rules", "FILE", "Check your own rules, and print them before the built-in ones"}},
          print_rules};
}

}  // namespace stepbench::cli
