stepbench_layer(support LINKS isal::isal zstd::zstd nlohmann_json::nlohmann_json stepbench_boost
  rapidjson::rapidjson unistring::unistring csv::csv ${CMAKE_DL_LIBS})

file(RELATIVE_PATH lib_to_presets
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_DATADIR}/stepbench/configs)
set_property(SOURCE install_paths.cpp
  PROPERTY COMPILE_DEFINITIONS STEPBENCH_LIB_TO_PRESETS="${lib_to_presets}")
set_property(SOURCE version.cpp PROPERTY COMPILE_DEFINITIONS STEPBENCH_VERSION="${PROJECT_VERSION}")
