/* Faults in users' programs: building, the cache, bundles, binding and launching. */
#include "faults/sweep.h"
#include "runtime/kernels/kernel.h"
#include <stdio.h>
#include <stdlib.h>

TestSuite(faults_kernels, .timeout = 600);

/* The typedef needs the probe. */
#define HEADER "#pragma once\ntypedef uint word;\n"
#define KERNEL                                                                                                         \
    "kernel void add(global const word *in, global uint *out, uint more, local uint *spare) {\n"                       \
    "    out[get_global_id(0)] = in[get_global_id(0)] + more;\n"                                                       \
    "}\n"

static void expect_whole_swap(const anycl_kernel *kernel) {
    const anycl_binding *in = &kernel->bindings[0], *out = &kernel->bindings[1];
    cr_assert(!in->bound || !out->bound || in->buffer != out->buffer, "the input is left bound as the output too");
}

static void iterate(fixture *run, anycl_program *program) {
    enum { FIRST = 128, COUNT = 65, ROUNDS = 2 };
    anycl_buffer *numbers = upload_numbers(run), *in = anycl_buffer_view(numbers, FIRST, COUNT, run->err);
    anycl_buffer *out = anycl_buffer_new(run->ctx, ANYCL_U32, COUNT, run->err);
    anycl_kernel *kernel = anycl_kernel_new(program, "add", run->err);
    anycl_program_free(program);
    anycl_set_independent(kernel, true, run->err);
    anycl_bind_buffer(kernel, "in", in, run->err);
    anycl_bind_buffer(kernel, "out", out, run->err);
    anycl_bind_u32(kernel, "more", 7, run->err);
    anycl_bind_local(kernel, "spare", 1, run->err);
    anycl_iterate(&(anycl_step){kernel, {1, {COUNT}, {64}, {0}}}, 1, &(anycl_swap){&in, &out}, 1, ROUNDS, run->err);
    if (kernel && run->err->code) expect_whole_swap(kernel);
    uint32_t expected[COUNT];
    for (size_t i = 0; i < COUNT; i++) expected[i] = run->numbers[FIRST + i] + 7 * ROUNDS;
    expect_buffer(run, out, expected, COUNT);
    anycl_kernel_free(kernel);
}

static const char *write_source(const char *name, const char *text) {
    static char path[4096];
    snprintf(path, sizeof path, "%s/%s", test_folder(), name);
    FILE *file = fopen(path, "w");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
    return path;
}

static const char *source_path;

static void build_file(fixture *run) {
    anycl_program_options options = ANYCL_PROGRAM_OPTIONS_INIT;
    options.defines = (const char *[]){"UNUSED=1", NULL};
    options.include_dirs = (const char *[]){test_folder(), NULL};
    iterate(run, anycl_program_from_file(run->ctx, source_path, &options, run->err));
}

Test(faults_kernels, files_with_includes_and_the_cache) {
    write_source("word.h", HEADER);
    source_path = write_source("add.cl", "#include <word.h>\n#include \"word.h\"\n" KERNEL);
    SWEEP(build_file, .cache = CACHE_COLD);
    SWEEP(build_file, LATE_REPORTING, .cache = CACHE_WARM);
}

static void bundle_and_load(fixture *run) {
    const anycl_source sources[] = {{"word.h", HEADER, true}, {"add.cl", "#include \"word.h\"\n" KERNEL, false}};
    anycl_program *program = anycl_program_new(run->ctx, sources, 2, NULL, run->err);
    size_t size = 0;
    void *bundle = anycl_bundle_programs(&program, 1, &size, run->err);
    iterate(run, anycl_program_from_bundle(run->ctx, bundle, size, run->err));
    free(bundle);
}

Test(faults_kernels, bundles) { SWEEP(bundle_and_load); }

static void expect_refusal(fixture *run, anycl_code code, const char *part) {
    cr_assert_neq(run->err->code, ANYCL_OK);
    if (run->err->code == code && strstr(run->err->message, part)) *run->err = (anycl_error){0};
}

static void make_mistakes(fixture *run) {
    anycl_program_from_text(run->ctx, "kernel void broken(global int *out) { *out = missing; }", NULL, run->err);
    expect_refusal(run, ANYCL_ERROR_BUILD, "source:1");
    anycl_program *program = anycl_program_from_text(run->ctx, "kernel void idle(int unused) {}", NULL, run->err);
    anycl_kernel_new(program, "absent", run->err);
    expect_refusal(run, ANYCL_ERROR_ARGUMENT, "it has: idle");
    anycl_kernel *kernel = anycl_kernel_new(program, NULL, run->err);
    anycl_bind_i32(kernel, "absent", 1, run->err);
    expect_refusal(run, ANYCL_ERROR_ARGUMENT, "it has: unused");
    anycl_launch(kernel, 1, run->err);
    expect_refusal(run, ANYCL_ERROR_ARGUMENT, "nothing is bound to 'int unused'");
}

Test(faults_kernels, explaining_mistakes) { SWEEP(make_mistakes); }

static void sample_image(fixture *run) {
    static const char source[] =
        "kernel void second(read_only image2d_t in, sampler_t how, write_only image2d_t out) {\n"
        "    write_imageui(out, (int2)(0, 0), read_imageui(in, how, (int2)(1, 0)));\n"
        "}\n";
    anycl_image *in = anycl_image_new(run->ctx, &(anycl_image_shape){2, 1, 0, 4, ANYCL_U32, false}, NULL, run->err);
    anycl_image *out = anycl_image_new(run->ctx, &(anycl_image_shape){1, 1, 0, 4, ANYCL_U32, false}, NULL, run->err);
    anycl_image_write(in, run->numbers, run->err);
    anycl_kernel *kernel = anycl_kernel_new(anycl_program_from_text(run->ctx, source, NULL, run->err), NULL, run->err);
    anycl_bind_image(kernel, "in", in, run->err);
    anycl_bind_image(kernel, "out", out, run->err);
    anycl_bind_sampler(kernel, "how", ANYCL_FILTER_NEAREST, ANYCL_EDGE_CLAMP, false, run->err);
    anycl_image_free(in);
    anycl_launch(kernel, 1, run->err);
    uint32_t pixel[4];
    anycl_image_read(out, pixel, run->err);
    expect_bytes(run, pixel, run->numbers + 4, sizeof pixel);
}

Test(faults_kernels, images_and_samplers) { SWEEP(sample_image); }
