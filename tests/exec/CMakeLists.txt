# Each NAME.c here is an ordinary OpenCL application, build/exec-subjects/subject-NAME, for the tests of `anycl exec`.
file(GLOB subjects CONFIGURE_DEPENDS *.c)
foreach(source ${subjects})
  anycl_add_program(subject ${source} exec-subjects)
  target_compile_definitions(${program} PRIVATE _GNU_SOURCE CL_TARGET_OPENCL_VERSION=300
                                                CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS)
  target_link_libraries(${program} PRIVATE OpenCL::OpenCL Threads::Threads)
endforeach()
