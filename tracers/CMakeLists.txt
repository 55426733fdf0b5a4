stepbench_layer(tracers USES support LINKS ${CMAKE_DL_LIBS})
