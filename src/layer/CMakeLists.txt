# The OpenCL layer that `anycl exec` puts under a program.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(anycl_layer MODULE ${sources} ${anycl_SOURCE_DIR}/src/check/guard.c)
anycl_use_warnings(anycl_layer)
target_compile_definitions(anycl_layer PRIVATE _GNU_SOURCE CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_1_APIS)
target_include_directories(anycl_layer PRIVATE ${anycl_SOURCE_DIR}/include ${anycl_SOURCE_DIR}/src)
target_include_directories(anycl_layer SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})

# The layer borrows helpers from the library, but must not bring a second OpenCL loader into the program. So it links
# the archive by its file, which leaves out the archive's dependencies, and a direct call to OpenCL fails to link.
add_dependencies(anycl_layer anycl_static)
target_link_libraries(anycl_layer PRIVATE $<TARGET_FILE:anycl_static> Threads::Threads ${CMAKE_DL_LIBS} m)
target_link_options(anycl_layer PRIVATE LINKER:-z,defs,-z,nodelete,--exclude-libs,ALL)
set_target_properties(anycl_layer PROPERTIES C_VISIBILITY_PRESET hidden OUTPUT_NAME anycl-layer
                                             LIBRARY_OUTPUT_DIRECTORY ${anycl_BINARY_DIR})

# The tool looks for the layer relative to its own file, and shares some code with it.
file(RELATIVE_PATH layer_from_tool ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/anycl)
target_compile_definitions(anycl_cli PRIVATE ANYCL_INSTALLED_LAYER_FOLDER="${layer_from_tool}")
target_sources(anycl_cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/drivers.c ${CMAKE_CURRENT_SOURCE_DIR}/journal.c)
add_dependencies(anycl_cli anycl_layer)

add_subdirectory(pose)
