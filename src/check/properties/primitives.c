/* Checks of scan, reduce, select and histogram. A variant is whatever needs a build of its own; the rest is drawn for
 * each run. */
#include "base/random.h"
#include "base/types.h"
#include "check/properties/data.h"
#include "primitives/reference.h"
#include <stdio.h>
#include <stdlib.h>

/* The six that every primitive takes come first. */
static const anycl_type types[] = {ANYCL_U32, ANYCL_I32, ANYCL_F32, ANYCL_U64, ANYCL_I64,
                                   ANYCL_F64, ANYCL_U8,  ANYCL_I8,  ANYCL_U16, ANYCL_I16};
enum { WIDE_TYPES = 6, ALL_TYPES = ANYCL_COUNT_OF(types) };
static const char *const op_names[] = {"sum", "min", "max", "argmin", "argmax"};

static check_array new_operands(check_run *run, anycl_type type, anycl_op op) {
    check_array array = check_array_new(run, type, 0, run->count);
    if (op == ANYCL_SUM && anycl_type_is_float(type))
        check_fill_small_wholes(run, &array);
    else
        check_fill_values(run, &array);
    check_upload(run, &array);
    return array;
}

static check_array new_flags(check_run *run) {
    check_array flags = check_array_new(run, ANYCL_U8, 0, run->count);
    check_fill_flags(run, &flags);
    check_upload(run, &flags);
    return flags;
}

static check_array new_result(check_run *run, anycl_type type, size_t size, uint64_t count) {
    check_array result = check_array_new(run, type, size, count);
    check_upload(run, &result);
    return result;
}

/* Scan: type, op, and whether it is segmented. */

enum { SCAN_OPS = 3, PLAIN_SCANS = WIDE_TYPES * SCAN_OPS };

static void describe_scan(size_t variant, char *name) {
    snprintf(name, CHECK_NAME_LENGTH, "%s-%s%s", anycl_type_name(types[variant % WIDE_TYPES]),
             op_names[variant / WIDE_TYPES % SCAN_OPS], variant >= PLAIN_SCANS ? "-segmented" : "");
}

static void run_scan(check_run *run) {
    anycl_scan_options options = ANYCL_SCAN_OPTIONS_INIT;
    options.op = (anycl_op)(run->variant / WIDE_TYPES % SCAN_OPS);
    options.exclusive = check_below(run, 2);
    check_array input = new_operands(run, types[run->variant % WIDE_TYPES], options.op), heads = {0}, spare;
    check_array *output = check_output_for(run, &input, &spare);
    if (run->variant >= PLAIN_SCANS) heads = new_flags(run);
    options.heads = heads.view;
    uint64_t initial = 0;
    if (input.count && !check_below(run, 3))
        options.initial = memcpy(&initial, input.host + input.count / 2 * input.size, input.size);
    if (!anycl_scan(input.view, output->view, &options, run->err))
        anycl_reference_scan(input.type, options.op, options.exclusive, input.host, (uint8_t *)heads.host,
                             options.initial, output->host, input.count);
    check_compare(run, output, "output", false);
    check_array_free(&heads);
    check_array_free(&spare);
    check_array_free(&input);
}

const check_family check_scan = {"scan", 2 * PLAIN_SCANS, describe_scan, run_scan, 1};

/* The caller's own operator: composing maps x -> scale * x + shift, which does not commute. Held in a u64 it takes the
 * single pass, and as a record the other path. */

enum { AS_RECORD = 1, WITH_HEADS = 2, REDUCES = 4, OWN_VARIANTS = 6 };

static uint64_t compose(uint64_t first, uint64_t second) {
    uint32_t scale = (uint32_t)second, shift = (uint32_t)(first >> 32) * scale + (uint32_t)(second >> 32);
    return (uint64_t)shift << 32 | (uint32_t)((uint32_t)first * scale);
}

static void describe_own(size_t variant, char *name) {
    snprintf(name, CHECK_NAME_LENGTH, "%s-%s%s", variant & AS_RECORD ? "record" : "u64",
             variant & REDUCES ? "reduce" : "scan", variant & WITH_HEADS ? "-segmented" : "");
}

