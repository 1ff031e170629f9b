/* Signatures, and binding by name. */
#include "support/support.h"
#include <stdio.h>
#include <stdlib.h>

static const char source[] =
    "typedef float real;\n"
    "typedef ushort4 quad;\n"
    "typedef struct { char tag; float4 weights; int bias; } rule;\n"
    "struct pair { int a, b; };\n"
    "kernel void mix_all(global real *out, global const float4 *in, constant struct pair *pairs, rule by, quad q,\n"
    "                    float3 three, local real *stage, ulong n) {\n"
    "    size_t i = get_global_id(0);\n"
    "    stage[get_local_id(0)] = in[i].x * by.weights.x + in[i].w * by.weights.w;\n"
    "    out[i] = stage[get_local_id(0)] + pairs[i].b + by.tag + by.bias + q.w + three.z + (n >> 32);\n"
    "}\n"
    "kernel void add_one(global int *data) { data[get_global_id(0)] += 1; }\n"
    "kernel void halve(global int4 *data) { data[get_global_id(0)] /= 2; }\n";

typedef struct rule {
    int8_t tag;
    _Alignas(16) float weights[4];
    int32_t bias;
} rule;

static anycl_error err;
static anycl_context *ctx;
static anycl_program *program;

static void open_program(void) {
    ctx = test_open(NULL);
    program = anycl_program_from_text(ctx, source, NULL, &err);
    ASSERT_OK(err);
}

static void close_context(void) { anycl_close(ctx); }

TestSuite(bind, .init = open_program, .fini = close_context);

Test(bind, signatures_resolve_typedefs_and_structs) {
    const anycl_parameter expected[] = {
        {"out", "global real *out", ANYCL_PARAMETER_GLOBAL, ANYCL_F32, 1, 4, 4, true, ANYCL_F32, 0},
        {"in", "global const float4 *in", ANYCL_PARAMETER_GLOBAL, ANYCL_F32, 4, 16, 16, false, ANYCL_F32, 0},
        {"pairs", "constant struct pair *pairs", ANYCL_PARAMETER_CONSTANT, ANYCL_RECORD, 1, 8, 4, false, ANYCL_RECORD,
         0},
        {"by", "rule by", ANYCL_PARAMETER_VALUE, ANYCL_RECORD, 1, 48, 16, false, ANYCL_RECORD, 0},
        {"q", "quad q", ANYCL_PARAMETER_VALUE, ANYCL_U16, 4, 8, 8, false, ANYCL_U16, 0},
        {"three", "float3 three", ANYCL_PARAMETER_VALUE, ANYCL_F32, 3, 16, 16, false, ANYCL_F32, 0},
        {"stage", "local real *stage", ANYCL_PARAMETER_LOCAL, ANYCL_F32, 1, 4, 4, false, ANYCL_F32, 0},
        {"n", "ulong n", ANYCL_PARAMETER_VALUE, ANYCL_U64, 1, 8, 8, false, ANYCL_U64, 0}};
    const anycl_signature *signature = anycl_program_signature(program, 2);
    cr_assert_str_eq(signature->name, "mix_all");
    cr_assert_null(anycl_program_signature(program, 3));
    cr_assert_null(anycl_signature_parameter(signature, 8));
    for (size_t i = 0; i < 8; i++) {
        const anycl_parameter *got = anycl_signature_parameter(signature, i), *want = &expected[i];
        cr_expect_str_eq(got->name, want->name);
        cr_expect_str_eq(got->declaration, want->declaration);
        cr_expect(got->kind == want->kind && got->type == want->type && got->width == want->width &&
                      got->size == want->size && got->alignment == want->alignment && got->writable == want->writable,
                  "%s: kind %d, type %d, width %u, size %u, alignment %u, writable %d", got->name, got->kind, got->type,
                  got->width, got->size, got->alignment, got->writable);
    }
}

