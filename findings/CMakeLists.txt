stepbench_layer(findings USES result)
