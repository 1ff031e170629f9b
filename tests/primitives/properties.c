/* A seeded sample of the cases of `anycl verify`. By default it is one that tries every built-in, element width and
 * shape. ANYCL_TEST_CASES asks for a number of cases instead ("all" for the full product), and ANYCL_TEST_SEED says
 * which. */
#include "primitives/sample.h"
#include "runtime/contexts/context.h"
#include "support/support.h"
#include <criterion/parameterized.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t seed(void) { return test_setting("ANYCL_TEST_SEED", 1); }

/* The cases to run, released with free(). */
static check_case *sample_cases(size_t *count) {
    check_case *cases = check_cases(seed(), count, &(anycl_error){0});
    size_t wanted = test_setting("ANYCL_TEST_CASES", 0);
    if (!getenv("ANYCL_TEST_CASES")) *count = test_covering_sample(cases, *count);
    if (wanted && wanted < *count) *count = wanted;
    return cases;
}

static bool sample_has(const check_case *cases, size_t count, const char *start, const char *shape) {
    for (size_t i = 0; i < count; i++) {
        char name[CHECK_NAME_LENGTH];
        check_case_name(&cases[i], name);
        if (strncmp(name, start, strlen(start)) == 0 && strstr(cases[i].traits, shape)) return true;
    }
    return false;
}

static bool sample_has_width(const check_case *cases, size_t count, const char *family, int bits, const char *shape) {
    for (const char *kind = "uif"; *kind; kind++) {
        char start[CHECK_NAME_LENGTH];
        snprintf(start, sizeof start, "%s/%c%d", family, *kind, bits);
        if (sample_has(cases, count, start, shape)) return true;
    }
    return false;
}

Test(properties, the_default_sample_is_small_and_has_every_built_in_and_width_in_both_shapes) {
    static const char *const shapes[] = {"shape=cpu", "shape=gpu"};
    for (uint64_t order = 1; order <= 3; order++) {
        size_t all = 0;
        check_case *cases = check_cases(order, &all, &(anycl_error){0});
        size_t taken = test_covering_sample(cases, all);
        cr_assert_lt(taken, all / 10);
        for (const check_family *const *family = check_families; *family; family++)
            for (size_t shape = 0; shape < ANYCL_COUNT_OF(shapes); shape++) {
                const char *name = (*family)->name;
                cr_assert(sample_has(cases, taken, name, shapes[shape]), "%s, %s", name, shapes[shape]);
                for (int bits = 8; bits <= 64; bits *= 2)
                    cr_assert_eq(sample_has_width(cases, taken, name, bits, shapes[shape]),
                                 sample_has_width(cases, all, name, bits, ""), "%s, %d bits, %s", name, bits,
                                 shapes[shape]);
            }
        free(cases);
    }
}

static void free_positions(struct criterion_test_params *parameters) { cr_free(parameters->params); }

ParameterizedTestParameters(properties, built_ins_match_their_references) {
    size_t count = 0;
    free(sample_cases(&count));
    size_t *positions = cr_malloc(count * sizeof *positions);
    for (size_t i = 0; i < count; i++) positions[i] = i;
    return cr_make_param_array(size_t, positions, count, free_positions);
}

ParameterizedTest(const size_t *position, properties, built_ins_match_their_references, .timeout = 300) {
    anycl_error err = {0};
    size_t count = 0;
    check_case *cases = sample_cases(&count), which = cases[*position];
    free(cases);
    char name[CHECK_NAME_LENGTH];
    check_case_name(&which, name);
    anycl_context *ctx = test_open(which.traits);
    check_variant(ctx, which.family, which.variant, seed(), check_default_size(ctx), &err);
    bool lacks_doubles = !anycl_context_device(ctx)->traits->fp64;
    bool lacks_odd_records = ctx->device->garbles_odd_structs && strstr(name, "select/record");
    anycl_close(ctx);
    if (err.code == ANYCL_ERROR_UNSUPPORTED && lacks_odd_records) cr_skip_test("%s: %s", name, err.message);
    if (err.code == ANYCL_ERROR_UNSUPPORTED && lacks_doubles) cr_skip_test("%s needs fp64", name);
    cr_assert_eq(err.code, ANYCL_OK, "%s: %s", name, err.message);
}
