#include "stepbench/report/html/html.hpp"

#include <ostream>

#include "stepbench/report/html/assets.hpp"
#include "stepbench/report/html/page_data.hpp"
#include "stepbench/report/terminal/terminal.hpp"
#include "stepbench/support/encoding.hpp"
#include "stepbench/support/text.hpp"
#include "stepbench/support/text_stream.hpp"

namespace stepbench {
namespace {

constexpr std::int64_t events_in_small_page = 25'000;
constexpr std::int64_t events_in_large_page = 1'500'000;

// A user who imports a trace or asks for a fixed number of steps expects to see every step.
std::int64_t default_max_events(const Result& result) {
  const auto iters = result.settings.find("iters");
  const bool counted =
      iters != result.settings.end() && std::holds_alternative<std::int64_t>(iters->second);
  const bool imported = result.kind == "analyze" || result.kind == "record";
  return counted || imported ? events_in_large_page : events_in_small_page;
}

void write_text(std::ostream& out, std::string_view text) {
  for (const char letter : valid_utf8(text)) {
    if (letter == '<') {
      out << "&lt;";
    } else if (letter == '&') {
      out << "&amp;";
    } else {
      out << letter;
    }
  }
}

// Escapes each "<", which could end the script element. In JSON it occurs only inside strings.
void write_script_data(std::ostream& out, std::string_view json) {
  for (std::size_t at = json.find('<'); at != std::string_view::npos; at = json.find('<')) {
    out << json.substr(0, at) << "\\u003c";
    json.remove_prefix(at + 1);
  }
  out << json;
}

}  // namespace

void write_html(const Result& result, std::ostream& out) { write_html(result, out, {}); }

void write_html(const Result& result, std::ostream& out, const HtmlOptions& options) {
  const std::string data = text_written_by([&](std::ostream& text) {
    JsonWriter json{text, 0};
    html::write_view(json, result, options.max_events.value_or(default_max_events(result)));
  });
  const std::string summary = text_written_by([&](std::ostream& text) { text << result; });

  out << "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
         "<link rel=\"icon\" href=\"data:,\">\n<title>";
  write_text(out, printable(result.name));
  out << " · stepbench</title>\n<style>";
  for (const std::string_view file : html::style_files()) out << file;
  out << "</style>\n</head>\n<body>\n<noscript><pre>";
  write_text(out, summary);
  out << "\nThe charts and the timeline need JavaScript.</pre></noscript>\n"
         "<script type=\"application/json\" id=\"data\">";
  write_script_data(out, data);
  out << "</script>\n<script type=\"module\">";
  for (const std::string_view file : html::script_files()) out << file;
  out << "</script>\n</body>\n</html>\n";
}

}  // namespace stepbench
