stepbench_layer(stats USES support LINKS Boost::headers)
