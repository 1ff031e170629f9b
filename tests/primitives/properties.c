/* A seeded sample of the cases of `anycl verify`. ANYCL_TEST_CASES sets how many ("all" for the full product), and
 * ANYCL_TEST_SEED which. */
#include "check/properties/checks.h"
#include "runtime/contexts/context.h"
#include "support/support.h"
#include <criterion/parameterized.h>
#include <stdlib.h>

enum { DEFAULT_CASES = 60 };

static uint64_t seed(void) { return test_setting("ANYCL_TEST_SEED", 1); }

static void free_positions(struct criterion_test_params *parameters) { cr_free(parameters->params); }

ParameterizedTestParameters(properties, built_ins_match_their_references) {
    size_t count = 0;
    free(check_cases(seed(), &count, &(anycl_error){0}));
    size_t sample = test_setting("ANYCL_TEST_CASES", DEFAULT_CASES);
    if (sample && sample < count) count = sample;
    size_t *positions = cr_malloc(count * sizeof *positions);
    for (size_t i = 0; i < count; i++) positions[i] = i;
    return cr_make_param_array(size_t, positions, count, free_positions);
}

ParameterizedTest(const size_t *position, properties, built_ins_match_their_references, .timeout = 300) {
    anycl_error err = {0};
    size_t count = 0;
    check_case *cases = check_cases(seed(), &count, &err), which = cases[*position];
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
