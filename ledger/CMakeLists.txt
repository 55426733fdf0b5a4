stepbench_layer(ledger USES result)

# The machine's peaks must not depend on how we were built.
set_source_files_properties(ops/peaks.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_OPTIONS "-O2;-ffp-contract=fast")
