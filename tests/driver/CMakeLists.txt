# The test driver, and a folder for OCL_ICD_VENDORS that lists it alone.
file(GLOB sources CONFIGURE_DEPENDS *.c)
set(shared_with_layer fail/fault.c pose/description.c pose/language.c pose/limits.c)
list(TRANSFORM shared_with_layer PREPEND ${PROJECT_SOURCE_DIR}/src/layer/)
add_library(anycl-test-driver MODULE ${sources} ${shared_with_layer})
anycl_use_warnings(anycl-test-driver)
target_compile_definitions(anycl-test-driver PRIVATE _GNU_SOURCE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(anycl-test-driver PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/include
                                                     ${PROJECT_SOURCE_DIR}/src)
target_include_directories(anycl-test-driver SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
# As for the layer, the archive's file brings its helpers without the loader.
add_dependencies(anycl-test-driver anycl_static)
target_link_libraries(anycl-test-driver PRIVATE $<TARGET_FILE:anycl_static> Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(anycl-test-driver PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(anycl-test-driver PROPERTIES C_VISIBILITY_PRESET hidden PREFIX "" OUTPUT_NAME driver
                                                   LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-driver)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/test-driver/driver.icd CONTENT "$<TARGET_FILE:anycl-test-driver>\n")
