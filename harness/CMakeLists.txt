stepbench_layer(harness USES tracers ledger findings)

# The machine's peaks must not depend on how we were built.
set_source_files_properties(peaks.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_OPTIONS "-O2;-ffp-contract=fast")
