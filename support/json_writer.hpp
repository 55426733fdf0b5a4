#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace stepbench {

/// Writes JSON as it goes, so that a million steps need no document in memory. The output is valid
/// UTF-8 whatever the strings hold, and does not depend on the locale.
class JsonWriter {
 public:
  /// Members nested up to `indented_depth` deep get a line each; deeper ones share a line.
  explicit JsonWriter(std::ostream& out, std::size_t indented_depth = 2);

  JsonWriter& begin_object();
  /// A `one_line` array keeps its elements together at any depth.
  JsonWriter& begin_array(bool one_line = false);
  /// Closes the innermost object or array. Closing the outermost flushes the text.
  JsonWriter& end();

  JsonWriter& key(std::string_view name);
  JsonWriter& string(std::string_view text);
  JsonWriter& integer(std::int64_t value);
  /// Whole numbers print without a fraction; NaN and infinity print as null.
  JsonWriter& number(double value);
  JsonWriter& boolean(bool value) { return raw(value ? "true" : "false"); }
  JsonWriter& null() { return raw("null"); }
  /// A value that is JSON text already.
  JsonWriter& raw(std::string_view json);

 private:
  struct Level {
    char closer;
    bool indented;
    bool empty = true;
  };

  JsonWriter& begin(std::string_view opener, char closer, bool one_line);
  void separate();
  void flush();

  std::ostream& out_;
  std::size_t indented_depth_;
  std::string buffer_;
  std::vector<Level> levels_;
  bool after_key_ = false;
};

}  // namespace stepbench
