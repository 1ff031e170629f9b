/* Scan, reduce, select and histogram against CUB, Boost.Compute and the device's bandwidth, on data that is resident.
 *
 *     bench-primitives [ROW]... [u32|f32|u64|f64]... [COUNT]... [TRAIT=VALUE,...]... [no-boost] [FILE.csv]
 *
 * The default is every row and type, at 10^8 elements on a GPU and 2^26 on a CPU. A count up to 30 is a power of two.
 * anycl also runs under each string of traits, such as vendor=0. Every entrant's result must equal the reference's. */
#include "base/parallel.h"
#include "base/random.h"
#include "base/types.h"
#include "harness/grid.h"
#include "harness/plain.h"
#include "peers/peer.h"
#include "runtime/contexts/context.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ENTRANTS = BENCH_MAX_CONTEXTS + 5, PER_THREAD = 1 << 16, GPU_RACE_MS = 80 };

/* Selections keep half of the elements. Floats are small whole numbers, so that every order of adding them is exact. */
typedef enum data_kind { RANDOM, RUNS_OF_FOUR, BINS, ONE_BIN } data_kind;

static const struct row {
    const char *name;
    bench_kind kind;
    data_kind data;
    bool by_flags;
} rows[] = {{"scan", BENCH_SCAN, RANDOM, false},
            {"reduce", BENCH_REDUCE, RANDOM, false},
            {"select-flags", BENCH_SELECT, RANDOM, true},
            {"select-predicate", BENCH_SELECT, RANDOM, false},
            {"partition-flags", BENCH_PARTITION, RANDOM, true},
            {"partition-predicate", BENCH_PARTITION, RANDOM, false},
            {"unique", BENCH_UNIQUE, RUNS_OF_FOUR, false},
            {"histogram", BENCH_HISTOGRAM, BINS, false},
            {"histogram-equal", BENCH_HISTOGRAM, ONE_BIN, false}};

static const bench_peer *const peers[] = {
#ifdef HAVE_CUB
    &bench_cub, &bench_cub_repeatable,
#endif
#ifdef HAVE_BOOST_COMPUTE
    &bench_boost,
#endif
#ifdef HAVE_STANDARD_LIBRARY
    &bench_standard_library,
#endif
    NULL};

/* ---- The data, and the right result ---- */

typedef struct data {
    anycl_type type;
    data_kind kind;
    void *input, *expected, *result;
    uint8_t *flags;
} data;

/* Elements are handled as 64-bit integers, which floats are converted to and from. */
static inline uint64_t get(anycl_type type, const void *elements, size_t index) {
    switch (type) {
    case ANYCL_U32: return ((const uint32_t *)elements)[index];
    case ANYCL_U64: return ((const uint64_t *)elements)[index];
    case ANYCL_F32: return (uint64_t)(int64_t)((const float *)elements)[index];
    default: return (uint64_t)(int64_t)((const double *)elements)[index];
    }
}

static inline void put(anycl_type type, void *elements, size_t index, uint64_t value) {
    switch (type) {
    case ANYCL_U32: ((uint32_t *)elements)[index] = (uint32_t)value; break;
    case ANYCL_U64: ((uint64_t *)elements)[index] = value; break;
    case ANYCL_F32: ((float *)elements)[index] = (float)(int64_t)value; break;
    default: ((double *)elements)[index] = (double)(int64_t)value;
    }
}

static void make_part(void *state, size_t part, uint64_t first, uint64_t end) {
    const data *made = state;
    bool is_float = anycl_type_is_float(made->type);
    uint64_t value = 1;
    for (uint64_t i = first; i < end; i++) {
        uint64_t seed = i * PER_THREAD, bits = anycl_random(&seed);
        if (made->kind != RUNS_OF_FOUR || bits >> 62 == 0 || i % PER_THREAD == 0)
            value = is_float ? bits % 16 * 2 - 15 : bits * 5;
        if (made->kind >= BINS) value = made->kind == BINS ? bits % BENCH_BINS : 77;
        put(made->type, made->input, i, value);
        made->flags[i] = is_float ? (int64_t)value > 0 : (value & 1) != 0;
    }
    (void)part;
}

/* Appends the elements whose flag is `wanted`. It writes one element past them, so as to need no branch. */
static size_t append_flagged(const data *made, size_t count, uint8_t wanted, size_t length) {
    for (size_t i = 0; i < count; i++) {
        put(made->type, made->expected, length, get(made->type, made->input, i));
        length += made->flags[i] == wanted;
    }
    return length;
}

