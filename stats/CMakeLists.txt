stepbench_layer(stats USES support LINKS stepbench_boost)
