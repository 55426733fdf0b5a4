#include <iostream>
#include <ostream>
#include <set>
#include <string>
#include <string_view>

#include "stepbench/cli/commands.hpp"
#include "stepbench/harness/options/option.hpp"
#include "stepbench/result/json/result_json.hpp"
#include "stepbench/support/json_writer.hpp"
#include "stepbench/support/text.hpp"

namespace stepbench::cli {
namespace {

std::string_view schema_of(const Flag& flag) {
  if (flag.schema != nullptr) return flag.schema;
  if (flag.value.empty()) return R"({"type": "boolean"})";
  if (flag.kind == FlagKind::repeated) return R"({"type": ["object", "array", "string"]})";
  return R"({"type": ["string", "number"]})";
}

// The keys of the commands that take --config.
void write_config_schema(std::ostream& out) {
  JsonWriter json{out};
  json.begin_object().key("$schema").string("https://json-schema.org/draft/2020-12/schema");
  json.key("title").string("stepbench config");
  json.key("description")
      .string(
          "Made by `bench schema config`. bench COMMAND --help explains each key, as the flag of "
          "that name.");
  json.key("type").string("object").key("additionalProperties").boolean(false);
  json.key("properties").begin_object();
  for (const char* key : {"$schema", "description"}) json.key(key).raw(R"({"type": "string"})");
  json.key("cases").raw(R"({"type": "array", "items": {"type": ["object", "string"]}})");
  std::set<std::string> written{"config"};
  for (const Flag& flag :
       joined({run_command().flags, compare_command().flags, latency_command().flags})) {
    if (flag.kind >= FlagKind::positional || !written.insert(flag.name).second) continue;
    json.key(key_of(flag.name)).raw(schema_of(flag));
  }
  json.end().end();
}

int print_schema(const Arguments& arguments) {
  const std::string which = join(arguments.all("which"), " ");
  if (which == "result") {
    write_result_schema(std::cout);
  } else if (which == "config") {
    write_config_schema(std::cout);
  } else {
    throw InputError("bench schema takes result or config");
  }
  return exit_done;
}

}  // namespace

Command schema_command() {
  return {"schema",
          "Print the JSON Schema of result.json or of config files",
          {{"which", "result|config", "The kind of file", FlagKind::positional}},
          print_schema};
}

}  // namespace stepbench::cli
