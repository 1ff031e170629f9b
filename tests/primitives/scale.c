/* The primitives at length, and again and again. ANYCL_TEST_HUGE=1 takes the first past 2^32 elements, which needs
 * 52 GB on the device; ANYCL_TEST_ROUNDS sets how often the look-back kernels run. */
#include "check/properties/data.h"
#include "support/support.h"
#include <inttypes.h>
#include <stdlib.h>

/* Odd, so that its multiples run through every u32 before they repeat. */
#define STEP UINT32_C(0x9E3779B1)
enum { CHUNK = 1 << 24, DROPPED = 7 };

typedef struct reading {
    uint64_t wrong, falls, fingerprint;
} reading;

/* Reads `count` elements, of which number i should be (i + 1) * STEP, with the one at `dropped` left out. */
static reading read_multiples(anycl_buffer *buffer, uint64_t count, uint64_t dropped) {
    anycl_error err = {0};
    uint32_t *chunk = malloc(CHUNK * sizeof *chunk), previous = 0;
    reading found = {0};
    for (uint64_t first = 0; first < count; first += CHUNK) {
        anycl_buffer *view = anycl_buffer_view(buffer, first, anycl_min(CHUNK, count - first), &err);
        anycl_read(view, chunk, anycl_buffer_count(view), &err);
        ASSERT_OK(err);
        for (uint64_t i = 0, length = anycl_buffer_count(view); i < length; i++) {
            found.wrong += chunk[i] != (uint32_t)(first + i + 1 + (first + i >= dropped)) * STEP;
            found.falls += chunk[i] < previous;
            found.fingerprint += (uint64_t)chunk[i] * (chunk[i] ^ STEP);
            previous = chunk[i];
        }
        anycl_buffer_free(view);
    }
    free(chunk);
    return found;
}

static uint64_t read_word(anycl_buffer *buffer) {
    uint64_t *words = test_read(buffer), word = words[0];
    free(words);
    return word;
}

static void check_at_length(const char *traits) {
    uint64_t count = (getenv("ANYCL_TEST_HUGE") ? UINT64_C(1) << 32 : 1 << 22) + 12345;
    anycl_context *ctx = test_open(traits);
    anycl_error err = {0};
    anycl_buffer *first = anycl_buffer_new(ctx, ANYCL_U32, count, &err),
                 *second = anycl_buffer_new(ctx, ANYCL_U32, count, &err);
    anycl_buffer *word = anycl_buffer_new(ctx, ANYCL_U64, 1, &err);
    anycl_fill(first, &(uint32_t){STEP}, &err);
    anycl_scan(first, second, NULL, &err);
    anycl_reduce(first, word, NULL, &err);
    ASSERT_OK(err);
    cr_assert_eq(read_word(word), count * STEP);
    reading scanned = read_multiples(second, count, UINT64_MAX);
    cr_assert_eq(scanned.wrong, 0, "the scan has %" PRIu64 " wrong elements", scanned.wrong);

    anycl_histogram(first, word, 0, 0x1p32, &err);
    cr_assert_eq(read_word(word), count);
    anycl_fill(anycl_buffer_view(first, count - 5, 2, &err), &(uint32_t){UINT32_MAX}, &err);
    ASSERT_HOLDS(anycl_buffer_view(first, count - 6, 4, &err), ((uint32_t[]){STEP, UINT32_MAX, UINT32_MAX, STEP}));
    anycl_reduce(first, word, &(anycl_reduce_options){.struct_size = sizeof(anycl_reduce_options), .op = ANYCL_ARGMAX},
                 &err);
    cr_assert_eq(read_word(word), count - 5, "the greatest is at %" PRIu64, read_word(word));

    anycl_select(second, first, word,
                 &(anycl_select_options){.struct_size = sizeof(anycl_select_options), .predicate = "index != 7"}, &err);
    ASSERT_OK(err);
    cr_assert_eq(read_word(word), count - 1);
    cr_assert_eq(read_multiples(first, count - 1, DROPPED).wrong, 0);

    anycl_sort(second, first, NULL, &err);
    ASSERT_OK(err);
    reading sorted = read_multiples(first, count, UINT64_MAX);
    cr_assert_eq(sorted.falls, 0);
    cr_assert_eq(sorted.fingerprint, scanned.fingerprint);
    anycl_close(ctx);
}

Test(length_large, every_primitive_is_right) { check_at_length(NULL); }
Test(length_large, every_primitive_is_right_without_vendor_traits) { check_at_length("vendor=0"); }

/* Sizes are spread evenly over the powers of two, so that the look-back's state is reused by launches of every length.
 */
static void repeat(const check_family *family, size_t variant, const char *traits) {
    uint64_t rounds = test_setting("ANYCL_TEST_ROUNDS", 20);
    anycl_error err = {0};
    check_run run = {.ctx = test_open(traits), .variant = variant, .random = variant, .err = &err};
    for (uint64_t round = 0; round < rounds; round++) {
        run.count = check_below(&run, (check_default_size(run.ctx) / family->cost >> check_below(&run, 12)) + 1);
        family->run(&run);
        cr_assert_eq(err.code, ANYCL_OK, "round %" PRIu64 ": %s", round, err.message);
    }
    anycl_close(run.ctx);
}

Test(lookback_large, scans_stay_right) { repeat(&check_scan, 0, NULL); }
Test(lookback_large, scans_of_several_words_stay_right) { repeat(&check_own_operator, 2, "shape=gpu,max_group=256"); }
Test(lookback_large, selections_stay_right) { repeat(&check_select, 0, NULL); }
Test(lookback_large, sorts_stay_right) { repeat(&check_sort, CHECK_SORT_PAIRS, "shape=gpu"); }
Test(lookback_large, sorts_of_several_launches_stay_right) {
    repeat(&check_sort, 0, "shape=gpu,max_group=32,sort.items=1,max_alloc=4M");
}

/* The CPU shape writes past the cache from 16 MiB on, in a loop that the smaller checks do not reach. */
Test(length_large, long_scans_are_right_for_each_width_and_operator) {
    enum { U32_SUM = 0, I64_MIN = 10, F32_MAX = 14, ROUNDS = 4 };
    const size_t variants[] = {U32_SUM, I64_MIN, F32_MAX};
    anycl_error err = {0};
    check_run run = {.ctx = test_open(NULL), .count = (1 << 22) + 100001, .random = 1, .err = &err};
    for (size_t i = 0; i < ANYCL_COUNT_OF(variants) * ROUNDS; i++) {
        run.variant = variants[i / ROUNDS];
        check_scan.run(&run);
        ASSERT_OK(err);
    }
    anycl_close(run.ctx);
}
