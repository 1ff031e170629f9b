/* The host's side of cl/collatz/. */
#include "workloads/collatz.h"
#include "runtime/contexts/slice.h"
#include "runtime/programs/module.h"
#include <anycl/workloads.h>
#include <stdio.h>

/* The table of known steps has an entry for every TABLE_SHARE numbers of the job, up to MAX_TABLE, which keeps it in a
 * cache. A table under MIN_TABLE would save less time than its launch takes, so there is then none. */
enum { TABLE_SHARE = 32, MIN_TABLE = 1 << 10, MAX_TABLE = 1 << 20, ITEMS_PER_UNIT = 1 << 14 };

uint64_t anycl_collatz_table_size(uint64_t count) {
    return count / TABLE_SHARE >= MIN_TABLE ? anycl_min(count / TABLE_SHARE, MAX_TABLE) : 0;
}

typedef struct collatz_work {
    anycl_module *module;
    uint64_t per_group;
    const anycl_buffer *numbers, *steps, *known;
} collatz_work;

static bool launch(void *state, uint64_t first, uint64_t count, anycl_error *err) {
    const collatz_work *work = state;
    anycl_buffer steps = anycl_buffer_range(work->steps, first, count), numbers = {0};
    if (work->numbers) numbers = anycl_buffer_range(work->numbers, first, count);
    uint32_t known_below = work->known ? (uint32_t)(2 * work->known->count) : 2;
    return ANYCL_LAUNCH(work->module, "collatz", anycl_divide_up(count, work->per_group), err,
                        ANYCL_BUFFER(work->numbers ? &numbers : NULL), ANYCL_BUFFER(&steps), ANYCL_BUFFER(work->known),
                        ANYCL_VALUE(uint32_t, known_below), ANYCL_VALUE(uint64_t, count));
}

static void run(anycl_context *ctx, const anycl_buffer *numbers, const anycl_buffer *steps, anycl_error *err) {
    bool on_cpu = ctx->traits->shape == ANYCL_SHAPE_CPU, wide = numbers->type == ANYCL_U64;
    uint32_t run_length = on_cpu ? anycl_tuned(ctx, ANYCL_TUNE_COLLATZ_ITEMS) : 1;
    char preamble[128];
    snprintf(preamble, sizeof preamble, "#define NUMBER %s\n#define SIGNED %s\n#define RUN %u\n",
             wide ? "ulong" : "uint", wide ? "long" : "int", run_length);
    anycl_module_spec spec = {"collatz", preamble, NULL, on_cpu ? 1 : anycl_tuned(ctx, ANYCL_TUNE_COLLATZ_GROUP)};
    collatz_work work = {.module = anycl_module_get(ctx, &spec, err)};
    work.per_group = (uint64_t)anycl_module_group(work.module) * run_length;

    uint64_t table_size = anycl_collatz_table_size(numbers->count);
    anycl_buffer *known = table_size ? anycl_scratch(ctx, ANYCL_U32, table_size, err) : NULL;
    work.steps = known;
    if (known) launch(&work, 0, table_size, err);
    work = (collatz_work){work.module, work.per_group, numbers, steps, known};
    anycl_run_sliced(ctx, numbers->count, (uint64_t)ctx->device->units * ITEMS_PER_UNIT, launch, &work, err);
    anycl_buffer_free(known);
}

anycl_code anycl_collatz(anycl_buffer *numbers, anycl_buffer *steps, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_context *ctx = anycl_enter_buffer(numbers, "the buffer of numbers", err);
    if (!ctx) return err->code;
    if (numbers->type != ANYCL_U32 && numbers->type != ANYCL_U64)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "collatz takes u32 or u64 numbers, not %s",
                   anycl_type_name(numbers->type));
    if (anycl_buffer_expect(ctx, steps, "the buffer of steps", ANYCL_U32, numbers->count, err) &&
        anycl_buffers_same_or_disjoint(numbers, steps, err) && numbers->count)
        run(ctx, numbers, steps, err);
    return anycl_leave(ctx, err);
}
