/* The primitives against CUB, Boost.Compute, the C++ library and the device's bandwidth, on data that is resident.
 *
 *     bench-primitives [ROW...] [u64] [EXPONENT...] [no-boost]
 *
 * The default is every row, in u32, at 2^28 elements on a GPU and 2^26 on a CPU. Where the device has vendor traits, a
 * second context without them runs too, as "portable". Every entrant's result must equal anycl's. */
#include "harness/plain.h"
#include "peers/peer.h"
#include "primitives/reference.h"
#include "runtime/contexts/context.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct row {
    const char *name;
    bench_kind kind;
} rows[] = {{"scan", BENCH_SCAN},           {"reduce", BENCH_REDUCE},
            {"select-flags", BENCH_SELECT}, {"select-odd", BENCH_SELECT},
            {"sort-keys", BENCH_SORT_KEYS}, {"sort-pairs", BENCH_SORT_PAIRS},
            {"histogram", BENCH_HISTOGRAM}, {"histogram-equal", BENCH_HISTOGRAM}};

static const bench_peer *const peers[] = {
#ifdef HAVE_CUB
    &bench_cub,
#endif
#ifdef HAVE_BOOST_COMPUTE
    &bench_boost,
#endif
#ifdef HAVE_STANDARD_LIBRARY
    &bench_standard_library,
#endif
    NULL};

typedef struct ours {
    anycl_context *ctx;
    bench_kind kind;
    anycl_buffer *input, *output, *flags, *values, *sorted_values, *total;
} ours;

static anycl_type type_of(const bench_job *job) { return job->width == 4 ? ANYCL_U32 : ANYCL_U64; }

static uint64_t element_at(const void *elements, size_t width, size_t index) {
    return width == 4 ? ((const uint32_t *)elements)[index] : ((const uint64_t *)elements)[index];
}

static ours prepare_ours(anycl_context *ctx, const bench_job *job) {
    anycl_error err = {0};
    ours made = {
        .ctx = ctx, .kind = job->kind, .input = anycl_buffer_from(ctx, type_of(job), job->input, job->count, &err)};
    made.output = anycl_buffer_new(ctx, type_of(job), job->count, &err);
    made.total = anycl_buffer_new(ctx, ANYCL_U64, job->kind == BENCH_HISTOGRAM ? BENCH_BINS : 1, &err);
    if (job->kind == BENCH_SELECT && !job->by_predicate)
        made.flags = anycl_buffer_from(ctx, ANYCL_U8, job->flags, job->count, &err);
    if (job->kind == BENCH_SORT_PAIRS) {
        made.values = anycl_buffer_from(ctx, ANYCL_U32, job->values, job->count, &err);
        made.sorted_values = anycl_buffer_new(ctx, ANYCL_U32, job->count, &err);
    }
    anycl_finish(ctx, &err);
    bench_check(&err);
    return made;
}

static void run_ours(void *state) {
    ours *on = state;
    anycl_error err = {0};
    switch (on->kind) {
    case BENCH_SCAN: anycl_scan(on->input, on->output, NULL, &err); break;
    case BENCH_REDUCE: anycl_reduce(on->input, on->total, NULL, &err); break;
    case BENCH_SELECT:
        anycl_select(on->input, on->output, on->total,
                     &(anycl_select_options){.struct_size = sizeof(anycl_select_options),
                                             .flags = on->flags,
                                             .predicate = on->flags ? NULL : "x & 1"},
                     &err);
        break;
    case BENCH_HISTOGRAM: anycl_histogram(on->input, on->total, 0, BENCH_BINS, &err); break;
    default:
        anycl_sort(on->input, on->output,
                   &(anycl_sort_options){sizeof(anycl_sort_options), false, on->values, on->sorted_values}, &err);
    }
    anycl_finish(on->ctx, &err);
    bench_check(&err);
}