/* Fills `expected`, and returns its bytes. */
static size_t expect(const data *made, bench_kind kind, size_t count) {
    anycl_type type = made->type;
    uint64_t sum = 0, *bins = made->expected;
    size_t length = 0;
    switch (kind) {
    case BENCH_SCAN:
        for (; length < count; length++) put(type, made->expected, length, sum += get(type, made->input, length));
        break;
    case BENCH_REDUCE:
        for (size_t i = 0; i < count; i++) sum += get(type, made->input, i);
        type = anycl_reduce_type(type, ANYCL_SUM);
        put(type, made->expected, length++, sum);
        break;
    case BENCH_SELECT: length = append_flagged(made, count, 1, 0); break;
    case BENCH_PARTITION: length = append_flagged(made, count, 0, append_flagged(made, count, 1, 0)); break;
    case BENCH_UNIQUE:
        for (size_t i = 0; i < count; i++) {
            put(type, made->expected, length, get(type, made->input, i));
            length += !i || get(type, made->input, i) != get(type, made->input, i - 1);
        }
        break;
    default:
        memset(bins, 0, BENCH_BINS * sizeof *bins);
        for (size_t i = 0; i < count; i++) bins[get(type, made->input, i)]++;
        return BENCH_BINS * sizeof *bins;
    }
    return length * anycl_type_size(type);
}

/* Spoils the result once it is checked, so that the next entrant cannot pass by leaving it alone. */
static void compare_part(void *state, size_t part, uint64_t first, uint64_t end) {
    const data *made = state;
    bench_require(memcmp((char *)made->result + first, (char *)made->expected + first, end - first) == 0,
                  "a result equals the reference's");
    memset((char *)made->result + first, 0xA5, end - first);
    (void)part;
}

/* ---- anycl as an entrant ---- */

typedef struct ours {
    anycl_context *ctx;
    bench_kind kind;
    anycl_buffer *input, *output, *flags, *total;
    anycl_select_options rule;
} ours;

static ours prepare_ours(anycl_context *ctx, const bench_job *job) {
    anycl_error err = {0};
    ours made = {.ctx = ctx, .kind = job->kind, .rule = ANYCL_SELECT_OPTIONS_INIT};
    made.input = anycl_buffer_from(ctx, job->type, job->input, job->count, &err);
    made.output = anycl_buffer_new(ctx, job->type, job->count, &err);
    made.total = anycl_buffer_new(ctx, job->kind == BENCH_REDUCE ? anycl_reduce_type(job->type, ANYCL_SUM) : ANYCL_U64,
                                  job->kind == BENCH_HISTOGRAM ? BENCH_BINS : 1, &err);
    if (job->flags) made.rule.flags = made.flags = anycl_buffer_from(ctx, ANYCL_U8, job->flags, job->count, &err);
    made.rule.unique = job->kind == BENCH_UNIQUE;
    made.rule.partition = job->kind == BENCH_PARTITION;
    if (!job->flags && !made.rule.unique) made.rule.predicate = anycl_type_is_float(job->type) ? "x > 0" : "x & 1";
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
    case BENCH_HISTOGRAM: anycl_histogram(on->input, on->total, 0, BENCH_BINS, &err); break;
    default: anycl_select(on->input, on->output, on->total, &on->rule, &err);
    }
    anycl_finish(on->ctx, &err);
    bench_check(&err);
}

static size_t finish_ours(void *state, void *result) {
    ours *on = state;
    anycl_error err = {0};
    anycl_buffer *from = on->kind == BENCH_REDUCE || on->kind == BENCH_HISTOGRAM ? on->total : on->output;
    uint64_t count = anycl_buffer_count(from);
    if (on->kind == BENCH_SELECT || on->kind == BENCH_UNIQUE) anycl_read(on->total, &count, 1, &err);
    anycl_read(from, result, count, &err);
    bench_check(&err);
    size_t bytes = count * anycl_buffer_element_size(from);
    anycl_buffer *buffers[] = {on->input, on->output, on->flags, on->total};
    for (size_t i = 0; i < ANYCL_COUNT_OF(buffers); i++) anycl_buffer_free(buffers[i]);
    return bytes;
}

/* ---- The races ---- */

static void report(const bench_grid *run, const char *row, const bench_job *job, const bench_entrant *entrants,
                   size_t count) {
    char title[64];
    snprintf(title, sizeof title, "%s %s %zu", row, anycl_type_name(job->type), job->count);
    bench_report(title, entrants, count);
    bench_record_cell(run, (bench_cell){row, anycl_type_name(job->type), "random", job->count}, entrants, count);
}

