/* Filling, summing and checking large arrays on several threads. */
#include "cli/bench/host.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/system.h"
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { LEAST_PER_PART = 4096, PAGE_WORDS = 1024 };

/* A loop over positions, where position p stands for word p * stride. */
typedef struct word_loop {
    uint64_t stride;
    uint32_t *words;
    bench_rule *rule;
    const void *state;
    uint64_t outcomes[ANYCL_MAX_PARTS];
} word_loop;

static void fill_part(void *state, size_t part, uint64_t first, uint64_t end) {
    (void)part;
    const word_loop loop = *(word_loop *)state;
    for (uint64_t at = first * loop.stride; at < end * loop.stride; at += loop.stride)
        loop.words[at] = loop.rule(loop.state, at);
}

static void sum_part(void *state, size_t part, uint64_t first, uint64_t end) {
    word_loop *loop = state;
    uint64_t sum = 0;
    for (uint64_t at = first; at < end; at++) sum += loop->rule(loop->state, at);
    loop->outcomes[part] = sum;
}

/* The outcome is the first word that differs, or UINT64_MAX. */
static void check_part(void *state, size_t part, uint64_t first, uint64_t end) {
    word_loop *loop = state;
    uint64_t at = first, stride = loop->stride;
    if (loop->rule == bench_array_word && stride == 1 &&
        memcmp(loop->words + at, (const uint32_t *)loop->state + at, (end - at) * sizeof *loop->words) == 0)
        at = end;
    while (at < end && loop->words[at * stride] == loop->rule(loop->state, at * stride)) at++;
    loop->outcomes[part] = at < end ? at * stride : UINT64_MAX;
}

uint32_t bench_random_word(const void *unused, uint64_t index) {
    (void)unused;
    return (uint32_t)anycl_random(&(uint64_t){index * UINT64_C(0x9E3779B97F4A7C15)});
}

uint32_t bench_array_word(const void *words, uint64_t index) { return ((const uint32_t *)words)[index]; }

void bench_fill(uint32_t *words, uint64_t count, bench_rule *rule, const void *state) {
    if (words) anycl_parallel_for(count, LEAST_PER_PART, fill_part, &(word_loop){1, words, rule, state, {0}});
}

static uint32_t spoiled_word(const void *unused, uint64_t index) { return ~bench_random_word(unused, index); }

void bench_spoil(uint32_t *words, uint64_t count) {
    uint64_t pages = anycl_divide_up(count, PAGE_WORDS);
    if (words)
        anycl_parallel_for(pages, LEAST_PER_PART, fill_part, &(word_loop){PAGE_WORDS, words, spoiled_word, NULL, {0}});
}

uint64_t bench_sum(uint64_t count, bench_rule *rule, const void *state) {
    uint64_t sum = 0;
    word_loop loop = {1, NULL, rule, state, {0}};
    size_t parts = anycl_parallel_for(count, LEAST_PER_PART, sum_part, &loop);
    for (size_t part = 0; part < parts; part++) sum += loop.outcomes[part];
    return sum;
}

void bench_expect_value(const char *what, uint64_t value, uint64_t expected, anycl_error *err) {
    if (value != expected)
        anycl_fail(err, ANYCL_ERROR_DEVICE, "wrong result: %s is %" PRIu64 ", and should be %" PRIu64, what, value,
                   expected);
}

void bench_expect_rule(const uint32_t *words, uint64_t count, uint64_t stride, bench_rule *rule, const void *state,
                       anycl_error *err) {
    if (err->code) return;
    word_loop loop = {stride, (uint32_t *)words, rule, state, {0}};
    size_t parts = anycl_parallel_for(anycl_divide_up(count, stride), LEAST_PER_PART, check_part, &loop);
    for (size_t part = 0; part < parts; part++) {
        uint64_t at = loop.outcomes[part];
        if (at != UINT64_MAX)
            anycl_fail(err, ANYCL_ERROR_DEVICE, "wrong result: word %" PRIu64 " is %u, and should be %u", at, words[at],
                       rule(state, at));
    }
}

void bench_expect_words(const uint32_t *words, const uint32_t *expected, uint64_t count, anycl_error *err) {
    bench_expect_rule(words, count, 1, bench_array_word, expected, err);
}

void *bench_host_array(bench_host *host, bench_slot slot, uint64_t bytes, anycl_error *err) {
    if (err->code) return NULL;
    uint64_t words = bytes / sizeof(uint32_t) + 1;
    if (words * sizeof(uint32_t) > host->sizes[slot]) {
        free(host->arrays[slot]);
        host->arrays[slot] = anycl_allocate_pages(words * sizeof(uint32_t), err);
        host->sizes[slot] = host->arrays[slot] ? words * sizeof(uint32_t) : 0;
        bench_spoil(host->arrays[slot], words);
    }
    return host->arrays[slot];
}

void bench_host_free(bench_host *host) {
    for (size_t slot = 0; slot < BENCH_SLOT_COUNT; slot++) free(host->arrays[slot]);
}

uint64_t bench_host_bytes(void) { return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE); }
