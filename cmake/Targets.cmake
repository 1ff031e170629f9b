# How the project's own targets are compiled.

function(anycl_use_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wshadow $<$<BOOL:${ANYCL_WERROR}>:-Werror>)
endfunction()

# For targets that include headers from src/. Contraction is off so that the C references round as the kernels do.
function(anycl_use_internals target)
  anycl_use_warnings(${target})
  target_compile_options(${target} PRIVATE -ffp-contract=off)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE CL_TARGET_OPENCL_VERSION=120)
  target_include_directories(${target} PRIVATE ${anycl_SOURCE_DIR}/include ${anycl_SOURCE_DIR}/src)
  target_link_libraries(${target} PRIVATE OpenCL::OpenCL Threads::Threads m)
endfunction()

# An executable PREFIX-NAME in FOLDER of the build tree, from NAME.c. Sets `program` to its target.
function(anycl_add_program prefix source folder)
  cmake_path(GET source STEM name)
  add_executable(${prefix}-${name} ${source})
  anycl_use_warnings(${prefix}-${name})
  set_target_properties(${prefix}-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  set(program ${prefix}-${name} PARENT_SCOPE)
endfunction()
