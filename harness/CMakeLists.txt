stepbench_layer(harness USES tracers ledger findings)
