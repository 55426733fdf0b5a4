stepbench_layer(result USES stats trace LINKS nlohmann_json::nlohmann_json)
