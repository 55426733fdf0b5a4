stepbench_layer(formats USES trace LINKS stepbench_boost protozero::protozero nlohmann_json::nlohmann_json
  sqlite3::sqlite3)
