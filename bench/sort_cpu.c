/* The sort in the CPU shape against vqsort and IPS4o.
 *
 *     bench-sort_cpu [u32|f32|u64|f64]... [uniform|narrow|few|sorted|zeros|skewed]... [COUNT]... [FILE.csv]
 *
 * Each list defaults to all of its kind, and the counts to 2^20 and 2^25. The file gets a row for every time. All three
 * sort in place, and the keys are put back before each run, off the clock. */
#include "base/error.h"
#include "base/random.h"
#include "base/system.h"
#include "base/text.h"
#include "base/types.h"
#include "harness/grid.h"
#include "harness/harness.h"
#include "peers/host_sort.h"
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MIN_ROUNDS = 3, MAX_ROUNDS = 101, BUDGET_MS = 300, LONG_MS = 100 };
enum { UNIFORM, NARROW, FEW, SORTED, ZEROS, SKEWED };
static const char *const inputs[] = {"uniform", "narrow", "few", "sorted", "zeros", "skewed", NULL};
static const char *const type_names[] = {"u32", "f32", "u64", "f64", NULL};
static const anycl_type types[] = {ANYCL_U32, ANYCL_F32, ANYCL_U64, ANYCL_F64};

typedef struct contest {
    anycl_context *ctx;
    anycl_type type;
    uint64_t count;
    size_t bytes;
    char *original, *keys, *expected;
    anycl_buffer *buffer; /* wraps `keys` */
} contest;

static void run_anycl(void *state) {
    const contest *on = state;
    anycl_error err = {0};
    anycl_sort(on->buffer, on->buffer, NULL, &err);
    anycl_finish(on->ctx, &err);
    bench_check(&err);
}

#ifdef HAVE_HOST_SORTS
static void run_vqsort(void *state) {
    const contest *on = state;
    bench_vqsort(on->type, on->keys, on->count);
}

static void run_ips4o(void *state) {
    const contest *on = state;
    bench_ips4o(on->type, on->keys, on->count);
}
#endif

/* Uniform keys cover all of an integer type, and floats from -1 to 1. Narrow ones are whole numbers below a million.
 * Few are 100 uniform values. Sorted ones start as uniform. "Zeros" replaces half of uniform keys with 0.
 * Skewed keys are uniform ones divided by a random power of two. */
static void make_keys(const contest *on, size_t input) {
    uint64_t state = 1;
    for (uint64_t i = 0; i < on->count; i++) {
        uint64_t bits = anycl_random(&state);
        if (input == FEW) bits = anycl_random(&(uint64_t){bits % 100});
        if (input == NARROW) bits %= 1000000;
        if (input == ZEROS && anycl_random(&state) % 2) bits = 0;
        uint64_t shift = input == SKEWED ? anycl_random(&state) % (8 * anycl_type_size(on->type)) : 0;
        double real = (double)(int64_t)bits * (input == NARROW ? 1 : 0x1p-63) / (double)(UINT64_C(1) << shift);
        if (on->type == ANYCL_U32) ((uint32_t *)on->original)[i] = (uint32_t)bits >> shift;
        if (on->type == ANYCL_F32) ((float *)on->original)[i] = (float)real;
        if (on->type == ANYCL_U64) ((uint64_t *)on->original)[i] = bits >> shift;
        if (on->type == ANYCL_F64) ((double *)on->original)[i] = real;
    }
}

/* The host has the keys mapped, except while anycl sorts them. */
static double time_once(const contest *on, const bench_entrant *entrant) {
    anycl_error err = {0};
    memcpy(on->keys, on->original, on->bytes);
    if (entrant->run == run_anycl) anycl_unmap(on->buffer, &err);
    anycl_finish(on->ctx, &err);
    double start_ms = anycl_now_ms();
    entrant->run(entrant->state);
    double ms = anycl_now_ms() - start_ms;
    if (entrant->run == run_anycl) anycl_map(on->buffer, ANYCL_READ_WRITE, &err);
    bench_check(&err);
    /* OpenMP's threads spin for a while after their work, which would slow the next entrant. */
    if (strcmp(entrant->name, "IPS4o") == 0) nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    return ms;
}

