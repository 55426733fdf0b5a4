stepbench_layer(report USES support stats tracers harness LINKS nlohmann_json::nlohmann_json)
include(views.cmake)
