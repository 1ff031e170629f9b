/* Halves, atomics, NULL, unnamed parameters, the fields of structs, and shared virtual memory. */
#include "support/support.h"
#include <stdlib.h>

static anycl_error err;
static anycl_context *ctx;

static void open_context(void) { ctx = test_open(NULL); }
static void close_context(void) { anycl_close(ctx); }

TestSuite(types, .init = open_context, .fini = close_context);

static anycl_kernel *kernel_from(const char *source, const char *build_options) {
    anycl_program_options options = ANYCL_PROGRAM_OPTIONS_INIT;
    options.build_options = build_options;
    return anycl_kernel_new(anycl_program_from_text(ctx, source, &options, &err), "k", &err);
}

static const anycl_parameter *parameter_at(const anycl_kernel *kernel, size_t position) {
    return anycl_signature_parameter(anycl_kernel_signature(kernel), position);
}

Test(types, a_pointer_to_half_takes_f16_and_u16_and_may_be_null) {
    anycl_kernel *kernel = kernel_from("typedef half real;\n"
                                       "kernel void k(global const real *x, global float *y, constant float *bias) {\n"
                                       "    size_t i = get_global_id(0);\n"
                                       "    y[i] = vload_half(i, x) + (bias ? bias[i] : 100);\n"
                                       "}\n",
                                       NULL);
    ASSERT_OK(err);
    cr_assert_eq(parameter_at(kernel, 0)->type, ANYCL_U16);
    cr_assert_eq(parameter_at(kernel, 0)->exact_type, ANYCL_F16);
    const uint16_t halves[] = {0x3C00, 0xC100}; /* 1 and -2.5 */
    anycl_buffer *y = anycl_buffer_new(ctx, ANYCL_F32, 2, &err);
    anycl_bind_buffer(kernel, "y", y, &err);
    anycl_bind_buffer(kernel, "x", anycl_buffer_from(ctx, ANYCL_U16, halves, 2, &err), &err);
    anycl_bind_buffer(kernel, "bias", anycl_buffer_from(ctx, ANYCL_F32, (float[]){10, 20}, 2, &err), &err);
    anycl_launch(kernel, 2, &err);
    ASSERT_OK(err);
    ASSERT_HOLDS(y, ((float[]){11, 17.5f}));
    anycl_bind_buffer(kernel, "0", anycl_buffer_from(ctx, ANYCL_F16, halves, 2, &err), &err);
    anycl_bind_null(kernel, "bias", &err);
    anycl_launch(kernel, 2, &err);
    ASSERT_OK(err);
    ASSERT_HOLDS(y, ((float[]){101, 97.5f}));
    anycl_bind_buffer(kernel, "x", y, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "points to f16, but each element of the buffer is f32");
    anycl_bind_null(kernel, "3", &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "has no argument '3'");
}

Test(types, primitives_and_tables_refuse_halves) {
    anycl_buffer *halves = anycl_buffer_new(ctx, ANYCL_F16, 4, &err);
    anycl_reduce(halves, anycl_buffer_new(ctx, ANYCL_F16, 1, &err), NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "f16");
    anycl_scan(halves, halves, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "f16");
    anycl_sort(halves, halves, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "f16");
    anycl_histogram(halves, anycl_buffer_new(ctx, ANYCL_U64, 2, &err), 0, 1, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "f16");
    anycl_table_add(anycl_table_new(ctx, 4, &err), "h", ANYCL_COLUMN_NUMBER, halves, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "f16");
}

Test(types, an_atomic_takes_its_number_or_records_of_its_size) {
    if (test_is_simulated(ctx) || !strstr(anycl_context_device(ctx)->opencl_version, "OpenCL 3"))
        cr_skip_test("needs OpenCL C 3.0");
    anycl_kernel *kernel =
        kernel_from("kernel void k(volatile global atomic_uint *n) {\n"
                    "    atomic_fetch_add_explicit(n, 1, memory_order_relaxed, memory_scope_work_group);\n"
                    "}\n",
                    "-cl-std=CL3.0");
    if (err.code == ANYCL_ERROR_BUILD) cr_skip_test("needs the atomics of OpenCL C 3.0");
    ASSERT_OK(err);
    cr_assert(parameter_at(kernel, 0)->type == ANYCL_RECORD && parameter_at(kernel, 0)->exact_type == ANYCL_U32);
    anycl_buffer *count = anycl_buffer_new(ctx, ANYCL_U32, 1, &err);
    anycl_bind_buffer(kernel, "n", test_records(ctx, 4, 1, &err), &err);
    anycl_bind_buffer(kernel, "n", count, &err);
    anycl_launch_range(kernel, &(anycl_range){.dimensions = 1, .global = {8}, .local = {8}}, &err);
    ASSERT_OK(err);
    ASSERT_HOLDS(count, ((uint32_t[]){8}));
}

static void assert_layout(const anycl_kernel *kernel, const char *name, const char *expected) {
    char *layout = anycl_kernel_layout(kernel, name, &err);
    ASSERT_OK(err);
    cr_assert_str_eq(layout, expected, "%s is %s", name, layout);
    free(layout);
}