static int ascending(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* The entrants take turns. A peer that takes over twice as long as the other drops out early. */
static void race(const contest *on, bench_entrant entrants[3], size_t count) {
    double times[3][MAX_ROUNDS], end_ms = anycl_now_ms() + BUDGET_MS;
    size_t taken[3] = {0};
    for (size_t round = 0; round < MIN_ROUNDS || (round < MAX_ROUNDS && anycl_now_ms() < end_ms); round++) {
        for (size_t i = 0; i < count; i++) {
            bool has_had_its_turns = round >= MIN_ROUNDS || (round && times[i][0] > LONG_MS);
            if (i && has_had_its_turns && times[i][taken[i] - 1] > 2 * times[3 - i][taken[3 - i] - 1]) continue;
            times[i][taken[i]++] = time_once(on, &entrants[i]);
            if (!round) bench_require(memcmp(on->keys, on->expected, on->bytes) == 0, "the sorts agree");
        }
    }
    for (size_t i = 0; i < count; i++) {
        qsort(times[i], taken[i], sizeof(double), ascending);
        entrants[i].ms = times[i][taken[i] / 2];
    }
}

static void compare(const bench_grid *run, contest *on, const char *type_name, size_t input) {
    bench_entrant entrants[3] = {{"anycl", run_anycl, on, 0}};
    size_t count = 1;
#ifdef HAVE_HOST_SORTS
    entrants[count++] = (bench_entrant){"IPS4o", run_ips4o, on, 0};
    entrants[count++] = (bench_entrant){"vqsort", run_vqsort, on, 0};
#endif
    make_keys(on, input);
    time_once(on, &entrants[0]);
    memcpy(on->expected, on->keys, on->bytes);
    if (input == SORTED) memcpy(on->original, on->expected, on->bytes);
    race(on, entrants, count);
    bench_report_cell(run, (bench_cell){"keys", type_name, inputs[input], on->count}, entrants, count);
}

static void compare_all(const bench_grid *run, uint64_t count) {
    anycl_context *ctx = run->contexts[0];
    bench_require(count > 0 && count <= 1 << 30, "a count is from 1 to 2^30");
    size_t room = count * sizeof(uint64_t);
    contest on = {ctx, .count = count, .original = bench_allocate(room), .keys = bench_allocate(room),
                  .expected = bench_allocate(room)};
    for (size_t type = 0; type < ANYCL_COUNT_OF(types); type++) {
        if (!bench_is_chosen(run, type_names, type)) continue;
        anycl_error err = {0};
        on.type = types[type];
        on.bytes = count * anycl_type_size(on.type);
        on.buffer = anycl_buffer_wrap(ctx, on.type, on.keys, count, &err);
        anycl_map(on.buffer, ANYCL_READ_WRITE, &err);
        bench_check(&err);
        for (size_t input = UNIFORM; input <= SKEWED; input++)
            if (bench_is_chosen(run, inputs, input)) compare(run, &on, type_names[type], input);
        anycl_buffer_free(on.buffer);
    }
    free(on.expected);
    free(on.keys);
    free(on.original);
}

int main(int argc, char **argv) {
    bench_grid run = bench_grid_open(argv);
    if (anycl_context_device(run.contexts[0])->device_class != ANYCL_CPU)
        puts("# The peers run on the host, not on this device.");
    uint64_t count = 0;
    for (int i = 1; i < argc; i++)
        if (anycl_parse_size(argv[i], &count)) compare_all(&run, count);
    for (int bits = 20; !count && bits <= 25; bits += 5) compare_all(&run, UINT64_C(1) << bits);
    bench_grid_close(&run);
    return 0;
}
