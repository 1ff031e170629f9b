/* Top-k, reduce-by-key and run-length encoding against CUB, on data that is resident.
 *
 *     bench-keyed [uniform|few|runs4|runs1000]... [u32|f32|u64|f64]... [COUNT]... [TRAIT=VALUE,...]... [FILE.csv]
 *
 * Each list defaults to all of its kind. Top-k takes the least keys, with their indices, from keys that are uniform or
 * that have 100 distinct values. "CUB" sorts what its top-k gives, and "CUB unsorted" does not. The other two calls get
 * runs of random lengths, with a mean of 4 or 1,000. Each string of traits adds an entrant beside anycl as it is, and
 * where CUB cannot run, a full argsort stands beside top-k. The file gets a row for every time. */
#include "base/error.h"
#include "base/random.h"
#include "base/text.h"
#include "base/types.h"
#include "harness/grid.h"
#include "peers/cub_keyed.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef HAVE_CUB
#define bench_cub_keyed_new(device, type, keys, values, count) NULL
#define bench_cub_keyed_free(peer) ((void)(peer))
#define bench_cub_keyed_run(peer, kind, k) ((void)(peer))
#define bench_cub_keyed_fetch(peer, keys, count, results, result_bytes) ((void)(peer))
#endif

enum { BUDGET_MS = 15 };
enum { UNIFORM, FEW, SHORT_RUNS, LONG_RUNS };
static const char *const inputs[] = {"uniform", "few", "runs4", "runs1000", NULL};
static const char *const type_names[] = {"u32", "f32", "u64", "f64", NULL};
static const anycl_type types[] = {ANYCL_U32, ANYCL_F32, ANYCL_U64, ANYCL_F64};
static const uint64_t default_counts[] = {1 << 10, 1 << 14, 1 << 17, 1 << 20, 100000000};
static const uint64_t top_counts[] = {10, 100, 1000, 10000, 1000000};

/* The input on the host, and the job that is being timed on it. */
typedef struct workload {
    size_t type, input, size; /* places in the lists above, and the bytes of an element */
    uint64_t count, run_count;
    void *keys, *values, *run_keys, *sums; /* all but the keys are only for runs */
    uint32_t *lengths;
    bench_cub_keyed *cub; /* NULL if CUB cannot run */
    bench_keyed_kind kind;
    uint64_t k;
} workload;

static void set_element(anycl_type type, void *elements, uint64_t index, uint64_t whole, double real) {
    if (type == ANYCL_U32) ((uint32_t *)elements)[index] = (uint32_t)whole;
    if (type == ANYCL_U64) ((uint64_t *)elements)[index] = whole;
    if (type == ANYCL_F32) ((float *)elements)[index] = (float)real;
    if (type == ANYCL_F64) ((double *)elements)[index] = real;
}

/* Integers cover their type, and floats are from -1 to 1. */
static void make_keys(workload *work) {
    enum { DISTINCT = 100 };
    for (uint64_t i = 0, state = 1; i < work->count; i++) {
        uint64_t bits = anycl_random(&state);
        if (work->input == FEW) bits = anycl_random(&(uint64_t){bits % DISTINCT});
        set_element(types[work->type], work->keys, i, bits, (double)(int64_t)bits * 0x1p-63);
    }
}

/* The values are small and whole, so every entrant's sums must be exact. */
static void make_runs(workload *work) {
    enum { KEY_RANGE = 1 << 20 };
    anycl_type type = types[work->type];
    uint64_t longest = work->input == SHORT_RUNS ? 7 : 1999, state = 1;
    for (uint64_t i = 0, run = 0; i < work->count; work->run_count = ++run) {
        uint64_t length = anycl_min(1 + anycl_random(&state) % longest, work->count - i), key = run % KEY_RANGE,
                 sum = 0;
        for (uint64_t end = i + length; i < end; sum += i++ % 8) {
            set_element(type, work->keys, i, key, (double)key);
            set_element(type, work->values, i, i % 8, (double)(i % 8));
        }
        set_element(type, work->run_keys, run, key, (double)key);
        set_element(type, work->sums, run, sum, (double)sum);
        work->lengths[run] = (uint32_t)length;
    }
}

/* One context's arrays. `numbers` gets indices or lengths. */
typedef struct ours {
    const workload *work;
    anycl_context *ctx;
    anycl_buffer *keys, *values, *result_keys, *sums, *numbers, *run_count;
} ours;

