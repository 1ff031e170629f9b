/* The host's side of a benchmark: large arrays, random data, and checking results. None of it is timed, so all of it
 * uses every core. */
#ifndef ANYCL_BENCH_HOST_H
#define ANYCL_BENCH_HOST_H

#include "base/error.h"
#include "base/random.h"

typedef enum bench_slot { BENCH_INPUT, BENCH_SECOND_INPUT, BENCH_OUTPUT, BENCH_EXPECTED, BENCH_SLOT_COUNT } bench_slot;

/* Arrays that are kept from row to row, since touching fresh memory takes longer than most rows do. Start as {0}. */
typedef struct bench_host {
    void *arrays[BENCH_SLOT_COUNT];
    uint64_t sizes[BENCH_SLOT_COUNT];
} bench_host;

/* At least `bytes`, with its pages present. Asking for more than the slot holds replaces its array. */
void *bench_host_array(bench_host *host, bench_slot slot, uint64_t bytes, anycl_error *err);
void bench_host_free(bench_host *host);

/* The machine's memory. */
uint64_t bench_host_bytes(void);

/* Word `index` of an array that is given by a rule. It may be called on any thread. */
typedef uint32_t bench_rule(const void *state, uint64_t index);

/* The rule for random words. It is the same in every run, and needs no state. */
uint32_t bench_random_word(const void *unused, uint64_t index);

/* Accepts NULL for `words`, after a failed allocation. */
void bench_fill(uint32_t *words, uint64_t count, bench_rule *rule, const void *state);

/* These record the first word that is wrong. The first checks every `stride`th word, the others every word. */
void bench_expect_rule(const uint32_t *words, uint64_t count, uint64_t stride, bench_rule *rule, const void *state,
                       anycl_error *err);
void bench_expect_words(const uint32_t *words, const uint32_t *expected, uint64_t count, anycl_error *err);
void bench_expect_value(const char *what, uint64_t value, uint64_t expected, anycl_error *err);

/* The sum of the rule's first `count` words. */
uint64_t bench_sum(uint64_t count, bench_rule *rule, const void *state);

/* The rule whose state is an array of words. */
uint32_t bench_array_word(const void *words, uint64_t index);

/* Spoils a word in every page, so that a download that never came cannot pass. */
void bench_spoil(uint32_t *words, uint64_t count);

#endif
