/* Learning the sizes of typedefs and structs, for the kernels that are used and no others. */
#include "support/support.h"

static anycl_error err;
static anycl_context *ctx;

static void open_profiled(void) {
    anycl_options options = ANYCL_OPTIONS_INIT;
    options.cache_dir = test_folder();
    options.profile = true;
    ctx = anycl_open(NULL, &options, &err);
}

static void close_context(void) { anycl_close(ctx); }

TestSuite(probe, .init = open_profiled, .fini = close_context);

/* Whether a probe was built since the last call. */
static bool probed(void) {
    anycl_profile *profile = anycl_profile_take(ctx, &err);
    ASSERT_OK(err);
    bool found = false;
    for (size_t i = 0; anycl_profile_event(profile, i); i++)
        found |= strcmp(anycl_profile_event(profile, i)->name, "probe") == 0;
    anycl_profile_free(profile);
    return found;
}

static const anycl_parameter *parameter_of(anycl_program *program, const char *kernel, size_t position) {
    const anycl_signature *signature = anycl_kernel_signature(anycl_kernel_new(program, kernel, &err));
    ASSERT_OK(err);
    return anycl_signature_parameter(signature, position);
}

Test(probe, a_type_is_probed_once_and_only_for_a_kernel_that_is_used) {
    static const char source[] = "typedef struct { int a, b, c; } triple;\n"
                                 "kernel void plain(global int *out) {}\n"
                                 "kernel void first(global triple *out) {}\n"
                                 "kernel void second(triple in) {}\n";
    anycl_program *program = anycl_program_from_text(ctx, source, NULL, &err);
    cr_assert_eq(parameter_of(program, "plain", 0)->size, 4);
    cr_assert_not(probed());
    cr_assert_eq(parameter_of(program, "first", 0)->size, 12);
    cr_assert(probed());
    cr_assert_eq(parameter_of(program, "second", 0)->size, 12);
    cr_assert_eq(parameter_of(anycl_program_from_text(ctx, source, NULL, &err), "second", 0)->size, 12);
    cr_assert_not(probed());
}

Test(probe, a_pointer_to_an_incomplete_type_takes_any_buffer_and_spoils_no_other) {
    static const char source[] = "struct opaque;\ntypedef short word;\n"
                                 "kernel void k(global struct opaque *in, global word *out) {\n"
                                 "    *out = *(global int *)in;\n"
                                 "}\n";
    anycl_program *program = anycl_program_from_text(ctx, source, NULL, &err);
    const anycl_signature *listed = anycl_program_signature(program, 0);
    cr_assert_eq(anycl_signature_parameter(listed, 0)->size, 0);
    cr_assert_eq(anycl_signature_parameter(listed, 1)->type, ANYCL_I16);
    cr_assert_str_empty(anycl_build_log(ctx));
    anycl_kernel *kernel = anycl_kernel_new(program, "k", &err);
    anycl_buffer *out = anycl_buffer_new(ctx, ANYCL_I16, 1, &err);
    anycl_bind_buffer(kernel, "in", anycl_buffer_from(ctx, ANYCL_I32, &(int32_t){9}, 1, &err), &err);
    anycl_bind_buffer(kernel, "out", out, &err);
    anycl_launch(kernel, 1, &err);
    int16_t result = 0;
    anycl_read(out, &result, 1, &err);
    ASSERT_OK(err);
    cr_assert_eq(result, 9);
}

Test(probe, macros_that_are_defined_after_a_kernel_do_not_change_its_types) {
    static const char source[] = "typedef float T;\nkernel void k(global T *p) {}\n"
                                 "#define T long\n#define float int\nkernel void later(global T *p) {}\n";
    anycl_program *program = anycl_program_from_text(ctx, source, NULL, &err);
    cr_assert_eq(parameter_of(program, "k", 0)->type, ANYCL_F32);
    cr_assert_eq(parameter_of(program, "later", 0)->type, ANYCL_I64);
}
