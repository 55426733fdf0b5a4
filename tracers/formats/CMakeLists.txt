stepbench_layer(formats USES trace LINKS protozero::protozero nlohmann_json::nlohmann_json)