static ours prepare_ours(anycl_context *ctx, const workload *work) {
    anycl_error err = {0};
    anycl_type type = types[work->type];
    ours made = {work, ctx, .keys = anycl_buffer_from(ctx, type, work->keys, work->count, &err)};
    made.result_keys = anycl_buffer_new(ctx, type, work->count, &err);
    made.numbers = anycl_buffer_new(ctx, ANYCL_U32, work->count, &err);
    made.run_count = anycl_buffer_new(ctx, ANYCL_U64, 1, &err);
    if (work->values) {
        made.values = anycl_buffer_from(ctx, type, work->values, work->count, &err);
        made.sums = anycl_buffer_new(ctx, type, work->count, &err);
    }
    anycl_finish(ctx, &err);
    bench_check(&err);
    return made;
}

static void free_ours(ours *on) {
    anycl_buffer *buffers[] = {on->keys, on->values, on->result_keys, on->sums, on->numbers, on->run_count};
    for (size_t i = 0; i < ANYCL_COUNT_OF(buffers); i++) anycl_buffer_free(buffers[i]);
}

static void run_ours(void *state) {
    ours *on = state;
    anycl_error err = {0};
    if (on->work->kind == BENCH_BY_KEY) {
        anycl_reduce_by_key(on->keys, on->values, on->result_keys, on->sums, on->run_count, NULL, &err);
    } else if (on->work->kind == BENCH_RUN_LENGTHS) {
        anycl_run_lengths(on->keys, on->result_keys, on->numbers, on->run_count, &err);
    } else {
        anycl_top_k_options options = ANYCL_TOP_K_OPTIONS_INIT;
        anycl_buffer *top_keys = anycl_buffer_view(on->result_keys, 0, on->work->k, &err);
        options.indices = anycl_buffer_view(on->numbers, 0, on->work->k, &err);
        anycl_top_k(on->keys, top_keys, &options, &err);
        anycl_buffer_free(options.indices);
        anycl_buffer_free(top_keys);
    }
    anycl_finish(on->ctx, &err);
    bench_check(&err);
}

static void run_argsort(void *state) {
    ours *on = state;
    anycl_error err = {0};
    anycl_argsort_options options = ANYCL_ARGSORT_OPTIONS_INIT;
    options.sorted_keys = on->result_keys;
    anycl_argsort(on->keys, on->numbers, &options, &err);
    anycl_finish(on->ctx, &err);
    bench_check(&err);
}

static void run_cub(void *state) {
    const workload *work = state;
    bench_cub_keyed_run(work->cub, work->kind, work->k);
}

static void run_cub_unsorted(void *state) {
    const workload *work = state;
    bench_cub_keyed_run(work->cub, BENCH_TOP_UNSORTED, work->k);
}

/* Whether the key at `a` comes before that at `b` in a stable sort. */
static inline bool precedes(anycl_type type, const void *keys, uint64_t a, uint64_t b) {
#define PRECEDES(c_type)                                                                                               \
    (a < b ? ((const c_type *)keys)[a] <= ((const c_type *)keys)[b]                                                    \
           : ((const c_type *)keys)[a] < ((const c_type *)keys)[b])
    if (type == ANYCL_U32) return PRECEDES(uint32_t);
    if (type == ANYCL_U64) return PRECEDES(uint64_t);
    return type == ANYCL_F32 ? PRECEDES(float) : PRECEDES(double);
}

/* The indices must pick the top keys in stable order, and only the other k - 1 may precede the last. */
static bool is_top(const workload *work, const char *top_keys, const uint32_t *indices) {
    anycl_type type = types[work->type];
    for (uint64_t i = 0; i < work->k; i++)
        if (indices[i] >= work->count || (i && !precedes(type, work->keys, indices[i - 1], indices[i])) ||
            memcmp(top_keys + i * work->size, (const char *)work->keys + indices[i] * work->size, work->size) != 0)
            return false;
    uint64_t earlier = 0;
    for (uint64_t i = 0; i < work->count; i++) earlier += precedes(type, work->keys, i, indices[work->k - 1]);
    return earlier == work->k - 1;
}

/* CUB may take other keys among equal ones, so its indices are not compared. */
static void check_results(const workload *work, const ours *own, size_t own_count) {
    anycl_error err = {0};
    bool is_top_k = work->kind == BENCH_TOP, sums = work->kind == BENCH_BY_KEY;
    uint64_t count = is_top_k ? work->k : work->run_count, found = count;
    size_t key_bytes = count * work->size, result_bytes = sums ? key_bytes : count * sizeof(uint32_t);
    void *keys = bench_allocate(key_bytes), *results = bench_allocate(result_bytes), *top = bench_allocate(key_bytes);
    const void *expected = sums ? work->sums : work->lengths;
    for (size_t i = 0; i < own_count; i++) {
        anycl_read(own[i].result_keys, is_top_k ? top : keys, count, &err);
        anycl_read(sums ? own[i].sums : own[i].numbers, results, count, &err);
        if (!is_top_k) anycl_read(own[i].run_count, &found, 1, &err);
        bench_check(&err);
        bench_require(is_top_k ? is_top(work, top, results)
                               : found == count && memcmp(keys, work->run_keys, key_bytes) == 0 &&
                                     memcmp(results, expected, result_bytes) == 0,
                      "anycl's result is right");
    }
    if (work->cub) {
        bench_cub_keyed_fetch(work->cub, keys, count, results, result_bytes);
        bench_require(memcmp(keys, is_top_k ? top : work->run_keys, key_bytes) == 0 &&
                          (is_top_k || memcmp(results, expected, result_bytes) == 0),
                      "CUB's result is right");
    }
    free(keys), free(results), free(top);
}

