# ci/compat compiles options.c with a release's headers. It is built here too, for the warnings and for clang-tidy.
add_library(anycl-compat-options OBJECT options.c)
anycl_use_warnings(anycl-compat-options)
target_link_libraries(anycl-compat-options PRIVATE anycl)
