/* The sort in the GPU shape against CUB, on keys that are resident.
 *
 *     bench-sort_gpu [keys|pairs|argsort]... [u32|f32|u64|f64]... [uniform|narrow|few|sorted]... [COUNT]...
 *                    [TRAIT=VALUE,...]... [FILE.csv]
 *
 * Each list defaults to all of its kind. Each string of traits, such as vendor=0, adds an entrant beside anycl as it
 * is. The file gets a row for every time. Keys are made and results checked on the device, so a whole grid is quick. */
#include "base/error.h"
#include "base/text.h"
#include "base/types.h"
#include "harness/grid.h"
#include "peers/cub_sort.h"
#include <anycl/transform.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUDGET_MS = 15 };
enum { UNIFORM, NARROW, FEW, SORTED };
static const char *const inputs[] = {"uniform", "narrow", "few", "sorted", NULL};
static const char *const kinds[] = {"keys", "pairs", "argsort", NULL};
static const char *const type_names[] = {"u32", "f32", "u64", "f64", NULL};
static const anycl_type types[] = {ANYCL_U32, ANYCL_F32, ANYCL_U64, ANYCL_F64};
static const uint64_t default_counts[] = {1 << 10, 3000, 1 << 12, 1 << 14, 1 << 16, 1 << 18, 1 << 20, 100000000};

/* Uniform keys cover all of an integer type, and floats from -1 to 1. Narrow ones are whole numbers below a million.
 * Few are 100 uniform values. Sorted ones start as uniform. `scramble` is SplitMix64. */
static const char definitions[] = "ulong scramble(ulong x) {\n"
                                  "    x = (x + 1) * 0x9E3779B97F4A7C15ul;\n"
                                  "    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9ul;\n"
                                  "    x = (x ^ x >> 27) * 0x94D049BB133111EBul;\n"
                                  "    return x ^ x >> 31;\n"
                                  "}\n"
                                  "element spread(ulong bits) {\n"
                                  "    bool is_float = (element)0.5f != 0;\n"
                                  "    return is_float ? (element)((element)(long)bits / 0x1p63f) : (element)bits;\n"
                                  "}\n";
static const char *const key_expressions[] = {"spread(scramble(index))", "scramble(index) % 1000000",
                                              "spread(scramble(scramble(index) % 100))", "spread(scramble(index))"};

/* One context's arrays. */
typedef struct ours {
    anycl_context *ctx;
    bench_sort_kind kind;
    anycl_buffer *keys, *sorted_keys, *values, *sorted_values;
} ours;

static ours prepare_ours(anycl_context *ctx, anycl_type type, uint32_t input, uint64_t count) {
    anycl_error err = {0};
    ours made = {ctx,
                 BENCH_KEYS,
                 anycl_buffer_new(ctx, type, count, &err),
                 anycl_buffer_new(ctx, type, count, &err),
                 anycl_buffer_new(ctx, ANYCL_U32, count, &err),
                 anycl_buffer_new(ctx, ANYCL_U32, count, &err)};
    anycl_expression keys = {sizeof keys, key_expressions[input], .definitions = definitions};
    anycl_transform(&keys, made.keys, &err);
    anycl_transform(&(anycl_expression){sizeof keys, .text = "index"}, made.values, &err);
    if (input == SORTED) anycl_sort(made.keys, made.keys, NULL, &err);
    anycl_finish(ctx, &err);
    bench_check(&err);
    return made;
}

static void free_ours(ours *on) {
    anycl_buffer *buffers[] = {on->keys, on->sorted_keys, on->values, on->sorted_values};
    for (size_t i = 0; i < ANYCL_COUNT_OF(buffers); i++) anycl_buffer_free(buffers[i]);
}

static void run_ours(void *state) {
    ours *on = state;
    anycl_error err = {0};
    anycl_sort_options pairs = {sizeof pairs, false, on->values, on->sorted_values};
    if (on->kind == BENCH_ARGSORT)
        anycl_argsort(on->keys, on->sorted_values, NULL, &err);
    else
        anycl_sort(on->keys, on->sorted_keys, on->kind == BENCH_PAIRS ? &pairs : NULL, &err);
    anycl_finish(on->ctx, &err);
    bench_check(&err);
}

/* The u64 sum of an expression, in which `x` is all of `elements`, and BITS gives the bits of one. */
static uint64_t sum_over(anycl_context *ctx, anycl_buffer *elements, const char *text) {
    anycl_error err = {0};
    uint64_t total = 0;
    anycl_operand operand = {"x", elements, .whole = true};
    const char *bits = anycl_buffer_element_size(elements) == 4 ? "#define BITS as_uint" : "#define BITS as_ulong";
    anycl_expression terms = {sizeof terms, text, bits, &operand, 1, anycl_buffer_count(elements), ANYCL_U64};
    anycl_buffer *result = anycl_buffer_new(ctx, ANYCL_U64, 1, &err);
    anycl_transform_reduce(&terms, result, NULL, &err);
    anycl_read(result, &total, 1, &err);
    anycl_buffer_free(result);
    bench_check(&err);
    return total;
}

/* What bench_cub_sort_fingerprint gives. */
static uint64_t fingerprint(const ours *on, bool of_values) {
    return sum_over(on->ctx, of_values ? on->sorted_values : on->sorted_keys, "BITS(x[index]) * (2 * index + 1)");
}

