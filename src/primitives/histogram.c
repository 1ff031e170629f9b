/* The host's side of cl/histogram/: turning NumPy's edges, which are floats, into bounds of the elements' type. */
#include "primitives/elements.h"
#include "primitives/reference.h"
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BINS = 1 << 28, GPU_COPIES = 32, CPU_COPIES = 8, GPU_GROUPS_PER_UNIT = 4, CPU_GROUPS_PER_UNIT = 4 };
enum { GPU_COUNTERS = 257 * GPU_COPIES, CPU_COUNTERS = 1 << 17 };

/* `lowest` and `highest` hold the bits of an element. An integer is first widened to 64 bits. */
typedef struct binning {
    anycl_type type;
    double low, high;
    uint64_t bins;
    uint64_t lowest, highest;
    uint32_t last_bin, shift;
    bool is_empty, by_shift;
} binning;

bool anycl_histogram_check(anycl_type type, double low, double high, uint64_t bins, anycl_error *err) {
    if (!anycl_type_size(type)) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "a histogram counts scalars, not records");
    if (!anycl_refuse_half(type, "a histogram", err)) return false;
    if (!bins) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "a histogram needs at least one bin");
    if (bins > MAX_BINS)
        return anycl_fail(err, ANYCL_ERROR_LIMIT, "a histogram has at most %d bins, not %" PRIu64, MAX_BINS, bins);
    if (!(low < high) || !isfinite(high - low) || (type == ANYCL_F32 && fmax(-low, high) > FLT_MAX))
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "a histogram's range must be finite and rise, unlike %g to %g",
                          low, high);
    return !err->code;
}

static double edge_of(const binning *plan, uint64_t bin) {
    return anycl_histogram_edge(plan->type, plan->low, plan->high, plan->bins, bin);
}

/* An integer's rank is its distance from the least value of its type, which lets one search serve every type. */
static uint64_t last_rank(anycl_type type) { return UINT64_MAX >> (64 - 8 * anycl_type_size(type)); }
static uint64_t integer_at(anycl_type type, uint64_t rank) {
    return anycl_type_is_signed(type) ? rank - (last_rank(type) / 2 + 1) : rank;
}

static double real_at(anycl_type type, uint64_t rank) {
    uint64_t bits = integer_at(type, rank);
    return anycl_type_is_signed(type) ? (double)(int64_t)bits : (double)bits;
}

