# Makes the library's build fail where an include runs against the order of the layers, or closes a
# cycle inside a folder. The compiler alone would let a relative path through, and any cycle.
get_property(rules GLOBAL PROPERTY stepbench_layer_rules)
list(TRANSFORM rules REPLACE "=.*" "" OUTPUT_VARIABLE folders)
list(JOIN folders , every_layer)
list(APPEND rules include=${every_layer} python=include,${every_layer})

set(patterns "")
foreach(folder ${folders} include python)
  foreach(extension cpp hpp cu def)
    list(APPEND patterns ${PROJECT_SOURCE_DIR}/${folder}/*.${extension})
  endforeach()
endforeach()
file(GLOB_RECURSE checked CONFIGURE_DEPENDS ${patterns})

set(check ${CMAKE_CURRENT_LIST_DIR}/check_includes.sh)
add_custom_command(OUTPUT includes.checked DEPENDS ${check} ${checked}
  COMMAND bash ${check} ${PROJECT_SOURCE_DIR} ${rules}
  COMMAND ${CMAKE_COMMAND} -E touch includes.checked
  COMMENT "Checking the order of includes" VERBATIM)
add_custom_target(stepbench_check_includes DEPENDS includes.checked)
add_dependencies(stepbench stepbench_check_includes)
