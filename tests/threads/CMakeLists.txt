# A program of its own, so that a ThreadSanitizer build needs nothing but it and the library.
add_executable(anycl-threads threads.c)
anycl_use_warnings(anycl-threads)
target_link_libraries(anycl-threads PRIVATE anycl_static Threads::Threads)
set_target_properties(anycl-threads PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_test(NAME threads COMMAND anycl-threads)
