#include "stepbench/tracers/formats/nsys/database.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <vector>

#include "stepbench/support/text.hpp"
#include "stepbench/tracers/formats/limits.hpp"

namespace stepbench::formats::nsys {
namespace {

// SQLite's longer messages quote the file, so only its fixed ones are passed on.
[[noreturn]] void refuse_database(int status) {
  throw BadTrace(fmt::format(
      "SQLite cannot read it: {}. If it is cut short or damaged, copy or export it again",
      sqlite3_errstr(status)));
}

// `immutable` keeps SQLite from taking locks, and from making a journal beside the file.
std::string read_only_uri(const std::filesystem::path& file) {
  std::string uri = "file://";
  for (const char letter : std::filesystem::absolute(file).string()) {
    uri += letter == '%' || letter == '?' || letter == '#' ? fmt::format("%{:X}", int{letter})
                                                           : std::string{letter};
  }
  return uri + "?immutable=1";
}

std::string_view column_text(sqlite3_stmt* statement, int column) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
  if (text == nullptr) return {};
  return {text, static_cast<std::size_t>(sqlite3_column_bytes(statement, column))};
}

}  // namespace

Rows::Rows(sqlite3_stmt* statement) : statement_{statement, sqlite3_finalize} {}

bool Rows::next() {
  const int status = statement_ ? sqlite3_step(statement_.get()) : SQLITE_DONE;
  if (status != SQLITE_ROW && status != SQLITE_DONE) refuse_database(status);
  return status == SQLITE_ROW;
}

bool Rows::has(int column) const {
  return sqlite3_column_type(statement_.get(), column) != SQLITE_NULL;
}

std::int64_t Rows::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

// Reading anything else as 0 would give a string that no event uses, such as the program's output.
std::int64_t Rows::string_id(int column) const {
  return sqlite3_column_type(statement_.get(), column) == SQLITE_INTEGER ? integer(column) : -1;
}

std::string_view Rows::text(int column) const { return column_text(statement_.get(), column); }

Database::Database(const std::filesystem::path& file)
    : connection_{nullptr, sqlite3_close_v2}, find_string_{nullptr, sqlite3_finalize} {
  open(read_only_uri(file), SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
  list_tables();
}

Database::Database(std::string_view bytes)
    : connection_{nullptr, sqlite3_close_v2}, find_string_{nullptr, sqlite3_finalize} {
  open(":memory:", SQLITE_OPEN_READWRITE);
  auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));  // only read
  const int status = sqlite3_deserialize(connection_.get(), "main", data, std::ssize(bytes),
                                         std::ssize(bytes), SQLITE_DESERIALIZE_READONLY);
  if (status != SQLITE_OK) refuse_database(status);
  list_tables();
}

void Database::open(const std::string& name, int flags) {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(name.c_str(), &opened, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  if (status != SQLITE_OK) refuse_database(status);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  sqlite3_limit(opened, SQLITE_LIMIT_LENGTH, max_item_bytes);
}

void Database::list_tables() {
  Rows names{prepare("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0")};
  while (names.next()) tables_.emplace(names.text(0));
  if (tables_.contains("StringIds"))
    find_string_.reset(prepare("SELECT value FROM StringIds WHERE id = ?"));
}

sqlite3_stmt* Database::prepare(const std::string& query) const {
  sqlite3_stmt* statement = nullptr;
  const int status = sqlite3_prepare_v2(connection_.get(), query.c_str(), -1, &statement, nullptr);
  if (status != SQLITE_OK) refuse_database(status);
  return statement;
}

// The names in a query are ours, and never the file's.
Rows Database::select(std::string_view table,
                      std::initializer_list<std::string_view> columns) const {
  if (!tables_.contains(table)) return Rows{nullptr};
  std::set<std::string, std::less<>> present;
  for (Rows info{prepare(fmt::format("PRAGMA table_info({})", table))}; info.next();)
    present.emplace(info.text(1));
  std::vector<std::string> terms;
  for (const std::string_view column : columns)
    terms.push_back(present.contains(column) ? fmt::format("[{}]", column) : "NULL");
  return Rows{prepare(fmt::format("SELECT {} FROM {}", join(terms, ", "), table))};
}

std::string Database::string(std::int64_t id) const {
  sqlite3_stmt* statement = find_string_.get();
  if (statement == nullptr) return {};
  sqlite3_reset(statement);
  sqlite3_bind_int64(statement, 1, id);
  const int status = sqlite3_step(statement);
  if (status != SQLITE_ROW && status != SQLITE_DONE) refuse_database(status);
  return std::string{status == SQLITE_ROW ? column_text(statement, 0) : ""};
}

}  // namespace stepbench::formats::nsys