/* The rank of the first integer that is `edge` or more as a double, which is how NumPy compares. There must be one. */
static uint64_t first_rank_from(anycl_type type, double edge) {
    if (edge <= real_at(type, 0)) return 0;
    if (fabs(edge) < 0x1p53) return (uint64_t)(int64_t)ceil(edge) - integer_at(type, 0);
    uint64_t low = 0, high = last_rank(type);
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (real_at(type, middle) >= edge)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static uint64_t first_element_from(anycl_type type, double edge) {
    union {
        uint64_t bits;
        float f32;
        double f64;
    } element = {0};
    if (type == ANYCL_F32)
        element.f32 = (float)edge;
    else if (type == ANYCL_F64)
        element.f64 = edge;
    else
        element.bits = integer_at(type, first_rank_from(type, edge));
    return element.bits;
}

static void plan_integers(binning *plan) {
    anycl_type type = plan->type;
    double greatest = real_at(type, last_rank(type));
    uint64_t beyond = plan->high >= greatest ? 0 : first_rank_from(type, nextafter(plan->high, INFINITY));
    plan->is_empty = plan->low > greatest || (plan->high < greatest && beyond <= first_rank_from(type, plan->low));
    if (plan->is_empty) return;
    plan->lowest = first_element_from(type, plan->low);
    plan->highest = integer_at(type, plan->high >= greatest ? last_rank(type) : beyond - 1);
    while (edge_of(plan, plan->last_bin) > greatest) plan->last_bin--;
    /* Whole edges below 2^53, a power of two apart, are exact. */
    int exponent = 0;
    double width = (plan->high - plan->low) / (double)plan->bins;
    plan->by_shift = frexp(width, &exponent) == 0.5 && exponent >= 1 &&
                     exponent <= (anycl_type_size(type) == 8 ? 53 : 32) &&
                     width * (double)plan->bins + plan->low == plan->high && plan->low == floor(plan->low) &&
                     plan->low >= real_at(type, 0) && fmax(-plan->low, plan->high) < 0x1p52;
    plan->shift = plan->by_shift ? (uint32_t)exponent - 1 : 0;
}

static binning plan_bins(anycl_type type, double low, double high, uint64_t bins) {
    binning plan = {.type = type, .low = low, .high = high, .bins = bins, .last_bin = (uint32_t)(bins - 1)};
    if (anycl_type_is_float(type)) {
        plan.lowest = first_element_from(type, low);
        plan.highest = first_element_from(type, high);
    } else {
        plan_integers(&plan);
    }
    return plan;
}

static anycl_buffer *upload_edges(anycl_context *ctx, const binning *plan, anycl_error *err) {
    size_t size = anycl_type_size(plan->type), count = (size_t)plan->last_bin + 1;
    char *edges = anycl_allocate(count, size, err);
    for (size_t bin = 0; edges && bin < count; bin++)
        memcpy(edges + bin * size, &(uint64_t){first_element_from(plan->type, edge_of(plan, bin))}, size);
    anycl_buffer *buffer = anycl_scratch(ctx, plan->type, count, err);
    anycl_write(buffer, edges, count, err);
    free(edges);
    return buffer;
}

static anycl_tiled get_module(const anycl_input *input, const binning *plan, anycl_error *err) {
    anycl_context *ctx = input->ctx;
    enum { SPARE_LOCAL_WORDS = 16, SMALL_LOCAL_BYTES = 32 << 10 };
    bool on_cpu = ctx->traits->shape == ANYCL_SHAPE_CPU;
    /* Half of a small local memory leaves room for a second group, and for Mesa's rusticl, which counts it twice. */
    uint64_t local_bytes = ctx->traits->local_mem / (ctx->traits->local_mem <= SMALL_LOCAL_BYTES ? 2 : 1);
    uint64_t local_words = anycl_max(local_bytes / 4, 2 * SPARE_LOCAL_WORDS) - SPARE_LOCAL_WORDS;
    uint64_t counters = anycl_min(on_cpu ? CPU_COUNTERS : GPU_COUNTERS, local_words),
             copies = on_cpu ? CPU_COPIES : GPU_COPIES;
    while (copies * (plan->last_bin + 2) > counters) copies /= 2;
    const char *distance = anycl_type_size(plan->type) == 8 ? "ulong" : "uint";
    anycl_tiled_spec spec = {.file = "histogram",
                             .input = input,
                             .type = plan->type,
                             .element_size = anycl_type_size(plan->type),
                             .group = ANYCL_TUNE_HISTOGRAM_GROUP,
                             .vectors = ANYCL_TUNE_HISTOGRAM_VECTORS};
    anycl_text_print(&spec.preamble,
                     "#define BY_SHIFT %d\n#define COPIES %" PRIu64 "\n#define COUNTERS %" PRIu64
                     "\n#define DISTANCE %s\n",
                     plan->by_shift, copies, counters, anycl_type_is_float(plan->type) ? "element" : distance);
    return anycl_tiled_get(ctx, &spec, err);
}

static void run(anycl_context *ctx, const anycl_input *input, const anycl_buffer *counts, const binning *plan,
                anycl_error *err) {
    anycl_tiled tiled = get_module(input, plan, err);
    anycl_buffer *edges = plan->by_shift ? NULL : upload_edges(ctx, plan, err);
    uint64_t busy = (uint64_t)ctx->device->units *
                    (ctx->traits->shape == ANYCL_SHAPE_CPU ? CPU_GROUPS_PER_UNIT : GPU_GROUPS_PER_UNIT);
    ANYCL_LAUNCH(tiled.module, "histogram_clear",
                 ctx->traits->shape == ANYCL_SHAPE_CPU ? 1 : anycl_min(busy, anycl_divide_up(counts->count, 4096)), err,
                 ANYCL_BUFFER(counts), ANYCL_VALUE(uint64_t, counts->count));
    uint64_t search_steps = 2 + (uint64_t)log2(plan->last_bin + 1);
    busy = anycl_max(busy, anycl_fewest_groups(ctx, search_steps * input->count / anycl_module_group(tiled.module)));
    uint64_t groups = anycl_min(anycl_divide_up(input->count, tiled.tile), anycl_max(busy, input->count >> 30));
    float scale = (float)fmin((double)plan->bins / (plan->high - plan->low), FLT_MAX);
    ANYCL_LAUNCH_ON(input, tiled.module, "histogram", groups, err, ANYCL_BUFFER(counts), ANYCL_BUFFER(edges),
                    ANYCL_BYTES(&plan->lowest, input->element_size), ANYCL_BYTES(&plan->highest, input->element_size),
                    ANYCL_VALUE(uint32_t, plan->last_bin), ANYCL_VALUE(uint32_t, plan->shift),
                    ANYCL_VALUE(float, scale));
    anycl_buffer_free(edges);
}

static void check_and_run(const anycl_input *input, anycl_buffer *counts, double low, double high, anycl_error *err) {
    anycl_context *ctx = input->ctx;
    if (anycl_buffer_expect(ctx, counts, "the buffer of counts", ANYCL_U64, anycl_buffer_count(counts), err) &&
        anycl_histogram_check(input->type, low, high, counts->count, err) &&
        anycl_check_elements(input, "a histogram", err) &&
        anycl_input_check_apart(input, counts, "the input and the counts", err)) {
        binning plan = plan_bins(input->type, low, high, counts->count);
        if (plan.is_empty || !input->count)
            anycl_fill(counts, &(uint64_t){0}, err);
        else
            run(ctx, input, counts, &plan, err);
    }
}

anycl_code anycl_histogram(anycl_buffer *buffer, anycl_buffer *counts, double low, double high, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_input input;
    if (!anycl_enter_input(&input, buffer, err)) return err->code;
    check_and_run(&input, counts, low, high, err);
    return anycl_leave(input.ctx, err);
}

anycl_code anycl_transform_histogram(const anycl_expression *expression, anycl_buffer *counts, double low, double high,
                                     anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_input input;
    if (!anycl_enter_expression(&input, expression, counts, "the buffer of counts", ANYCL_GIVES_NOTHING, err))
        return err->code;
    check_and_run(&input, counts, low, high, err);
    return anycl_leave(input.ctx, err);
}
