stepbench_layer(stats LINKS Boost::headers)