Test(bind, names_that_are_also_built_in_functions_stay_the_users) {
    program =
        anycl_program_from_text(ctx, "kernel void step(global int *max, int length) { *max = length; }", NULL, &err);
    if (err.code == ANYCL_ERROR_BUILD) cr_skip_test("needs a compiler that lets a kernel be called step");
    anycl_kernel *kernel = anycl_kernel_new(program, "step", &err);
    anycl_buffer *out = anycl_buffer_new(ctx, ANYCL_I32, 1, &err);
    int32_t result = 0;
    anycl_bind_buffer(kernel, "max", out, &err);
    anycl_bind_i32(kernel, "length", 5, &err);
    anycl_launch(kernel, 1, &err);
    anycl_read(out, &result, 1, &err);
    ASSERT_OK(err);
    cr_assert_eq(result, 5);
}

Test(bind, every_kind_of_argument_reaches_the_kernel_though_its_handles_are_freed) {
    anycl_kernel *kernel = anycl_kernel_new(program, "mix_all", &err);
    anycl_program_free(program);
    anycl_buffer *out = anycl_buffer_new(ctx, ANYCL_F32, 2, &err), *pairs = test_records(ctx, 8, 2, &err);
    anycl_buffer *in = anycl_buffer_from(ctx, ANYCL_F32, (float[]){1, 0, 0, 2, 3, 0, 0, 4}, 8, &err);
    anycl_write(pairs, (int32_t[]){0, 100, 0, 200}, 2, &err);
    static const rule by = {.tag = -1, .weights = {1, 0, 0, 10}, .bias = 1001};
    anycl_bind_buffer(kernel, "out", out, &err);
    anycl_bind_buffer(kernel, "in", in, &err);
    anycl_bind_buffer(kernel, "pairs", pairs, &err);
    anycl_bind_value(kernel, "by", ANYCL_RECORD, &by, sizeof by, &err);
    anycl_bind_value(kernel, "q", ANYCL_U16, (uint16_t[]){0, 0, 0, 20000}, 8, &err);
    anycl_bind_value(kernel, "three", ANYCL_F32, (float[]){0, 0, 0.5F}, 12, &err);
    anycl_bind_local(kernel, "stage", 2, &err);
    anycl_bind_u64(kernel, "n", UINT64_C(300000) << 32, &err);
    anycl_buffer_free(in);
    anycl_buffer_free(pairs);
    anycl_launch(kernel, 2, &err);
    anycl_kernel_free(kernel);
    float result[2] = {0};
    anycl_read(out, result, 2, &err);
    ASSERT_OK(err);
    cr_assert(result[0] == 321121.5F && result[1] == 321243.5F, "%f %f", result[0], result[1]);
}

Test(bind, what_does_not_fit_the_signature_is_refused) {
    anycl_kernel_new(program, "mix", &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "no kernel 'mix'; it has: add_one, halve, mix_all");
    anycl_kernel_new(program, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "several kernels");
    anycl_kernel *kernel = anycl_kernel_new(program, "mix_all", &err);
    anycl_bind_u32(kernel, "count", 1, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "it has: out, in, pairs, by, q, three, stage, n");
    anycl_bind_i32(kernel, "n", 1, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "'ulong n' takes u64 (8 bytes), not i32");
    anycl_bind_f64(kernel, "n", 1, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "not f64");
    anycl_bind_f32(kernel, "three", 1, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "takes 3 x f32");
    anycl_bind_value(kernel, "by", ANYCL_RECORD, (char[24]){0}, 24, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "takes a struct of 48 bytes");
    anycl_bind_u64(kernel, "out", 1, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "takes a buffer, not a value");
    anycl_bind_buffer(kernel, "stage", anycl_buffer_new(ctx, ANYCL_F32, 1, &err), &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "takes local memory, not a buffer");
    anycl_bind_buffer(kernel, "out", anycl_buffer_new(ctx, ANYCL_U32, 1, &err), &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "points to f32");
    anycl_bind_buffer(kernel, "in", anycl_buffer_new(ctx, ANYCL_F32, 6, &err), &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "holds 6");
    anycl_bind_buffer(kernel, "pairs", test_records(ctx, 12, 1, &err), &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "points to a struct of 8 bytes");
    anycl_bind_buffer(kernel, "out", NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "NULL");
    anycl_bind_local(kernel, "stage", UINT64_C(1) << 62, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_LIMIT, "a group has");
    anycl_bind_buffer(kernel, "in", test_records(ctx, 16, 1, &err), &err);
    anycl_launch(kernel, 1, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "nothing is bound to 'global real *out', 'constant struct pair *pairs'");
}

