#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <set>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace stepbench::formats::nsys {

/// The rows of a query, one at a time. Columns count from 0.
class Rows {
 public:
  /// With null, there are no rows.
  explicit Rows(sqlite3_stmt* statement);

  /// Moves to the next row. Throws BadTrace if the file is damaged there.
  bool next();

  bool has(int column) const;
  /// 0 for NULL.
  std::int64_t integer(int column) const;
  /// Valid until the next row.
  std::int64_t string_id(int column) const;  ///< -1 unless it holds an integer
  std::string_view text(int column) const;

 private:
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

/// An SQLite file, opened so that nothing can be written to it or beside it. Throws BadTrace.
class Database {
 public:
  explicit Database(const std::filesystem::path& file);
  /// `bytes` must outlive it.
  explicit Database(std::string_view bytes);

  /// Its ordinary tables. A view could run any query, so none is read.
  const std::set<std::string, std::less<>>& tables() const { return tables_; }

  /// A table that is absent has no rows, and a column that is absent is NULL.
  Rows select(std::string_view table, std::initializer_list<std::string_view> columns) const;

  /// The text of StringIds with this id. That table also holds the program's output, so only the
  /// strings that a row refers to are ever read.
  std::string string(std::int64_t id) const;

 private:
  void open(const std::string& name, int flags);
  void list_tables();
  sqlite3_stmt* prepare(const std::string& query) const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::set<std::string, std::less<>> tables_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> find_string_;
};

}  // namespace stepbench::formats::nsys
