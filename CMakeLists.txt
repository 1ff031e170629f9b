cmake_minimum_required(VERSION 3.21)
file(STRINGS include/anycl/base.h version_line REGEX "define ANYCL_VERSION")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/anycl/base.h)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(anycl VERSION ${version} DESCRIPTION "The same OpenCL kernels on every device" LANGUAGES C)

option(ANYCL_BUILD_TOOL "Build the anycl command" ${PROJECT_IS_TOP_LEVEL})
option(ANYCL_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(ANYCL_BUILD_TESTS "Build the tests, which need Criterion" OFF)
option(ANYCL_BUILD_BENCHMARKS "Build the comparisons in bench/" OFF)
option(ANYCL_BUILD_PEERS "Give those comparisons each peer in C++ or CUDA that is found" OFF)
option(ANYCL_BUILD_PYTHON "Build the Python package too, which needs a Python with cffi" OFF)
option(ANYCL_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The type of build" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)

include(GNUInstallDirs)
include(cmake/Targets.cmake)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# The library

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS cl/*.cl)
add_custom_command(
  OUTPUT embedded.c
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/cl -DOUTPUT=embedded.c -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS ${kernels} cmake/Embed.cmake
  COMMENT "Embedding cl/"
  VERBATIM)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS
     src/base/*.c src/runtime/*.c src/primitives/*.c src/array/*.c src/table/*.c src/query/*.c src/workloads/*.c
     src/schedule/*.c)
file(GLOB_RECURSE tool_sources CONFIGURE_DEPENDS src/cli/*.c)
add_library(anycl_objects OBJECT ${library_sources} embedded.c)
anycl_use_internals(anycl_objects)
target_include_directories(anycl_objects SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
set_target_properties(anycl_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)

add_library(anycl SHARED $<TARGET_OBJECTS:anycl_objects>)
add_library(anycl_static STATIC $<TARGET_OBJECTS:anycl_objects>)
set_target_properties(anycl PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
foreach(library anycl anycl_static)
  add_library(anycl::${library} ALIAS ${library})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME anycl)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE OpenCL::OpenCL Threads::Threads m)
endforeach()

# Files (src/io) and checkers (src/check): internal libraries for the tool, the tests and other front ends

if(ANYCL_BUILD_TOOL OR ANYCL_BUILD_TESTS)
  find_package(PNG REQUIRED)
  find_library(CJSON_LIBRARY cjson REQUIRED)
  find_library(CSV_LIBRARY csv REQUIRED)
  find_package(ZLIB REQUIRED)
  find_package(Freetype REQUIRED)

  foreach(folder io check)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${folder}/*.c)
    add_library(anycl_${folder} STATIC ${sources})
    anycl_use_internals(anycl_${folder})
    set_target_properties(anycl_${folder} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  endforeach()
  target_link_libraries(anycl_io PUBLIC anycl_static PNG::PNG ${CJSON_LIBRARY} ${CSV_LIBRARY} ZLIB::ZLIB Freetype::Freetype)
  target_link_libraries(anycl_check PUBLIC anycl_io)
endif()

# The tool

if(ANYCL_BUILD_TOOL)
  file(GLOB commands CONFIGURE_DEPENDS src/cli/commands/*.c)
  list(TRANSFORM commands REPLACE "^.*/([a-z]+)\\.c$" "COMMAND(\\1)")
  list(JOIN commands "\n" command_lines)
  file(CONFIGURE OUTPUT generated/commands.inc CONTENT "${command_lines}\n")

  add_executable(anycl_cli ${tool_sources})
  anycl_use_internals(anycl_cli)
  target_include_directories(anycl_cli PRIVATE ${PROJECT_BINARY_DIR}/generated)
  target_link_libraries(anycl_cli PRIVATE anycl_check anycl_io)
  set_target_properties(anycl_cli PROPERTIES OUTPUT_NAME anycl)
  add_subdirectory(src/layer)
  add_subdirectory(python)
endif()

include(cmake/Install.cmake OPTIONAL)

if(ANYCL_BUILD_EXAMPLES)
  file(GLOB examples CONFIGURE_DEPENDS examples/*.c)
  foreach(source ${examples})
    anycl_add_program(example ${source} examples)
    target_link_libraries(${program} PRIVATE anycl m)
  endforeach()
endif()

if(ANYCL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(ANYCL_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
