/* Records that are not a whole number of words, which a driver may copy in words all the same. */
#include "base/random.h"
#include "primitives/reference.h"
#include "runtime/contexts/context.h"
#include "support/support.h"
#include <stdio.h>

enum { COUNT = 300, LARGEST = 70 };

/* Partitions by the lowest bit of each record's last byte, given as flags or as a predicate. */
static void check_partition(anycl_context *ctx, size_t size, bool by_predicate) {
    static uint8_t records[COUNT * LARGEST], expected[COUNT * LARGEST], flags[COUNT];
    uint64_t seed = size;
    anycl_random_bytes(&seed, records, COUNT * size);
    for (size_t i = 0; i < COUNT; i++) flags[i] = records[(i + 1) * size - 1] & 1;
    uint64_t kept = anycl_reference_select(size, records, flags, true, expected, COUNT);

    anycl_error err = {0};
    anycl_buffer *input = test_records(ctx, size, COUNT, &err), *output = test_records(ctx, size, COUNT, &err);
    anycl_buffer *count = anycl_buffer_new(ctx, ANYCL_U64, 1, &err);
    anycl_write(input, records, COUNT, &err);
    char definitions[64];
    snprintf(definitions, sizeof definitions, "typedef struct { uchar bytes[%zu]; } element;", size);
    anycl_select_options options = ANYCL_SELECT_OPTIONS_INIT;
    options.partition = true;
    if (by_predicate) {
        options.definitions = definitions;
        options.predicate = "x.bytes[sizeof x - 1] & 1";
    } else {
        options.flags = anycl_buffer_from(ctx, ANYCL_U8, flags, COUNT, &err);
    }
    anycl_select(input, output, count, &options, &err);
    if (ctx->device->garbles_odd_structs && size % 4) {
        ASSERT_FAILED(err, ANYCL_ERROR_UNSUPPORTED, "pad them to a multiple of 4");
        return;
    }
    ASSERT_OK(err);
    test_assert_holds(count, &kept, sizeof kept);
    test_assert_holds(output, expected, COUNT * size);
}

Test(records, of_odd_sizes_are_selected_whole_or_refused) {
    anycl_context *ctx = test_open("shape=gpu,max_group=16");
    check_partition(ctx, 7, true);
    check_partition(ctx, 70, false);
    check_partition(ctx, 12, true); /* whole words, though aligned as bytes */
    anycl_close(ctx);
}
