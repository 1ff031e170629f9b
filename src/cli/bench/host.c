/* Filling, summing and checking large arrays on several threads. */
#include "cli/bench/host.h"
#include "base/error.h"
#include "base/system.h"
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_THREADS = 16, LEAST_SHARE = 4096, PAGE_WORDS = 1024 };

/* One thread's range of positions. Position p stands for word p * stride. */
typedef struct share {
    void *(*work)(void *share);
    uint64_t first, end, stride;
    uint32_t *words;
    bench_rule *rule;
    const void *state;
    uint64_t outcome;
} share;

/* Returns how many shares there were. */
static size_t share_out(share whole, share shares[MAX_THREADS]) {
    size_t count = anycl_min(anycl_min(anycl_core_count(), MAX_THREADS), whole.end / LEAST_SHARE + 1);
    pthread_t threads[MAX_THREADS];
    bool started[MAX_THREADS];
    for (size_t i = 0; i < count; i++) {
        shares[i] = whole;
        shares[i].first = whole.end * i / count;
        shares[i].end = whole.end * (i + 1) / count;
        started[i] = i + 1 < count && anycl_start_thread(&threads[i], whole.work, &shares[i]);
        if (!started[i]) whole.work(&shares[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (started[i]) pthread_join(threads[i], NULL);
    return count;
}

static void *fill_share(void *argument) {
    const share part = *(share *)argument;
    for (uint64_t at = part.first * part.stride; at < part.end * part.stride; at += part.stride)
        part.words[at] = part.rule(part.state, at);
    return NULL;
}

static void *sum_share(void *argument) {
    share part = *(share *)argument;
    for (uint64_t at = part.first; at < part.end; at++) part.outcome += part.rule(part.state, at);
    ((share *)argument)->outcome = part.outcome;
    return NULL;
}

/* The outcome is the first position that differs, or the share's end. */
static void *check_share(void *argument) {
    const share part = *(share *)argument;
    uint64_t at = part.first;
    if (part.rule == bench_array_word && part.stride == 1 &&
        memcmp(part.words + at, (const uint32_t *)part.state + at, (part.end - at) * sizeof *part.words) == 0)
        at = part.end;
    while (at < part.end && part.words[at * part.stride] == part.rule(part.state, at * part.stride)) at++;
    ((share *)argument)->outcome = at;
    return NULL;
}

uint32_t bench_random_word(const void *unused, uint64_t index) {
    (void)unused;
    return (uint32_t)anycl_random(&(uint64_t){index * UINT64_C(0x9E3779B97F4A7C15)});
}

uint32_t bench_array_word(const void *words, uint64_t index) { return ((const uint32_t *)words)[index]; }

void bench_fill(uint32_t *words, uint64_t count, bench_rule *rule, const void *state) {
    share shares[MAX_THREADS];
    if (words) share_out((share){fill_share, 0, count, 1, words, rule, state, 0}, shares);
}

static uint32_t spoiled_word(const void *unused, uint64_t index) { return ~bench_random_word(unused, index); }

void bench_spoil(uint32_t *words, uint64_t count) {
    share shares[MAX_THREADS];
    uint64_t pages = anycl_divide_up(count, PAGE_WORDS);
    if (words) share_out((share){fill_share, 0, pages, PAGE_WORDS, words, spoiled_word, NULL, 0}, shares);
}

uint64_t bench_sum(uint64_t count, bench_rule *rule, const void *state) {
    share shares[MAX_THREADS];
    uint64_t sum = 0;
    size_t share_count = share_out((share){sum_share, 0, count, 1, NULL, rule, state, 0}, shares);
    for (size_t i = 0; i < share_count; i++) sum += shares[i].outcome;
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
    share shares[MAX_THREADS];
    share whole = {check_share, 0, anycl_divide_up(count, stride), stride, (uint32_t *)words, rule, state, 0};
    for (size_t i = 0, share_count = share_out(whole, shares); i < share_count; i++) {
        uint64_t at = shares[i].outcome * stride;
        if (shares[i].outcome < shares[i].end)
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
