stepbench_layer(report USES harness LINKS nlohmann_json::nlohmann_json)
include(views.cmake)
