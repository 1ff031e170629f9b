/* A user's element-wise kernel over host arrays. */
#include "schedule/setups.h"
#include <stdlib.h>

TestSuite(schedule_launch, .init = setup_two_devices);

static const char source[] = "typedef struct { uint low, high; } pair;\n"
                             "kernel void mix_in(global const pair *pairs, global uint *sums, global ulong *places,\n"
                             "                   uint factor, ulong first) {\n"
                             "    size_t i = get_global_id(0);\n"
                             "    sums[i] += factor * pairs[i].low + pairs[i].high;\n"
                             "    places[i] = first + i;\n"
                             "}\n";

enum { PAIRS, SUMS, PLACES, FACTOR, FIRST, ARGUMENTS };

static void describe(anycl_host_argument *arguments, const uint32_t *pairs, uint32_t *sums, uint64_t *places) {
    static const uint32_t factor = 3;
    arguments[PAIRS] = (anycl_host_argument){"pairs", ANYCL_ROLE_INPUT, ANYCL_RECORD, pairs, 8};
    arguments[SUMS] = (anycl_host_argument){"sums", ANYCL_ROLE_UPDATE, ANYCL_U32, sums, 0};
    arguments[PLACES] = (anycl_host_argument){"places", ANYCL_ROLE_OUTPUT, ANYCL_U64, places, 0};
    arguments[FACTOR] = (anycl_host_argument){"factor", ANYCL_ROLE_VALUE, ANYCL_U32, &factor, 0};
    arguments[FIRST] = (anycl_host_argument){.name = "first", .role = ANYCL_ROLE_FIRST};
}

static void check_kernel(anycl_scheduler *scheduler, uint64_t count) {
    anycl_error err = {0};
    anycl_program *program = anycl_program_from_text(anycl_scheduler_context(scheduler, &err), source, NULL, &err);
    uint32_t *pairs = setup_random(count * 8, 1), *sums = setup_random(count * 4, 2);
    uint32_t *before = setup_random(count * 4, 2);
    uint64_t *places = setup_random(count * 8, 3), wrong = 0;
    anycl_host_argument arguments[ARGUMENTS];
    describe(arguments, pairs, sums, places);
    anycl_host_launch(scheduler, program, NULL, arguments, ARGUMENTS, count, &err);
    ASSERT_OK(err);
    for (uint64_t i = 0; i < count; i++)
        wrong += sums[i] != before[i] + 3 * pairs[2 * i] + pairs[2 * i + 1] || places[i] != i;
    cr_assert_eq(wrong, 0);
    free(pairs), free(sums), free(before), free(places);
}

Test(schedule_launch, each_element_is_updated_once_on_one_device) { setup_on_one_device(check_kernel); }
Test(schedule_launch, each_element_is_updated_once_on_all_devices) { setup_on_all_devices(check_kernel); }

Test(schedule_launch, arguments_are_checked_against_the_signature) {
    anycl_error err = {0};
    anycl_scheduler *scheduler = setup_open(NULL, NULL, SETUP_DEFAULTS);
    anycl_program *program = anycl_program_from_text(anycl_scheduler_context(scheduler, &err), source, NULL, &err);
    ASSERT_OK(err);
    uint32_t pairs[4] = {0}, sums[2] = {0};
    uint64_t places[2];
    const struct {
        size_t position;
        anycl_host_argument argument;
        const char *message;
    } mistakes[] = {
        {SUMS, {"sum", ANYCL_ROLE_UPDATE, ANYCL_U32, sums, 0}, "no parameter 'sum'"},
        {SUMS, {"sums", ANYCL_ROLE_INPUT, ANYCL_U32, sums, 0}, "can write to an input"},
        {SUMS, {"sums", ANYCL_ROLE_UPDATE, ANYCL_F32, sums, 0}, "f32"},
        {SUMS, {"sums", ANYCL_ROLE_UPDATE, ANYCL_U32, pairs + 1, 0}, "overlap"},
        {SUMS, {NULL, ANYCL_ROLE_UPDATE, ANYCL_U32, sums, 0}, "needs a name"},
        {PAIRS, {"pairs", ANYCL_ROLE_OUTPUT, ANYCL_RECORD, pairs, 8}, "cannot be written"},
        {PAIRS, {"pairs", ANYCL_ROLE_INPUT, ANYCL_RECORD, pairs, 4}, "a multiple of 8 bytes"},
        {FACTOR, {"factor", ANYCL_ROLE_INPUT, ANYCL_U32, sums, 0}, "needs a global pointer"},
        {FACTOR, {.name = "first", .role = ANYCL_ROLE_FIRST}, "factor"},
    };
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        anycl_host_argument arguments[ARGUMENTS];
        describe(arguments, pairs, sums, places);
        arguments[mistakes[i].position] = mistakes[i].argument;
        anycl_host_launch(scheduler, program, NULL, arguments, ARGUMENTS, 2, &err);
        ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, mistakes[i].message);
    }
    anycl_scheduler_free(scheduler);
}
