stepbench_layer(tracers USES support LINKS protozero::protozero ${CMAKE_DL_LIBS})