static size_t finish_ours(void *state, void *result) {
    ours *on = state;
    anycl_error err = {0};
    anycl_buffer *from = on->kind == BENCH_REDUCE || on->kind == BENCH_HISTOGRAM ? on->total : on->output;
    if (on->sorted_values) from = on->sorted_values;
    uint64_t count = anycl_buffer_count(from);
    if (on->kind == BENCH_SELECT) anycl_read(on->total, &count, 1, &err);
    anycl_read(from, result, count, &err);
    bench_check(&err);
    size_t bytes = count * anycl_buffer_element_size(from);
    anycl_buffer *buffers[] = {on->input, on->output, on->flags, on->values, on->sorted_values, on->total};
    for (size_t i = 0; i < ANYCL_COUNT_OF(buffers); i++) anycl_buffer_free(buffers[i]);
    return bytes;
}

/* Sorting on the host would take minutes. Keys must rise and be the same ones; values must pick rising keys, in order.
 */
static bool is_sorted(const bench_job *job, const void *result) {
    const uint32_t *order = result;
    bool pairs = job->kind == BENCH_SORT_PAIRS, sorted = true;
    uint64_t previous = 0, balance = 0;
    for (size_t i = 0; i < job->count; i++) {
        uint64_t key =
            pairs ? element_at(job->input, job->width, order[i] & (job->count - 1)) : element_at(result, job->width, i);
        uint64_t original = element_at(job->input, job->width, i);
        sorted &= (key > previous) | ((key == previous) & (!pairs || !i || order[i] > order[i - 1]));
        balance += key * key * key + key - original * original * original - original;
        previous = key;
    }
    return sorted && !balance;
}

static bool is_right(const bench_job *job, const void *result, size_t bytes, void *expected) {
    size_t expected_bytes = bytes;
    switch (job->kind) {
    case BENCH_SCAN:
        anycl_reference_scan(type_of(job), ANYCL_SUM, false, job->input, NULL, NULL, expected, job->count);
        break;
    case BENCH_REDUCE: anycl_reference_reduce(type_of(job), ANYCL_SUM, job->input, job->count, expected); break;
    case BENCH_SELECT:
        expected_bytes =
            job->width * anycl_reference_select(job->width, job->input, job->flags, false, expected, job->count);
        break;
    case BENCH_HISTOGRAM:
        anycl_reference_histogram(type_of(job), job->input, job->count, 0, BENCH_BINS, expected, BENCH_BINS);
        break;
    default: return is_sorted(job, result);
    }
    return bytes == expected_bytes && memcmp(result, expected, bytes) == 0;
}

typedef struct session {
    anycl_context *ctx, *portable;
    bool without_boost;
    void *results[2];
} session;

static void race(const session *run, const char *title, const bench_job *job) {
    enum { MAX_ENTRANTS = 6, MIN_BANDWIDTH_COUNT = 1 << 24 };
    ours own[] = {prepare_ours(run->ctx, job), run->portable ? prepare_ours(run->portable, job) : (ours){0}};
    bench_entrant entrants[MAX_ENTRANTS] = {{"anycl", run_ours, &own[0], 0}, {"portable", run_ours, &own[1], 0}};
    size_t (*finishers[MAX_ENTRANTS])(void *, void *) = {finish_ours, finish_ours}, count = run->portable ? 2 : 1;
    for (const bench_peer *const *peer = peers; *peer; peer++) {
        void *state = run->without_boost && strncmp((*peer)->name, "Boost", 5) == 0 ? NULL : (*peer)->prepare(job);
        if (!state) continue;
        finishers[count] = (*peer)->finish;
        entrants[count++] = (bench_entrant){(*peer)->name, (*peer)->run, state, 0};
    }
    size_t with_results = count;
    bench_kernel bandwidth = {0};
    if (job->kind <= BENCH_REDUCE && job->count >= MIN_BANDWIDTH_COUNT) {
        bandwidth = bench_bandwidth_kernel(run->ctx, own[0].input, own[0].output, job->kind == BENCH_SCAN);
        entrants[count++] = (bench_entrant){job->kind == BENCH_SCAN ? "copy" : "read", bench_kernel_run, &bandwidth, 0};
    }
    bench_race(entrants, count);
    bench_kernel_free(&bandwidth);
    run_ours(&own[0]);
    size_t bytes = finish_ours(&own[0], run->results[0]);
    bench_require(is_right(job, run->results[0], bytes, run->results[1]), "anycl's result is right");
    for (size_t i = 1; i < with_results; i++) {
        size_t their_bytes = finishers[i](entrants[i].state, run->results[1]);
        bench_require((their_bytes == bytes || job->kind == BENCH_REDUCE) &&
                          memcmp(run->results[0], run->results[1], their_bytes) == 0,
                      entrants[i].name);
    }
    bench_report(title, entrants, count);
}

