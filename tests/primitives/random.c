/* Random numbers against the known answers that Philox's authors publish with Random123. The property checks hold
 * devices to the same reference. */
#include "base/error.h"
#include "primitives/philox.h"
#include "support/support.h"

Test(random, the_reference_gives_the_known_answers) {
    struct {
        uint32_t counter[4];
        uint64_t key;
        uint32_t block[4];
    } known[] = {
        {{0, 0, 0, 0}, 0, {0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8}},
        {{UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX},
         UINT64_MAX,
         {0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD}},
        {{0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344},
         0x299F31D0A4093822,
         {0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1}},
    };
    for (size_t i = 0; i < ANYCL_COUNT_OF(known); i++) {
        anycl_philox(known[i].counter, known[i].key);
        cr_assert_arr_eq(known[i].counter, known[i].block, sizeof known[i].block);
    }
}

Test(random, a_device_gives_the_first_known_answer_from_any_element_of_it) {
    anycl_context *ctx = test_open(NULL);
    anycl_error err = {0};
    anycl_buffer *words = anycl_buffer_new(ctx, ANYCL_U32, 3, &err);
    anycl_random_options options = ANYCL_RANDOM_OPTIONS_INIT;
    options.first = 1;
    anycl_fill_random(words, &options, &err);
    ASSERT_OK(err);
    ASSERT_HOLDS(words, ((uint32_t[]){0xE169C58D, 0xBC57AC4C, 0x9B00DBD8}));
    anycl_fill_random(test_records(ctx, 4, 1, &err), NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "not records");
    anycl_close(ctx);
}
