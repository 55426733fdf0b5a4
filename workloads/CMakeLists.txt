stepbench_layer(workloads USES support stats tracers harness)