static bool is_given(char **words, const char *word) {
    while (*words && strcmp(*words, word) != 0) words++;
    return *words != NULL;
}

static void race_rows(session *run, char **words, size_t width, unsigned exponent) {
    size_t count = (size_t)1 << exponent, result_bytes = count * width + BENCH_BINS * sizeof(uint64_t);
    char *input = bench_random_bytes(count * width, exponent);
    uint8_t *flags = bench_allocate(count);
    uint32_t *values = bench_allocate(count * sizeof *values);
    for (size_t i = 0; i < count; i++) {
        flags[i] = input[i * width] & 1;
        values[i] = (uint32_t)i;
    }
    for (size_t i = 0; i < 2; i++) run->results[i] = bench_allocate(result_bytes);
    bool any_named = false;
    for (size_t i = 0; i < ANYCL_COUNT_OF(rows); i++) any_named |= is_given(words, rows[i].name);
    for (const struct row *row = rows; row < rows + ANYCL_COUNT_OF(rows); row++) {
        if (any_named && !is_given(words, row->name)) continue;
        /* The histograms come last, since they rewrite the input. */
        for (size_t i = 0, equal = strstr(row->name, "equal") != NULL; row->kind == BENCH_HISTOGRAM && i < count; i++) {
            uint64_t bin = equal ? 77 : element_at(input, width, i) % BENCH_BINS;
            if (width == 4)
                ((uint32_t *)input)[i] = (uint32_t)bin;
            else
                ((uint64_t *)input)[i] = bin;
        }
        char title[64];
        snprintf(title, sizeof title, "%s u%zu 2^%u", row->name, 8 * width, exponent);
        race(run, title,
             &(bench_job){row->kind, strstr(row->name, "odd") != NULL, width, count, input, flags, values,
                          anycl_context_device(run->ctx), run->ctx->queue->cl});
    }
    void *blocks[] = {input, flags, values, run->results[0], run->results[1]};
    for (size_t i = 0; i < ANYCL_COUNT_OF(blocks); i++) free(blocks[i]);
}

int main(int argc, char **argv) {
    session run = {.ctx = bench_open(), .without_boost = is_given(argv, "no-boost")};
    bool on_cpu = anycl_context_device(run.ctx)->device_class == ANYCL_CPU, any_size = false;
    if (run.ctx->traits->warps) {
        anycl_error err = {0};
        anycl_options options = ANYCL_OPTIONS_INIT;
        options.traits = "vendor=0";
        run.portable = anycl_open(NULL, &options, &err);
        bench_check(&err);
    }
    size_t width = is_given(argv, "u64") ? 8 : 4;
    for (int i = 1; i < argc; i++) {
        unsigned long exponent = strtoul(argv[i], NULL, 10);
        bench_require(exponent <= 30, "an exponent is at most 30");
        if (exponent) race_rows(&run, argv, width, (unsigned)exponent);
        any_size |= exponent != 0;
    }
    if (!any_size) race_rows(&run, argv, width, on_cpu ? 26 : 28);
    anycl_close(run.portable);
    anycl_close(run.ctx);
    return 0;
}
