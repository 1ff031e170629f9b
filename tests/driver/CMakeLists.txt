# The test driver, and a folder for OCL_ICD_VENDORS that lists it alone.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(anycl-test-driver MODULE ${sources})
anycl_use_warnings(anycl-test-driver)
target_compile_definitions(anycl-test-driver PRIVATE _GNU_SOURCE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(anycl-test-driver PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(anycl-test-driver SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(anycl-test-driver PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(anycl-test-driver PROPERTIES C_VISIBILITY_PRESET hidden PREFIX "" OUTPUT_NAME driver
                                                   LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-driver)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/test-driver/driver.icd CONTENT "$<TARGET_FILE:anycl-test-driver>\n")