static void run_own(check_run *run) {
    bool record = run->variant & AS_RECORD, reduces = run->variant & REDUCES;
    anycl_scan_options scan = ANYCL_SCAN_OPTIONS_INIT;
    scan.definitions = record ? "typedef struct { uint scale, shift; } element;" : NULL;
    scan.combine = record ? "(element){a.scale * b.scale, a.shift * b.scale + b.shift}"
                          : "upsample((uint)(a >> 32) * (uint)b + (uint)(b >> 32), (uint)a * (uint)b)";
    scan.identity = record ? "(element){1, 0}" : "1";
    scan.exclusive = check_below(run, 2);
    check_array maps = check_array_new(run, record ? ANYCL_RECORD : ANYCL_U64, 8, run->count), heads = {0};
    for (uint64_t i = 0; i < maps.count; i++) maps.host[i * 8] |= 1; /* an even scale would erase the past */
    check_upload(run, &maps);
    if (run->variant & WITH_HEADS) heads = new_flags(run);
    scan.heads = heads.view;
    check_array output = new_result(run, maps.type, 8, reduces ? 1 : maps.count);
    if (reduces)
        anycl_reduce(maps.view, output.view,
                     &(anycl_reduce_options){sizeof(anycl_reduce_options), ANYCL_SUM, scan.combine, scan.identity,
                                             scan.definitions},
                     run->err);
    else
        anycl_scan(maps.view, output.view, &scan, run->err);
    uint64_t running = 1, *expected = (uint64_t *)output.host;
    for (uint64_t i = 0; i < maps.count && !run->err->code; i++) {
        uint64_t before = heads.host && heads.host[i] ? 1 : running;
        running = compose(before, ((uint64_t *)maps.host)[i]);
        if (!reduces) expected[i] = scan.exclusive ? before : running;
    }
    if (reduces && expected) *expected = running;
    check_compare(run, &output, "output", true);
    check_array_free(&output);
    check_array_free(&heads);
    check_array_free(&maps);
}

const check_family check_own_operator = {"operator", OWN_VARIANTS, describe_own, run_own, 2};

/* Reduce: type and op. */

static void describe_reduce(size_t variant, char *name) {
    snprintf(name, CHECK_NAME_LENGTH, "%s-%s", anycl_type_name(types[variant % ALL_TYPES]),
             op_names[variant / ALL_TYPES]);
}

static void run_reduce(check_run *run) {
    anycl_reduce_options options = ANYCL_REDUCE_OPTIONS_INIT;
    options.op = (anycl_op)(run->variant / ALL_TYPES);
    check_array input = new_operands(run, types[run->variant % ALL_TYPES], options.op);
    check_array result = new_result(run, anycl_reduce_type(input.type, options.op), 0, 1);
    if (!anycl_reduce(input.view, result.view, &options, run->err))
        anycl_reference_reduce(input.type, options.op, input.host, input.count, result.host);
    check_compare(run, &result, "result", false);
    check_array_free(&result);
    check_array_free(&input);
}

const check_family check_reduce = {"reduce", ALL_TYPES *ANYCL_COUNT_OF(op_names), describe_reduce, run_reduce, 1};

/* Select: a rule on a type, and whether it is a partition. */

enum rule { BY_FLAGS, UNIQUE, BY_PREDICATE };
static const struct selection {
    enum rule rule;
    anycl_type type;
    size_t record_size;
} selections[] = {{BY_FLAGS, ANYCL_U32, 0},     {BY_FLAGS, ANYCL_F64, 0},    {BY_FLAGS, ANYCL_U8, 0},
                  {BY_FLAGS, ANYCL_RECORD, 12}, {BY_FLAGS, ANYCL_RECORD, 2}, {BY_FLAGS, ANYCL_RECORD, 70},
                  {UNIQUE, ANYCL_F32, 0},       {UNIQUE, ANYCL_I64, 0},      {UNIQUE, ANYCL_I16, 0},
                  {BY_PREDICATE, ANYCL_U32, 0}};
enum { SELECTIONS = ANYCL_COUNT_OF(selections) };

static void describe_select(size_t variant, char *name) {
    static const char *const rules[] = {"flags", "unique", "predicate"};
    const struct selection *which = &selections[variant % SELECTIONS];
    snprintf(name, CHECK_NAME_LENGTH, "%s%.0zu-%s%s", anycl_type_name(which->type), which->record_size,
             rules[which->rule], variant >= SELECTIONS ? "-partition" : "");
}

