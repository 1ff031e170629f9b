/* The check of gather and scatter. Both are in one build, so each run draws which to try. The reference is the loop
 * that <anycl/gather.h> describes. */
#include "check/properties/data.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const struct variant {
    anycl_type type;
    size_t record_size;
    anycl_type index_type;
    bool signed_indices;
} variants[] = {{ANYCL_U32, 0, ANYCL_U32, false}, {ANYCL_F64, 0, ANYCL_I64, true}, {ANYCL_RECORD, 7, ANYCL_I32, true}};

static void describe_gather(size_t variant, char *name) {
    snprintf(name, CHECK_NAME_LENGTH, "%s%.0zu", anycl_type_name(variants[variant].type),
             variants[variant].record_size);
}

typedef struct trial {
    bool scatters;
    anycl_index_options options;
    check_array target, listed, indices; /* the indices point into `target`, and are as many as `listed` */
} trial;

static uint64_t place_at(const trial *tried, uint64_t position) {
    int64_t index = tried->indices.size == 4 ? ((const int32_t *)tried->indices.host)[position]
                                             : ((const int64_t *)tried->indices.host)[position];
    return (uint64_t)index + (index < 0 ? tried->target.count : 0);
}

/* Distinct places are every `stride`th, backwards. Others are drawn from a few places or from all. */
static void draw_indices(check_run *run, trial *tried) {
    uint64_t length = tried->target.count, few = check_below(run, 4) ? length : 1 + check_below(run, length);
    for (uint64_t i = 0; i < run->count; i++) {
        uint64_t place = length - 1 - (tried->options.distinct ? i * (length / run->count) : check_below(run, few));
        bool negative = tried->options.from_end && check_below(run, 2);
        check_set(&tried->indices, i, (double)place - (negative ? (double)length : 0));
    }
}

static void call(trial *tried, anycl_error *err) {
    if (tried->scatters)
        anycl_scatter(tried->listed.view, tried->indices.view, tried->target.view, &tried->options, err);
    else
        anycl_gather(tried->target.view, tried->indices.view, tried->listed.view, &tried->options, err);
}

/* With one index just past either end, the call must name it, and leave the target and its guards alone. */
static void try_stray_index(check_run *run, trial *tried) {
    uint64_t position = check_below(run, run->count), length = tried->target.count, place = place_at(tried, position);
    double below = tried->options.from_end ? -1 - (double)length : -1;
    check_set(&tried->indices, position, check_below(run, 2) ? (double)length : below);
    check_upload(run, &tried->indices);
    anycl_error refusal = {0};
    char expected[64];
    snprintf(expected, sizeof expected, "at position %" PRIu64 ",", position);
    call(tried, &refusal);
    if (refusal.code != ANYCL_ERROR_ARGUMENT || !strstr(refusal.message, expected))
        anycl_fail(run->err, ANYCL_ERROR_DEVICE, "with %" PRIu64 " elements, a stray index %s gave \"%s\"", run->count,
                   expected, refusal.message);
    check_compare(run, &tried->target, "target", true);
    check_set(&tried->indices, position, (double)place);
}

static void try_valid_indices(check_run *run, trial *tried) {
    check_upload(run, &tried->indices);
    call(tried, run->err);
    size_t size = tried->target.size;
    for (uint64_t i = 0; i < run->count && !run->err->code; i++) {
        char *in_target = tried->target.host + place_at(tried, i) * size, *in_list = tried->listed.host + i * size;
        memcpy(tried->scatters ? in_target : in_list, tried->scatters ? in_list : in_target, size);
    }
    check_compare(run, tried->scatters ? &tried->target : &tried->listed, "output", true);
}

static void run_gather(check_run *run) {
    const struct variant *which = &variants[run->variant];
    trial tried = {.scatters = check_below(run, 3), .options = ANYCL_INDEX_OPTIONS_INIT};
    tried.options.from_end = which->signed_indices && check_below(run, 2);
    tried.options.distinct = !check_below(run, 4);
    /* A target over four times as long as the indices makes the GPU shape hash its claims. */
    const uint64_t lengths[] = {run->count, 5 * run->count, run->count / 3};
    uint64_t length = 1 + lengths[check_below(run, ANYCL_COUNT_OF(lengths) - tried.options.distinct)];
    tried.target = check_array_new(run, which->type, which->record_size, length);
    tried.listed = check_array_new(run, which->type, which->record_size, run->count);
    tried.indices = check_array_new(run, which->index_type, 0, run->count);
    check_upload(run, &tried.target);
    check_upload(run, &tried.listed);
    if (!run->err->code) draw_indices(run, &tried);
    if (!run->err->code && run->count && !check_below(run, 3)) try_stray_index(run, &tried);
    try_valid_indices(run, &tried);
    check_array_free(&tried.indices);
    check_array_free(&tried.listed);
    check_array_free(&tried.target);
}

const check_family check_gather = {"gather", ANYCL_COUNT_OF(variants), describe_gather, run_gather, 8};