static void race(const bench_grid *run, const char *row, const bench_job *job, data *made) {
    enum { BANDWIDTH_MULTIPLE = 1 << 24 };
    ours own[BENCH_MAX_CONTEXTS];
    bench_entrant entrants[MAX_ENTRANTS];
    size_t (*finishers[MAX_ENTRANTS])(void *, void *), count = 0;
    do {
        own[count] = prepare_ours(run->contexts[count], job);
        entrants[count] = (bench_entrant){run->names[count], run_ours, &own[count], 0};
        finishers[count] = finish_ours;
    } while (++count < run->context_count);
    for (const bench_peer *const *peer = peers; *peer; peer++) {
        bool left_out = bench_is_given(run, "no-boost") && strncmp((*peer)->name, "Boost", 5) == 0;
        void *state = left_out ? NULL : (*peer)->prepare(job);
        if (!state) continue;
        finishers[count] = (*peer)->finish;
        entrants[count++] = (bench_entrant){(*peer)->name, (*peer)->run, state, 0};
    }
    size_t with_results = count, expected_bytes = expect(made, job->kind, job->count);
    bench_kernel bandwidth = {0};
    if (job->kind <= BENCH_REDUCE && job->count % BANDWIDTH_MULTIPLE == 0) {
        bandwidth = bench_bandwidth_kernel(own[0].ctx, own[0].input, own[0].output, job->kind == BENCH_SCAN);
        entrants[count++] = (bench_entrant){job->kind == BENCH_SCAN ? "copy" : "read", bench_kernel_run, &bandwidth, 0};
    }
    if (job->device->device_class == ANYCL_CPU)
        bench_race(entrants, count);
    else
        bench_race_for(entrants, count, GPU_RACE_MS);
    bench_kernel_free(&bandwidth);
    run_ours(&own[0]);
    for (size_t i = 0; i < with_results; i++) {
        size_t bytes = finishers[i](entrants[i].state, made->result);
        bool summed_narrow = job->kind == BENCH_REDUCE && bytes == anycl_type_size(job->type);
        bench_require(bytes == expected_bytes || summed_narrow, entrants[i].name);
        anycl_parallel_for(bytes, PER_THREAD, compare_part, made);
    }
    report(run, row, job, entrants, count);
}

static void race_rows(const bench_grid *run, data *made, size_t count) {
    bool any_named = false, has_data = false;
    for (size_t i = 0; i < ANYCL_COUNT_OF(rows); i++) any_named |= bench_is_given(run, rows[i].name);
    for (const struct row *row = rows; row < rows + ANYCL_COUNT_OF(rows); row++) {
        if (any_named && !bench_is_given(run, row->name)) continue;
        if (row->kind == BENCH_HISTOGRAM && anycl_type_is_float(made->type)) continue;
        has_data &= made->kind == row->data;
        made->kind = row->data;
        if (!has_data) anycl_parallel_for(count, PER_THREAD, make_part, made);
        has_data = true;
        anycl_context *ctx = run->contexts[0];
        race(run, row->name,
             &(bench_job){row->kind, made->type, count, made->input, row->by_flags ? made->flags : NULL,
                          anycl_context_device(ctx), ctx->queue->cl},
             made);
    }
}

static void race_types(const bench_grid *run, size_t count) {
    static const anycl_type types[] = {ANYCL_U32, ANYCL_F32, ANYCL_U64, ANYCL_F64};
    size_t bytes = (count + BENCH_BINS) * sizeof(uint64_t);
    data made = {.input = bench_allocate(bytes),
                 .expected = bench_allocate(bytes),
                 .result = bench_allocate(bytes),
                 .flags = bench_allocate(count)};
    bool any_named = false;
    for (size_t i = 0; i < ANYCL_COUNT_OF(types); i++) any_named |= bench_is_given(run, anycl_type_name(types[i]));
    for (size_t i = 0; i < ANYCL_COUNT_OF(types); i++) {
        made.type = types[i];
        if (!any_named || bench_is_given(run, anycl_type_name(made.type))) race_rows(run, &made, count);
    }
    void *blocks[] = {made.input, made.expected, made.result, made.flags};
    for (size_t i = 0; i < ANYCL_COUNT_OF(blocks); i++) free(blocks[i]);
}

int main(int argc, char **argv) {
    bench_grid run = bench_grid_open(argv);
    bool any_count = false;
    for (int i = 1; i < argc; i++) {
        double number = strtod(argv[i], NULL);
        bench_require(number <= 1 << 30, "a count is at most 2^30");
        if (number >= 1) race_types(&run, number <= 30 ? (size_t)1 << (int)number : (size_t)number);
        any_count |= number >= 1;
    }
    if (!any_count)
        race_types(&run, anycl_context_device(run.contexts[0])->device_class == ANYCL_CPU ? 1 << 26 : 100000000);
    bench_grid_close(&run);
    return 0;
}
