#include "stepbench/report/junit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/property_tree/detail/xml_parser_utils.hpp>
#include <ostream>

#include "stepbench/report/comparison_text.hpp"
#include "stepbench/result/checks.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench {
namespace {

// Of what `printable` leaves, XML forbids only these two characters.
std::string xml_text(std::string_view text) {
  std::string safe = printable(text);
  for (const char* forbidden : {"\uFFFE", "\uFFFF"}) boost::replace_all(safe, forbidden, "\uFFFD");
  return boost::property_tree::xml_parser::encode_char_entities(safe);
}

std::string junit_body(const Result& result, const BenchmarkCheck& check) {
  using enum BenchmarkCheck::Status;
  const std::string message = xml_text(check_text(result, check));
  switch (check.status) {
    case slower:
      return fmt::format(R"(<failure message="{0}">{0}</failure>)", message);
    case failed:
      return fmt::format(R"(<error message="{0}">{0}</error>)", message);
    case added:
    case removed:
      return fmt::format(R"(<skipped message="{}"/>)", message);
    default:
      return fmt::format("<system-out>{}</system-out>", message);
  }
}

}  // namespace

void write_junit(const Result& result, std::ostream& out) {
  using enum BenchmarkCheck::Status;
  const std::vector<BenchmarkCheck> checks = checks_of(result);
  const auto count = [&](BenchmarkCheck::Status status) {
    return std::ranges::count(checks, status, &BenchmarkCheck::status);
  };
  const std::string name = xml_text(result.name);
  out << R"(<?xml version="1.0" encoding="UTF-8"?>)" << "\n<testsuites>\n"
      << fmt::format(R"(  <testsuite name="{}" tests="{}" failures="{}" errors="{}" skipped="{}">)",
                     name, checks.size(), count(slower), count(failed),
                     count(added) + count(removed))
      << '\n';
  for (const BenchmarkCheck& check : checks) {
    out << fmt::format(R"(    <testcase classname="{}" name="{}">{}</testcase>)", name,
                       xml_text(check.name), junit_body(result, check))
        << '\n';
  }
  out << "  </testsuite>\n</testsuites>\n";
}

}  // namespace stepbench