Test(bind, a_view_needs_the_devices_alignment_and_touches_only_its_range) {
    uint32_t alignment = anycl_context_device(ctx)->traits->alignment, first = alignment / 4;
    anycl_kernel *kernel = anycl_kernel_new(program, "add_one", &err);
    anycl_buffer *whole = anycl_buffer_new(ctx, ANYCL_I32, first + 3, &err);
    anycl_bind_buffer(kernel, "data", anycl_buffer_view(whole, first, 2, &err), &err);
    anycl_bind_buffer(kernel, "data", anycl_buffer_view(whole, 1, 2, &err), &err);
    char needed[40];
    snprintf(needed, sizeof needed, "a multiple of %u", alignment);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, needed);
    anycl_launch(kernel, 2, &err);
    anycl_bind_buffer(kernel, "data", anycl_buffer_view(whole, 1, 0, &err), &err);
    anycl_launch(kernel, 0, &err);
    ASSERT_OK(err);
    int32_t *data = test_read(whole);
    for (uint32_t i = 0; i < first + 3; i++) cr_assert_eq(data[i], i == first || i == first + 1, "at %u", i);
    free(data);
}

Test(bind, views_can_come_and_go_while_their_buffer_is_in_use) {
    enum { PLACES = 7, LENGTH = 65 };
    uint32_t stride = anycl_context_device(ctx)->traits->alignment / 4, count = PLACES * stride + LENGTH;
    uint32_t rounds = test_is_simulated(ctx) ? PLACES : 3000;
    anycl_kernel *kernel = anycl_kernel_new(program, "add_one", &err);
    anycl_buffer *whole = anycl_buffer_new(ctx, ANYCL_I32, count, &err);
    int32_t *expected = calloc(count, sizeof *expected);
    for (uint32_t round = 0; round < rounds; round++) {
        uint32_t first = (1 + round * 3 % PLACES) * stride;
        anycl_buffer *view = anycl_buffer_view(whole, first, LENGTH, &err);
        anycl_bind_buffer(kernel, "data", view, &err);
        anycl_launch(kernel, LENGTH, &err);
        anycl_buffer_free(view);
        anycl_bind_buffer(kernel, "data", whole, &err);
        anycl_launch(kernel, LENGTH, &err);
        for (uint32_t i = 0; i < LENGTH; i++) expected[i]++, expected[first + i]++;
    }
    ASSERT_OK(err);
    test_assert_holds(whole, expected, count * sizeof *expected);
    free(expected);
}

Test(bind, wrapped_memory_is_used_only_while_it_is_lent_and_aligned) {
    static _Alignas(16) int32_t data[8] = {0, 2, 4, 6, 8};
    anycl_kernel *kernel = anycl_kernel_new(program, "halve", &err);
    anycl_buffer *odd = anycl_buffer_wrap(ctx, ANYCL_I32, data + 1, 4, &err);
    anycl_bind_buffer(kernel, "data", odd, &err);
    if (err.code) ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "aligned to 16"); /* only where nothing is copied */
    anycl_buffer_free(odd);

    anycl_buffer *wrapped = anycl_buffer_wrap(ctx, ANYCL_I32, data, 4, &err);
    anycl_bind_buffer(kernel, "data", wrapped, &err);
    anycl_launch(kernel, 1, &err);
    anycl_map(wrapped, ANYCL_READ, &err);
    ASSERT_OK(err);
    cr_assert_arr_eq(data, ((int32_t[]){0, 1, 2, 3, 8}), 20);
    anycl_launch(kernel, 1, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "is mapped");
    anycl_buffer_free(wrapped);
    anycl_launch(kernel, 1, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "was freed");
}
