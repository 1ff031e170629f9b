find_library(CRITERION_LIBRARY criterion REQUIRED)

# Folders with a CMakeLists.txt of their own build something other than suites.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.c)
file(GLOB subprojects CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(subproject ${subprojects})
  cmake_path(GET subproject PARENT_PATH folder)
  file(GLOB_RECURSE own_sources ${folder}/*.c)
  list(REMOVE_ITEM test_sources ${own_sources})
  add_subdirectory(${folder})
endforeach()

# The tool's search is tested on made-up times, without running the tool.
foreach(module command message vary/expression vary/model vary/search vary/space vary/trial)
  list(APPEND test_sources ${PROJECT_SOURCE_DIR}/src/cli/${module}.c)
endforeach()

add_executable(anycl-tests ${test_sources})
anycl_use_internals(anycl-tests)
# Criterion's macros convert freely, and tests do not need to be fast.
target_compile_options(anycl-tests PRIVATE -Wno-conversion -Wno-sign-conversion -Wno-shadow -O1)
target_include_directories(anycl-tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
set_source_files_properties(support/pose.c PROPERTIES COMPILE_DEFINITIONS
                                                      TEST_DRIVER_FOLDER="${PROJECT_BINARY_DIR}/test-driver")
add_dependencies(anycl-tests anycl-test-driver)
target_link_libraries(anycl-tests PRIVATE anycl_check anycl_static ${CRITERION_LIBRARY} ${CMAKE_DL_LIBS})
set_source_files_properties(support/sanitizers.c PROPERTIES COMPILE_DEFINITIONS
                            TEST_LEAK_SUPPRESSIONS="${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.supp")
# faults/host.c and support/sanitizers.c stand in for these.
foreach(function malloc calloc realloc posix_memalign free fopen pthread_create criterion_internal_test_main)
  target_link_options(anycl-tests PRIVATE LINKER:--wrap=${function})
endforeach()
set_target_properties(anycl-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_test(NAME library COMMAND anycl-tests)
