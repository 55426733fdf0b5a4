stepbench_layer(trace USES support)
