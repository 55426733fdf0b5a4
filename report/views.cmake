# What report.html and the TensorBoard files add to the report layer.
set(page ${CMAKE_CURRENT_LIST_DIR}/html/page)
set(embed ${PROJECT_SOURCE_DIR}/cmake/embed_page.cmake)
set(assets ${CMAKE_CURRENT_BINARY_DIR}/page_assets.cpp)
file(GLOB_RECURSE page_files CONFIGURE_DEPENDS ${page}/*.css ${page}/*.js)
add_custom_command(OUTPUT ${assets} DEPENDS ${embed} ${page_files}
  COMMAND ${CMAKE_COMMAND} -DPAGE=${page} -DOUTPUT=${assets} -P ${embed}
  COMMENT "Embedding the report's styles and scripts" VERBATIM)
target_sources(stepbench_report PRIVATE ${assets})
# The linter reads the batches without building anything.
set_source_files_properties(${assets} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(stepbench_report PRIVATE ZLIB::ZLIB stepbench_boost protozero::protozero)
