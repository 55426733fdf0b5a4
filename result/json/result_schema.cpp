#include <cstdint>
#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "stepbench/result/json/messages.hpp"
#include "stepbench/result/json/result_json.hpp"
#include "stepbench/support/json_writer.hpp"

namespace stepbench {
namespace {

// One overload for each of the writer's. `nullable` is set inside a std::optional.
class SchemaWriter {
 public:
  explicit SchemaWriter(std::ostream& out) : json_{out, 4} {}

  void write_root() {
    json_.begin_object();
    json_.key("$schema").string("https://json-schema.org/draft/2020-12/schema");
    json_.key("title").string("stepbench result.json");
    json_.key("description")
        .string("Made by `bench schema result`. docs/results.md explains the keys.");
    json_.key("type").string("object");
    json_.key("required")
        .raw(R"(["format", "warmup", "samples_ns", "stats", "steps", "ledger_ns", )"
             R"("tracing_overhead", "ops", "device", "quality", "findings", "metrics"])");
    properties<Result>();
    json_.end();
  }

 private:
  template <class T>
  using Of = std::type_identity<T>;

  void type(std::string_view name, bool nullable) {
    json_.key("type");
    if (nullable) {
      json_.begin_array(true).string(name).string("null").end();
    } else {
      json_.string(name);
    }
  }

  void describe(Of<bool> /*type*/, bool nullable) { type("boolean", nullable); }
  void describe(Of<std::int64_t> /*type*/, bool nullable) { type("integer", nullable); }
  void describe(Of<double> /*type*/, bool /*nullable*/) { type("number", true); }  // NaN is null
  void describe(Of<std::string> /*type*/, bool nullable) { type("string", nullable); }
  void describe(Of<std::int32_t> /*type*/, bool nullable) { type("integer", nullable); }
  void describe(Of<Result> /*type*/, bool /*nullable*/) { json_.key("$ref").string("#"); }

  void describe(Of<Value> /*type*/, bool /*nullable*/) {
    json_.key("type").raw(R"(["boolean", "number", "string", "null"])");
  }

  void describe(Of<Category> /*type*/, bool /*nullable*/) {
    json_.key("enum").begin_array(true);
    for (const Category row : ledger_rows) json_.string(name_of(row));
    json_.string(name_of(Category::group)).end();
  }

  void describe(Of<stats::Interval> /*type*/, bool nullable) {
    describe(Of<std::vector<double>>{}, nullable);
    json_.key("minItems").integer(2).key("maxItems").integer(2);
  }

  template <class T>
  void describe(Of<std::optional<T>> /*type*/, bool /*nullable*/) {
    describe(Of<T>{}, true);
  }

  template <class T>
  void describe(Of<std::vector<T>> /*type*/, bool nullable) {
    type("array", nullable);
    member<T>("items");
  }

  template <class T>
  void describe(Of<std::map<std::string, T>> /*type*/, bool nullable) {
    type("object", nullable);
    member<T>("additionalProperties");
  }

  template <class T>
  void describe(Of<PerRow<T>> /*type*/, bool nullable) {
    describe(Of<std::map<std::string, T>>{}, nullable);
    member<Category>("propertyNames");
  }

  template <class T>
  void describe(Of<T> /*type*/, bool nullable) {
    type("object", nullable);
    properties<T>();
  }

  template <class T>
  void properties() {
    json_.key("additionalProperties").boolean(false).key("properties").begin_object();
    if constexpr (std::is_same_v<T, Result>) {
      json_.key("format").begin_object().key("const").integer(result_format).end();
    }
    for_each_field<T>([this]<class Field, class Owner>(const char* key, Field Owner::*, auto) {
      this->member<Field>(key);
    });
    json_.end();
  }

  template <class T>
  void member(std::string_view key) {
    json_.key(key).begin_object();
    describe(Of<T>{}, false);
    json_.end();
  }

  JsonWriter json_;
};

}  // namespace

void write_result_schema(std::ostream& out) { SchemaWriter{out}.write_root(); }

}  // namespace stepbench
