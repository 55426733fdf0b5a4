stepbench_layer(harness USES support stats tracers)
