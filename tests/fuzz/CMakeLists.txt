# libFuzzer targets: a project of its own, which ci/fuzz builds with Clang. Each NAME.c starts from seeds/NAME/.
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  # With the other tests they are only compiled, so that they keep up with the code.
  file(GLOB targets CONFIGURE_DEPENDS *.c)
  add_library(fuzz_objects OBJECT ${targets})
  anycl_use_internals(fuzz_objects)
  return()
endif()

cmake_minimum_required(VERSION 3.21)
project(anycl_fuzz LANGUAGES C)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

add_compile_options(-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)
set(ANYCL_BUILD_TOOL ON) # for the readers in src/io
add_subdirectory(../.. anycl EXCLUDE_FROM_ALL)

file(GLOB targets CONFIGURE_DEPENDS *.c)
foreach(source ${targets})
  anycl_add_program(fuzz ${source} .)
  anycl_use_internals(${program})
  target_link_libraries(${program} PRIVATE anycl_check anycl_io)
endforeach()
