# stepbench_exports(<target> [C entry points...])
#
# Limits what a library exports to namespace stepbench and the named C functions, which may be
# patterns. Otherwise it would also export every template that it instantiates from other libraries,
# and those could bind to a different version in the user's program.
#
# Modules must export the namespace too, so that all share one copy of each inline variable.
function(stepbench_exports target)
  set(symbols ${ARGN}
    _ZN9stepbench* _ZN[KRO]9stepbench* _ZNK[RO]9stepbench*  # functions and variables
    _ZT[VTISHW]N9stepbench* _ZTh*_N9stepbench*  # vtables, type information, thread_local, thunks
    _ZZN9stepbench* _ZZNK9stepbench*  # static variables of inline functions
    _ZGVN9stepbench* _ZGVZN9stepbench* _ZGVZNK9stepbench*)  # the guards of their initialisation
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${symbols}; local: *; };\n")
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()
