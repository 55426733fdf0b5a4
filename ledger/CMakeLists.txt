stepbench_layer(ledger USES result)