static void race(const bench_grid *run, workload *work, ours *own, const char *operation) {
    bench_entrant entrants[BENCH_MAX_CONTEXTS + 2];
    size_t count = run->context_count;
    for (size_t i = 0; i < count; i++) entrants[i] = (bench_entrant){run->names[i], run_ours, &own[i], 0};
    if (work->cub) entrants[count++] = (bench_entrant){"CUB", run_cub, work, 0};
    if (work->kind == BENCH_TOP)
        entrants[count++] = work->cub ? (bench_entrant){"CUB unsorted", run_cub_unsorted, work, 0}
                                      : (bench_entrant){"argsort", run_argsort, &own[0], 0};
    bench_race_for(entrants, count, BUDGET_MS);
    /* What an earlier job left must not pass for this one's result. */
    for (size_t i = 0; i < run->context_count; i++) {
        anycl_fill(own[i].result_keys, &(uint64_t){UINT64_MAX}, NULL);
        run_ours(&own[i]);
    }
    check_results(work, own, run->context_count);
    bench_report_cell(run, (bench_cell){operation, type_names[work->type], inputs[work->input], work->count}, entrants,
                      count);
}

static void race_on_input(const bench_grid *run, workload work) {
    bool has_runs = work.input >= SHORT_RUNS;
    void **arrays[] = {&work.keys, &work.values, &work.run_keys, &work.sums};
    for (size_t i = 0; i < (has_runs ? ANYCL_COUNT_OF(arrays) : 1); i++)
        *arrays[i] = bench_allocate(work.count * work.size);
    work.lengths = has_runs ? bench_allocate(work.count * sizeof *work.lengths) : NULL;
    (has_runs ? make_runs : make_keys)(&work);
    ours own[BENCH_MAX_CONTEXTS] = {0};
    for (size_t i = 0; i < run->context_count; i++) own[i] = prepare_ours(run->contexts[i], &work);
    work.cub = bench_cub_keyed_new(anycl_context_device(run->contexts[0]), types[work.type], work.keys, work.values,
                                   work.count);
    for (size_t i = 0; !has_runs && i < ANYCL_COUNT_OF(top_counts) && top_counts[i] <= work.count / 2; i++) {
        char operation[32];
        snprintf(operation, sizeof operation, "top%" PRIu64, work.k = top_counts[i]);
        race(run, &work, own, operation);
    }
    for (work.kind = BENCH_BY_KEY; has_runs && work.kind <= BENCH_RUN_LENGTHS; work.kind++)
        race(run, &work, own, work.kind == BENCH_BY_KEY ? "by-key" : "lengths");
    bench_cub_keyed_free(work.cub);
    for (size_t i = 0; i < run->context_count; i++) free_ours(&own[i]);
    for (size_t i = 0; i < ANYCL_COUNT_OF(arrays); i++) free(*arrays[i]);
    free(work.lengths);
}

static void race_all(const bench_grid *run, uint64_t count) {
    bench_require(count > 0 && count <= 1 << 30, "a count is from 1 to 2^30");
    for (size_t type = 0; type < ANYCL_COUNT_OF(types); type++)
        for (size_t input = UNIFORM; input <= LONG_RUNS; input++)
            if (bench_is_chosen(run, type_names, type) && bench_is_chosen(run, inputs, input))
                race_on_input(run, (workload){type, input, anycl_type_size(types[type]), .count = count});
}

int main(int argc, char **argv) {
    bench_grid run = bench_grid_open(argv);
    bool any_count = false;
    for (int i = 1; i < argc; i++) {
        uint64_t count = 0;
        if (anycl_parse_size(argv[i], &count)) race_all(&run, count), any_count = true;
    }
    for (size_t i = 0; !any_count && i < ANYCL_COUNT_OF(default_counts); i++) race_all(&run, default_counts[i]);
    bench_grid_close(&run);
    return 0;
}