/* The offsets follow from OpenCL C's rule that every scalar and vector is aligned to its size. */
Test(types, a_layout_has_padding_vectors_arrays_and_inner_structs) {
    anycl_kernel *kernel = kernel_from("#define SPOKES 3\n"
                                       "#define REAL float\n"
                                       "#define ALIGNED(n) __attribute__((aligned(n)))\n"
                                       "typedef short row[2];\n"
                                       "struct wheel { uchar worn; /* ; } */ REAL length[SPOKES]; };\n"
                                       "#ifdef ON_THE_HOST\n"
                                       "typedef struct { float x, y, z, w; } float3;\n"
                                       "typedef struct { int other; } cart;\n"
                                       "#else\n"
                                       "typedef struct ALIGNED(16) {\n"
                                       "    char tag, mark ALIGNED(2);\n"
                                       "    float3 at;\n"
                                       "#if SPOKES > 5\n"
                                       "    long absent;\n"
                                       "#endif\n"
                                       "    struct wheel wheels[2];\n"
                                       "    row grid[3];\n"
                                       "    union { int i; float f; } either;\n"
                                       "    struct { unsigned int inner; };\n"
                                       "    enum { LEFT, RIGHT = -1 } side;\n"
                                       "} cart;\n"
                                       "#endif\n"
                                       "kernel void k(global cart *carts, int n) {}\n"
                                       "#define cart int\n",
                                       NULL);
    ASSERT_OK(err);
    assert_layout(kernel, "carts",
                  "[('tag', '|i1'), ('', '|V1'), ('mark', '|i1'), ('', '|V13'), ('at', '<f4', (3,)), ('', '|V4'), "
                  "('wheels', [('worn', '|u1'), ('', '|V3'), ('length', '<f4', (3,))], (2,)), "
                  "('grid', '<i2', (3, 2)), ('either', '|V4'), ('inner', '<u4'), ('side', '<i4'), ('', '|V8')]");
    cr_assert_null(anycl_kernel_layout(kernel, "n", &err));
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "'int n' is no struct");
}

Test(types, a_layout_is_found_through_typedefs_and_is_never_guessed) {
    anycl_kernel *kernel = kernel_from("typedef struct tight tight;\n"
                                       "struct __attribute__((packed)) tight { char a; int b; };\n"
                                       "typedef global tight *tights;\n"
                                       "#define COMMON int id;\n"
                                       "typedef struct { COMMON float x; } hidden;\n"
                                       "kernel void k(tights t, global hidden *h) {}\n",
                                       NULL);
    ASSERT_OK(err);
    assert_layout(kernel, "t", "[('a', '|i1'), ('b', '<i4')]");
    cr_assert_null(anycl_kernel_layout(kernel, "h", &err));
    ASSERT_FAILED(err, ANYCL_ERROR_UNSUPPORTED, "cannot learn the fields of 'global hidden *h'");
}

static anycl_buffer *new_shared(anycl_context *on, anycl_type type, uint64_t count) {
    anycl_buffer_options options = ANYCL_BUFFER_OPTIONS_INIT;
    options.shared = true;
    return anycl_buffer_create(on, type, count, &options, &err);
}

Test(types, a_kernel_follows_a_pointer_to_a_shared_buffer_that_is_not_bound) {
    if (!anycl_context_device(ctx)->traits->svm) cr_skip_test("needs shared virtual memory");
    anycl_kernel *kernel = kernel_from("kernel void k(global const ulong *where, global ulong *own) {\n"
                                       "    if (where[0]) *(global int *)where[0] += 5;\n"
                                       "    own[0] = (ulong)where;\n"
                                       "}\n",
                                       NULL);
    anycl_buffer *numbers = new_shared(ctx, ANYCL_I32, 3), *where = new_shared(ctx, ANYCL_U64, 1);
    anycl_buffer *own = anycl_buffer_new(ctx, ANYCL_U64, 1, &err), *last = anycl_buffer_view(numbers, 2, 1, &err);
    anycl_write(numbers, (int32_t[]){1, 2, 3}, 3, &err);
    anycl_write(where, &(uint64_t){(uintptr_t)anycl_buffer_address(last)}, 1, &err);
    anycl_bind_buffer(kernel, "where", where, &err);
    anycl_bind_buffer(kernel, "own", own, &err);
    anycl_launch(kernel, 1, &err);
    ASSERT_OK(err);
    ASSERT_HOLDS(numbers, ((int32_t[]){1, 2, 8}));
    ASSERT_HOLDS(own, ((uint64_t[]){(uintptr_t)anycl_buffer_address(where)}));
    cr_assert_null(anycl_buffer_address(own));
    cr_assert_eq(anycl_map(numbers, ANYCL_READ, &err), anycl_buffer_address(numbers));
    anycl_unmap(numbers, &err);

    /* The driver must not be left with a list of blocks that are gone. */
    anycl_bind_buffer(kernel, "where", anycl_buffer_new(ctx, ANYCL_U64, 1, &err), &err);
    anycl_buffer_free(last);
    anycl_buffer_free(numbers);
    anycl_buffer_free(where);
    anycl_launch(kernel, 1, &err);
    anycl_finish(ctx, &err);
    ASSERT_OK(err);
}

Test(types, shared_memory_is_refused_where_the_device_has_none) {
    anycl_context *without = test_open("svm=0");
    cr_assert_null(new_shared(without, ANYCL_I32, 1));
    ASSERT_FAILED(err, ANYCL_ERROR_UNSUPPORTED,
                  "has no shared virtual memory; choose a device with the selector has=svm");
    anycl_close(without);
}
