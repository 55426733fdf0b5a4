# cmake -DPAGE=folder -DOUTPUT=file.cpp -P embed_page.cmake
#
# Turns the report's styles and scripts into the functions of report/html/assets.hpp. The
# scripts are ES modules, which this joins into one with main.js last. So their top-level names must
# differ, and only main.js may use an imported name in its top-level code.
function(embed name)
  set(literals "")
  foreach(path ${ARGN})
    file(READ ${path} text)
    string(REGEX REPLACE "\nimport [^;]*;" "" text "\n${text}")
    string(REPLACE "\nexport " "\n" text "${text}")
    string(REGEX REPLACE "\n[ \n]+" "\n" text "${text}")
    string(APPEND literals "R\"page(${text})page\"sv,\n")
  endforeach()
  file(APPEND ${OUTPUT} "std::span<const std::string_view> ${name}() {\n"
    "static constexpr std::string_view files[]{\n${literals}};\nreturn files;\n}\n")
endfunction()

file(GLOB_RECURSE styles ${PAGE}/*.css)
file(GLOB_RECURSE scripts ${PAGE}/*.js)
list(REMOVE_ITEM scripts ${PAGE}/main.js)

file(WRITE ${OUTPUT} "#include \"stepbench/report/html/assets.hpp\"\n"
  "namespace stepbench::html {\nusing namespace std::string_view_literals;\n")
embed(style_files ${styles})
embed(script_files ${scripts} ${PAGE}/main.js)
file(APPEND ${OUTPUT} "}\n")
