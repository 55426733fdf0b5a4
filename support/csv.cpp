#include "stepbench/support/csv.hpp"

#include <csv.h>

#include <algorithm>

namespace stepbench {
namespace {

// Collects the cells that libcsv finds in one record.
class CsvRecord {
 public:
  CsvRecord(char separator, char quote) : blanks_{separator == ' '} {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    csv_set_quote(&parser_, static_cast<unsigned char>(quote));
  }
  CsvRecord(const CsvRecord&) = delete;
  CsvRecord& operator=(const CsvRecord&) = delete;
  ~CsvRecord() { csv_free(&parser_); }

  // Both return false if the quotes are malformed.
  bool add(std::string_view line) {
    std::string bytes{line};
    if (bytes.ends_with("\r\n")) bytes.erase(bytes.size() - 2, 1);
    if (blanks_) std::ranges::replace(bytes, '\t', ' ');
    return csv_parse(&parser_, bytes.data(), bytes.size(), on_cell, on_end, this) == bytes.size();
  }
  bool finish() { return csv_fini(&parser_, on_cell, on_end, this) == 0; }

  std::vector<std::string> cells;
  bool complete = false;

 private:
  // `text` is null for an empty cell without quotes, such as the one between two blanks.
  static void on_cell(void* text, std::size_t size, void* self) {
    auto& record = *static_cast<CsvRecord*>(self);
    if (text != nullptr) {
      record.cells.emplace_back(static_cast<const char*>(text), size);
    } else if (!record.blanks_) {
      record.cells.emplace_back();
    }
  }
  static void on_end(int, void* self) { static_cast<CsvRecord*>(self)->complete = true; }

  csv_parser parser_{};
  bool blanks_;
};

}  // namespace

std::string_view take_line(std::string_view& text) {
  const auto end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
  const auto length = static_cast<std::size_t>(end - text.begin());
  const std::string_view line = text.substr(0, length + (text.substr(length, 2) == "\r\n" ? 2 : 1));
  text.remove_prefix(line.size());
  return line;
}

std::vector<std::string> take_csv_record(std::string_view& text, char separator) {
  CsvRecord record{separator, '"'};
  std::string_view rest = text;
  bool sound = true;
  while (sound && !record.complete && !rest.empty()) sound = record.add(take_line(rest));
  if (sound && record.finish()) {
    text = rest;
    return std::move(record.cells);
  }
  CsvRecord line{separator, '\0'};
  line.add(take_line(text));
  line.finish();
  return std::move(line.cells);
}

std::string csv_cell(std::string_view text) {
  // Spreadsheets in some locales split at semicolons, and some readers split at tabs.
  if (text.find_first_of(",;\t\"\r\n") == std::string_view::npos) return std::string{text};
  std::string cell(2 * text.size() + 2, '\0');
  cell.resize(csv_write(cell.data(), cell.size(), text.data(), text.size()));
  return cell;
}

}  // namespace stepbench
