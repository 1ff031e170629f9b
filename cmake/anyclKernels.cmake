# Functions for projects that have kernels of their own. Relative paths start from the current source folder.

cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

# anycl_add_kernel_test(NAME name SOURCES file.cl... [CHECK] [ARGS options of anycl run...])
#
# Adds a test that calls `anycl run`. With no ARGS it only builds the sources. CHECK runs them under Oclgrind.
function(anycl_add_kernel_test)
  cmake_parse_arguments(PARSE_ARGV 0 test "CHECK" "NAME" "SOURCES;ARGS")
  if(NOT test_NAME OR NOT test_SOURCES OR test_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: anycl_add_kernel_test(NAME name SOURCES file.cl... [CHECK] [ARGS ...])")
  endif()
  if(NOT TARGET anycl::anycl_cli)
    message(FATAL_ERROR "anycl_add_kernel_test needs the anycl command: build anycl with ANYCL_BUILD_TOOL=ON")
  endif()
  if(NOT test_ARGS)
    set(test_ARGS --list)
  endif()
  if(test_CHECK)
    list(APPEND test_ARGS --check)
  endif()
  add_test(NAME ${test_NAME} COMMAND anycl::anycl_cli run ${test_SOURCES} ${test_ARGS}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

# anycl_embed_kernels(target NAME name SOURCES file.cl... [HEADERS file.h...])
#
# Gives the target a header, name.h, which holds the files and defines
#     anycl_program *name_program(anycl_context *, const anycl_program_options *, anycl_error *)
# HEADERS are the files that the sources include.
function(anycl_embed_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 embed "" "NAME" "SOURCES;HEADERS")
  if(NOT embed_NAME MATCHES "^[A-Za-z_][A-Za-z0-9_]*$" OR NOT embed_SOURCES OR embed_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: anycl_embed_kernels(target NAME c_identifier SOURCES file.cl... [HEADERS file.h...])")
  endif()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/anyclEmbed.cmake)
  add_custom_command(
    OUTPUT ${folder}/${embed_NAME}.h
    COMMAND ${CMAKE_COMMAND} -DNAME=${embed_NAME} "-DSOURCES=${embed_SOURCES}" "-DHEADERS=${embed_HEADERS}"
            -DOUTPUT=${folder}/${embed_NAME}.h -P ${script}
    DEPENDS ${embed_SOURCES} ${embed_HEADERS} ${script}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Embedding ${embed_NAME}"
    VERBATIM)
  target_sources(${target} PRIVATE ${folder}/${embed_NAME}.h)
  target_include_directories(${target} PRIVATE ${folder})
endfunction()

cmake_policy(POP)
