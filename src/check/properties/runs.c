/* The check of reduce-by-key and run-length encoding. */
#include "base/types.h"
#include "check/properties/data.h"
#include "primitives/keyed_reference.h"
#include <stdio.h>
#include <string.h>

/* Values of ANYCL_RECORD stand for none, and so for lengths. */
static const struct variant {
    anycl_type key_type, value_type, result_type;
    anycl_op op;
} variants[] = {{ANYCL_U32, ANYCL_U32, ANYCL_U32, ANYCL_SUM},    {ANYCL_F32, ANYCL_RECORD, ANYCL_U32, ANYCL_SUM},
                {ANYCL_I64, ANYCL_F32, ANYCL_F32, ANYCL_SUM},    {ANYCL_F64, ANYCL_F64, ANYCL_F64, ANYCL_MIN},
                {ANYCL_U8, ANYCL_I16, ANYCL_I64, ANYCL_SUM},     {ANYCL_I32, ANYCL_I8, ANYCL_I8, ANYCL_MAX},
                {ANYCL_U64, ANYCL_RECORD, ANYCL_I64, ANYCL_SUM}, {ANYCL_I32, ANYCL_F64, ANYCL_F64, ANYCL_SUM}};

static void describe_runs(size_t variant, char *name) {
    static const char *const ops[] = {[ANYCL_SUM] = "sum", [ANYCL_MIN] = "min", [ANYCL_MAX] = "max"};
    const struct variant *which = &variants[variant];
    if (which->value_type == ANYCL_RECORD)
        snprintf(name, CHECK_NAME_LENGTH, "%s-lengths", anycl_type_name(which->key_type));
    else
        snprintf(name, CHECK_NAME_LENGTH, "%s-%s", anycl_type_name(which->key_type), ops[which->op]);
}

/* Lays runs of some length over the keys, from a few elements to many tiles. Half the time all have one length, a power
 * of two, so that they end where tiles do. */
static void fill_keys(check_run *run, check_array *keys) {
    check_fill_values(run, keys);
    if (!check_below(run, 3)) return;
    uint64_t typical = UINT64_C(1) << check_below(run, 20);
    bool even = check_below(run, 2);
    for (uint64_t i = 1; i < keys->count; i++)
        if (even ? i % typical : check_below(run, typical))
            memcpy(keys->host + i * keys->size, keys->host + (i - 1) * keys->size, keys->size);
}

static void run_runs(check_run *run) {
    const struct variant *which = &variants[run->variant];
    bool has_values = which->value_type != ANYCL_RECORD;
    check_array keys = check_array_new(run, which->key_type, 0, run->count);
    check_array values = check_array_new(run, has_values ? which->value_type : ANYCL_U8, 0, run->count);
    check_array run_keys = check_array_new(run, which->key_type, 0, run->count);
    check_array results = check_array_new(run, which->result_type, 0, run->count);
    check_array count = check_array_new(run, ANYCL_U64, 0, 1);
    check_array *arrays[] = {&keys, &values, &run_keys, &results, &count};
    fill_keys(run, &keys);
    if (which->op == ANYCL_SUM && anycl_type_is_float(values.type))
        check_fill_small_wholes(run, &values);
    else
        check_fill_values(run, &values);
    for (size_t i = 0; i < ANYCL_COUNT_OF(arrays); i++) check_upload(run, arrays[i]);
    anycl_reduce_by_key_options options = ANYCL_REDUCE_BY_KEY_OPTIONS_INIT;
    options.op = which->op;
    if (has_values)
        anycl_reduce_by_key(keys.view, values.view, run_keys.view, results.view, count.view, &options, run->err);
    else
        anycl_run_lengths(keys.view, run_keys.view, results.view, count.view, run->err);
    anycl_reference_runs expected = {
        keys.type, values.type, results.type, keys.host, has_values ? values.host : NULL, run_keys.host, results.host};
    if (!run->err->code)
        check_set(&count, 0, (double)anycl_reference_reduce_by_key(&expected, which->op, run->count, run->err));
    check_compare(run, &count, "count", true);
    check_compare(run, &run_keys, "run keys", true);
    check_compare(run, &results, "results", false);
    for (size_t i = 0; i < ANYCL_COUNT_OF(arrays); i++) check_array_free(arrays[i]);
}

const check_family check_runs = {"runs", ANYCL_COUNT_OF(variants), describe_runs, run_runs, 2};
