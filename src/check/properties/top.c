/* The check of top-k. Each size is tried with several k, since k and the size together decide the kernels that run. */
#include "check/properties/data.h"
#include "primitives/keyed_reference.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct variant {
    anycl_type type, index_type;
    bool descending;
} variants[] = {{ANYCL_U32, ANYCL_U32, false}, {ANYCL_F32, ANYCL_U32, true},  {ANYCL_I32, ANYCL_I64, true},
                {ANYCL_F64, ANYCL_U32, false}, {ANYCL_I64, ANYCL_I32, false}, {ANYCL_F64, ANYCL_U64, true}};

static void describe_top(size_t variant, char *name) {
    snprintf(name, CHECK_NAME_LENGTH, "%s%s", anycl_type_name(variants[variant].type),
             variants[variant].descending ? "-descending" : "");
}

/* `order` has the positions of all the keys, in sorted order. */
static void try_k(check_run *run, const check_array *keys, const check_array *values, const uint64_t *order,
                  uint64_t k) {
    const struct variant *which = &variants[run->variant];
    check_array top_keys = check_array_new(run, keys->type, 0, k);
    check_array indices = check_array_new(run, which->index_type, 0, k);
    check_array top_values = check_array_new(run, values->type, 0, k);
    check_array *outputs[] = {&top_keys, &indices, &top_values};
    for (size_t i = 0; i < ANYCL_COUNT_OF(outputs); i++) check_upload(run, outputs[i]);
    anycl_top_k_options options = ANYCL_TOP_K_OPTIONS_INIT;
    options.descending = which->descending;
    /* Values, and doing without indices, take further builds, so only one variant tries them. */
    if (run->variant || check_below(run, 3)) options.indices = indices.view;
    if (!run->variant && !check_below(run, 3)) options.values = values->view, options.top_values = top_values.view;
    anycl_top_k(keys->view, top_keys.view, &options, run->err);
    for (uint64_t i = 0; i < k && !run->err->code; i++) {
        memcpy(top_keys.host + i * keys->size, keys->host + order[i] * keys->size, keys->size);
        if (options.indices) check_set(&indices, i, (double)order[i]);
        if (options.values)
            memcpy(top_values.host + i * values->size, values->host + order[i] * values->size, values->size);
    }
    static const char *const names[] = {"top keys", "indices", "top values"};
    for (size_t i = 0; i < ANYCL_COUNT_OF(outputs); i++) {
        char what[CHECK_NAME_LENGTH];
        snprintf(what, sizeof what, "k = %llu, %s", (unsigned long long)k, names[i]);
        check_compare(run, outputs[i], what, true);
        check_array_free(outputs[i]);
    }
}

/* Puts the best keys last, in a chunk that may be cut short; or packs them all at one place. */
static void rearrange(check_run *run, check_array *keys, const uint64_t *order) {
    char *sorted = anycl_allocate(keys->count, keys->size, run->err);
    if (!sorted) return;
    uint64_t turn = check_below(run, 2) ? 0 : check_below(run, keys->count);
    for (uint64_t i = 0; i < keys->count; i++)
        memcpy(sorted + (keys->count - 1 - (i + turn) % keys->count) * keys->size, keys->host + order[i] * keys->size,
               keys->size);
    memcpy(keys->host, sorted, keys->count * keys->size);
    free(sorted);
}

static void run_top(check_run *run) {
    const struct variant *which = &variants[run->variant];
    uint64_t count = run->count, *order = anycl_allocate(count, sizeof *order, run->err);
    check_array keys = check_array_new(run, which->type, 0, count), values = check_array_new(run, ANYCL_U32, 0, count);
    check_fill_values(run, &keys);
    if (anycl_reference_top_k(keys.type, keys.host, count, which->descending, order, count, run->err) && count &&
        !check_below(run, 4)) {
        rearrange(run, &keys, order);
        anycl_reference_top_k(keys.type, keys.host, count, which->descending, order, count, run->err);
    }
    check_upload(run, &keys);
    check_upload(run, &values);
    /* A few, some number of every magnitude, and nearly all. */
    uint64_t magnitude = 1 + (count >> check_below(run, 12));
    const uint64_t choices[] = {1 + check_below(run, 8), check_below(run, 200), 1 + check_below(run, magnitude),
                                check_below(run, 4) ? check_below(run, 5000) : count - check_below(run, 2)};
    for (size_t i = 0; i < ANYCL_COUNT_OF(choices) && !run->err->code; i++)
        try_k(run, &keys, &values, order, anycl_min(choices[i], count));
    check_array_free(&values);
    check_array_free(&keys);
    free(order);
}

const check_family check_top = {"top", ANYCL_COUNT_OF(variants), describe_top, run_top, 8};
