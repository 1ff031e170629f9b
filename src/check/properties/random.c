/* The check of random numbers, which must equal the reference's bit for bit. */
#include "base/random.h"
#include "check/properties/data.h"
#include "primitives/philox.h"
#include <stdio.h>

static const anycl_type types[] = {ANYCL_F32, ANYCL_F64, ANYCL_U32, ANYCL_I64, ANYCL_U8};

static void describe_random(size_t variant, char *name) {
    snprintf(name, CHECK_NAME_LENGTH, "%s", anycl_type_name(types[variant]));
}

static void run_random(check_run *run) {
    check_array output = check_array_new(run, types[run->variant], 0, run->count);
    check_upload(run, &output);
    /* The last two starts carry into the counter's second word, and past 2^64 elements. */
    const uint64_t starts[] = {0, 0, check_below(run, 100), (UINT64_C(16) << 32) / output.size - 32, UINT64_MAX - 5};
    anycl_random_options options = ANYCL_RANDOM_OPTIONS_INIT;
    options.seed = anycl_random(&run->random);
    options.stream = anycl_random(&run->random);
    options.first = starts[check_below(run, ANYCL_COUNT_OF(starts))];
    if (!anycl_fill_random(output.view, &options, run->err))
        anycl_reference_random(output.type, &options, output.host, output.count);
    check_compare(run, &output, "output", true);
    check_array_free(&output);
}

const check_family check_random = {"random", ANYCL_COUNT_OF(types), describe_random, run_random, 2};
