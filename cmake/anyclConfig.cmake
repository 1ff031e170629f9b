# find_package(anycl) gives anycl::anycl, anycl::anycl_static, anycl::anycl_cli and the functions of anyclKernels.cmake.

# Only the static library needs these, so they may be missing.
find_package(OpenCL QUIET)
find_package(Threads QUIET)

include(${CMAKE_CURRENT_LIST_DIR}/anyclTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/anyclKernels.cmake)