/* Without a peer, the keys must rise, or the values must pick rising keys and keep equal ones in order. */
static bool is_in_order(const ours *on) {
    anycl_error err = {0};
    uint64_t count = anycl_buffer_count(on->keys), faults = 0;
    static const char squares[] = "(ulong)BITS(x[index]) * (BITS(x[index]) + 1)";
    if (on->kind == BENCH_KEYS)
        return !sum_over(on->ctx, on->sorted_keys, "index && x[index] < x[index - 1]") &&
               sum_over(on->ctx, on->sorted_keys, squares) == sum_over(on->ctx, on->keys, squares);
    anycl_operand operands[] = {{"x", on->keys, .whole = true},
                                {"at", on->sorted_values, .whole = true},
                                {"count", .type = ANYCL_U64, .value = &count}};
    static const char text[] = "at[index] >= count || (index && (at[index - 1] >= count || "
                               "x[at[index]] < x[at[index - 1]] || "
                               "(x[at[index]] == x[at[index - 1]] && at[index] <= at[index - 1])))";
    anycl_expression is_fault = {sizeof is_fault, text, NULL, operands, ANYCL_COUNT_OF(operands), count, ANYCL_U64};
    anycl_buffer *result = anycl_buffer_new(on->ctx, ANYCL_U64, 1, &err);
    anycl_transform_reduce(&is_fault, result, NULL, &err);
    anycl_read(result, &faults, 1, &err);
    anycl_buffer_free(result);
    bench_check(&err);
    return !faults;
}

typedef struct theirs {
    bench_cub_sort *cub; /* NULL if CUB cannot run */
    bench_sort_kind kind;
} theirs;

#ifdef HAVE_CUB
static theirs prepare_theirs(const ours *on) {
    anycl_error err = {0};
    uint64_t count = anycl_buffer_count(on->keys);
    void *keys = bench_allocate(count * anycl_buffer_element_size(on->keys));
    anycl_read(on->keys, keys, count, &err);
    bench_check(&err);
    theirs made = {.cub = bench_cub_sort_new(anycl_context_device(on->ctx), anycl_buffer_type(on->keys), keys, count)};
    free(keys);
    return made;
}
#else
#define prepare_theirs(on) ((theirs){0})
#define bench_cub_sort_run(sort, kind) ((void)(sort))
#define bench_cub_sort_fingerprint(sort, of_values) 0
#define bench_cub_sort_free(sort) ((void)(sort))
#endif

static void run_theirs(void *state) {
    const theirs *on = state;
    bench_cub_sort_run(on->cub, on->kind);
}

static bool is_right(const ours *on, const theirs *peer) {
    if (!peer->cub) return is_in_order(on);
    return (on->kind == BENCH_ARGSORT || fingerprint(on, false) == bench_cub_sort_fingerprint(peer->cub, false)) &&
           (on->kind == BENCH_KEYS || fingerprint(on, true) == bench_cub_sort_fingerprint(peer->cub, true));
}

/* Spoils the outputs, so that what an earlier sort left cannot pass for a result. */
static void spoil_outputs(const ours *on) {
    anycl_error err = {0};
    anycl_expression zero = {sizeof zero, .text = "0"};
    anycl_transform(&zero, on->sorted_keys, &err);
    anycl_transform(&zero, on->sorted_values, &err);
    bench_check(&err);
}

static void race(const bench_grid *run, size_t type, uint32_t input, uint64_t count) {
    ours own[BENCH_MAX_CONTEXTS] = {0};
    bench_entrant entrants[BENCH_MAX_CONTEXTS + 1];
    size_t contexts = run->context_count;
    for (size_t i = 0; i < contexts; i++) {
        own[i] = prepare_ours(run->contexts[i], types[type], input, count);
        entrants[i] = (bench_entrant){run->names[i], run_ours, &own[i], 0};
    }
    theirs peer = prepare_theirs(&own[0]);
    entrants[contexts] = (bench_entrant){"CUB", run_theirs, &peer, 0};
    for (peer.kind = BENCH_KEYS; peer.kind <= BENCH_ARGSORT; peer.kind++) {
        if (!bench_is_chosen(run, kinds, peer.kind)) continue;
        for (size_t i = 0; i < contexts; i++) own[i].kind = peer.kind, spoil_outputs(&own[i]);
        bench_race_for(entrants, contexts + (peer.cub != NULL), BUDGET_MS);
        for (size_t i = 0; i < contexts; i++) bench_require(is_right(&own[i], &peer), run->names[i]);
        bench_cell cell = {kinds[peer.kind], type_names[type], inputs[input], count};
        bench_report_cell(run, cell, entrants, contexts + (peer.cub != NULL));
    }
    bench_cub_sort_free(peer.cub);
    for (size_t i = 0; i < contexts; i++) free_ours(&own[i]);
}

static void race_all(const bench_grid *run, uint64_t count) {
    bench_require(count > 0 && count <= 1 << 30, "a count is from 1 to 2^30");
    for (size_t type = 0; type < ANYCL_COUNT_OF(types); type++)
        for (uint32_t input = UNIFORM; input <= SORTED; input++)
            if (bench_is_chosen(run, type_names, type) && bench_is_chosen(run, inputs, input))
                race(run, type, input, count);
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
