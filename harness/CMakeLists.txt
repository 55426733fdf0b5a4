stepbench_layer(harness USES support stats tracers)

# The machine's peaks must not depend on how we were built.
set_source_files_properties(collect/peaks.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_OPTIONS "-O2;-ffp-contract=fast")
