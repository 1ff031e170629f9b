# A project of its own, which uses an installed anycl:
#     cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C)
find_package(anycl REQUIRED)

add_executable(consumer main.c)
target_link_libraries(consumer PRIVATE anycl::anycl)
anycl_embed_kernels(consumer NAME saxpy SOURCES kernels/saxpy.cl HEADERS kernels/real.h)

enable_testing()
add_test(NAME program COMMAND consumer)
anycl_add_kernel_test(NAME builds SOURCES kernels/saxpy.cl)
anycl_add_kernel_test(NAME right SOURCES kernels/saxpy.cl
                      ARGS --global 4 --arg a=2.5 --arg x=iota:4 --arg y=1,1,1,1 --expect y=expected.txt)
anycl_add_kernel_test(NAME sound SOURCES kernels/saxpy.cl CHECK
                      ARGS --global 64 --arg a=2.5 --arg x=random:64 --arg y=random:64)
