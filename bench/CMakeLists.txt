# Each NAME.c here is a program, build/bench/bench-NAME. Peers in other languages are built if their tools are found.

add_library(bench_harness STATIC harness/harness.c)
anycl_use_internals(bench_harness)
target_include_directories(bench_harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(bench_harness PUBLIC anycl_static)

include(peers/Peers.cmake OPTIONAL)

file(GLOB benchmarks CONFIGURE_DEPENDS *.c)
foreach(source ${benchmarks})
  anycl_add_program(bench ${source} bench)
  anycl_use_internals(${program})
  target_link_libraries(${program} PRIVATE bench_harness)
endforeach()