static void expect_selection(check_run *run, enum rule rule, bool partition, const check_array *input, uint8_t *flags,
                             check_array *output, check_array *kept) {
    char *original = anycl_allocate(input->count, input->size, run->err);
    if (!original) return;
    memcpy(original, input->host, input->count * input->size);
    if (rule == UNIQUE) anycl_reference_run_starts(input->type, original, flags, input->count);
    for (uint64_t i = 0; rule == BY_PREDICATE && i < input->count; i++)
        flags[i] = (((uint32_t *)original)[i] ^ i) % 3 == 0;
    *(uint64_t *)kept->host =
        anycl_reference_select(input->size, original, flags, partition, output->host, input->count);
    free(original);
}

static void run_select(check_run *run) {
    const struct selection *which = &selections[run->variant % SELECTIONS];
    check_array input = check_array_new(run, which->type, which->record_size, run->count), spare;
    if (which->type != ANYCL_RECORD) check_fill_values(run, &input);
    check_upload(run, &input);
    check_array *output = check_output_for(run, &input, &spare), flags = new_flags(run),
                kept = new_result(run, ANYCL_U64, 0, 1);
    anycl_select_options options = ANYCL_SELECT_OPTIONS_INIT;
    options.flags = which->rule == BY_FLAGS ? flags.view : NULL;
    options.predicate = which->rule == BY_PREDICATE ? "(x ^ index) % 3 == 0" : NULL;
    options.unique = which->rule == UNIQUE;
    options.partition = run->variant >= SELECTIONS;
    anycl_select(input.view, output->view, kept.view, &options, run->err);
    expect_selection(run, which->rule, options.partition, &input, (uint8_t *)flags.host, output, &kept);
    check_compare(run, &kept, "count", true);
    check_compare(run, output, "output", true);
    check_array_free(&kept);
    check_array_free(&flags);
    check_array_free(&spare);
    check_array_free(&input);
}

const check_family check_select = {"select", 2 * SELECTIONS, describe_select, run_select, 1};

/* Histogram: type and bins. */

static const struct binning {
    const char *name;
    uint64_t bins;
    double low, high;
} binnings[] = {{"256", 256, 0, 256},
                {"uneven", 37, -3.3, 101.7},
                {"many", 140001, -500.25, 70000},
                {"wide", 1024, 0, 0x1p32},
                {"huge", 3, -1e19, 1.2e19}};

static void describe_histogram(size_t variant, char *name) {
    snprintf(name, CHECK_NAME_LENGTH, "%s-%s", anycl_type_name(types[variant % ALL_TYPES]),
             binnings[variant / ALL_TYPES].name);
}

static void run_histogram(check_run *run) {
    struct binning range = binnings[run->variant / ALL_TYPES];
    /* Clearing and comparing that many bins at every size would take a simulator minutes. */
    range.bins = anycl_min(range.bins, check_default_size(run->ctx));
    check_array input = check_array_new(run, types[run->variant % ALL_TYPES], 0, run->count);
    check_fill_values(run, &input);
    /* Most mistakes are at an edge or beside one. */
    uint64_t rarity = 1 + check_below(run, 3);
    for (uint64_t i = 0; i < input.count; i++) {
        double edge =
            anycl_histogram_edge(input.type, range.low, range.high, range.bins, check_below(run, range.bins + 1));
        if (!check_below(run, rarity) && edge > -0x1p62 && edge < 0x1p62)
            check_set(&input, i, edge + (double)check_below(run, 3) - 1);
    }
    check_upload(run, &input);
    check_array counts = new_result(run, ANYCL_U64, 0, range.bins);
    if (!anycl_histogram(input.view, counts.view, range.low, range.high, run->err))
        anycl_reference_histogram(input.type, input.host, input.count, range.low, range.high, (uint64_t *)counts.host,
                                  range.bins);
    check_compare(run, &counts, "counts", true);
    check_array_free(&counts);
    check_array_free(&input);
}

const check_family check_histogram = {"histogram", ALL_TYPES *ANYCL_COUNT_OF(binnings), describe_histogram,
                                      run_histogram, 2};
