/* Checking a range against a kernel's limits, and choosing the size of its groups. */
#include "runtime/kernels/kernel.h"
#include <inttypes.h>

enum {
    USUAL_GROUP = 256,
    CPU_INDEPENDENT_GROUP = 1024, /* a CPU pays for each group about what it pays for 256 light work-items */
    GROUPS_PER_CPU_CORE = 4,
    MAX_GROUPS = INT32_MAX /* drivers count groups in 32 bits */
};

static const char *name_of(const anycl_kernel *kernel) { return kernel->entry->signature.name; }

static bool take_extent(anycl_plan *plan, const anycl_kernel *kernel, const anycl_range *range, anycl_error *err) {
    if (range->dimensions < 1 || range->dimensions > 3)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s: a range has 1 to 3 dimensions, not %" PRIu32, name_of(kernel),
                          range->dimensions);
    plan->dimensions = range->dimensions;
    for (cl_uint axis = 0; axis < plan->dimensions; axis++) {
        uint64_t size = range->global[axis], offset = range->offset[axis];
        if (size > SIZE_MAX || offset > SIZE_MAX - size || (size && plan->items > INT64_MAX / size))
            return anycl_fail(err, ANYCL_ERROR_LIMIT, "%s: the range has more work-items than can be numbered",
                              name_of(kernel));
        if (size > kernel->ctx->device->max_global_size && !kernel->independent)
            return anycl_fail(err, ANYCL_ERROR_LIMIT,
                              "%s: a global size of %" PRIu64
                              " is over this driver's limit of %zu; only an independent "
                              "kernel can be launched in parts",
                              name_of(kernel), size, kernel->ctx->device->max_global_size);
        plan->global[axis] = (size_t)size;
        plan->offset[axis] = (size_t)offset;
        plan->items *= size;
    }
    return true;
}

static uint64_t power_of_two_at_most(uint64_t limit) {
    uint64_t power = 1;
    while (power <= limit / 2) power *= 2;
    return power;
}

/* As large as pays, but small enough to give every compute unit work. A power of two, because pocl compiles a kernel
 * again for each size. */
static uint64_t target_group(const anycl_kernel *kernel, uint64_t items) {
    const anycl_context *ctx = kernel->ctx;
    uint64_t units = ctx->device->units;
    bool cpu = ctx->traits->shape == ANYCL_SHAPE_CPU;
    uint64_t spread = cpu ? items / (units * GROUPS_PER_CPU_CORE) : anycl_max(items / units, kernel->group_multiple);
    uint64_t usual = cpu && kernel->independent ? CPU_INDEPENDENT_GROUP : USUAL_GROUP;
    return anycl_min(power_of_two_at_most(anycl_min(spread, usual)), kernel->group_limit);
}

/* The largest divisor up to `limit`, though one that fills whole hardware units is worth twice its size. */
static uint64_t best_divisor(uint64_t size, uint64_t limit, uint64_t multiple) {
    uint64_t best = 1, best_worth = 0;
    for (uint64_t divisor = 1; divisor <= limit; divisor++) {
        uint64_t worth = divisor % multiple ? divisor : 2 * divisor;
        if (size % divisor || worth <= best_worth) continue;
        best = divisor;
        best_worth = worth;
    }
    return best;
}

static void choose_local(anycl_plan *plan, const anycl_kernel *kernel) {
    uint64_t room = target_group(kernel, plan->items);
    for (cl_uint axis = 0; axis < plan->dimensions; axis++) {
        uint64_t size = plan->global[axis];
        uint64_t limit = anycl_min(anycl_min(room, size), kernel->ctx->device->max_items[axis]);
        uint64_t local = best_divisor(size, limit, axis == 0 ? kernel->group_multiple : 1);
        if (kernel->independent && 4 * local <= limit) local = power_of_two_at_most(limit);
        plan->local[axis] = (size_t)local;
        room /= local;
    }
}

static bool check_local(const anycl_plan *plan, const anycl_kernel *kernel, bool must_divide, anycl_error *err) {
    const anycl_device *device = kernel->ctx->device;
    uint64_t group = 1;
    for (cl_uint axis = 0; axis < 3; axis++) {
        if (plan->local[axis] > device->max_items[axis])
            return anycl_fail(err, ANYCL_ERROR_LIMIT,
                              "%s: a local size of %zu in dimension %u is over this device's limit of %zu",
                              name_of(kernel), plan->local[axis], axis, device->max_items[axis]);
        group *= plan->local[axis];
    }
    bool by_kernel = !device->understates_group && kernel->group_limit < device->traits.max_group;
    uint64_t limit = by_kernel ? kernel->group_limit : device->traits.max_group;
    if (group > limit)
        return anycl_fail(err, ANYCL_ERROR_LIMIT, "%s: a group of %" PRIu64 " work-items is over %s limit of %" PRIu64,
                          name_of(kernel), group, by_kernel ? "this kernel's" : "this device's", limit);
    for (cl_uint axis = 0; must_divide && axis < 3; axis++)
        if (plan->global[axis] % plan->local[axis])
            return anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                              "%s: the local size %zu does not divide the global size %zu in dimension %u; round the "
                              "range up to %zu and check bounds in the kernel",
                              name_of(kernel), plan->local[axis], plan->global[axis], axis,
                              (size_t)anycl_divide_up(plan->global[axis], plan->local[axis]) * plan->local[axis]);
    return true;
}

static bool take_local(anycl_plan *plan, const anycl_kernel *kernel, const anycl_range *range, anycl_error *err) {
    const uint64_t *required = kernel->entry->signature.required_local;
    cl_uint given = 0;
    for (cl_uint axis = 0; axis < plan->dimensions; axis++) given += range->local[axis] != 0;
    if (given && given < plan->dimensions)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s: give a local size for all %u dimensions, or for none",
                          name_of(kernel), plan->dimensions);
    if (!given && !required[0]) {
        if (plan->items) choose_local(plan, kernel);
        return true;
    }
    for (cl_uint axis = 0; axis < 3; axis++) {
        if (axis < plan->dimensions)
            plan->local[axis] = (size_t)anycl_min(given ? range->local[axis] : required[axis], SIZE_MAX);
        if (required[0] && plan->local[axis] != required[axis])
            return anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                              "%s requires a local size of %" PRIu64 "x%" PRIu64 "x%" PRIu64
                              ", but the range has %zu in dimension %u",
                              name_of(kernel), required[0], required[1], required[2], plan->local[axis], axis);
    }
    return check_local(plan, kernel, required[0] || !kernel->independent, err);
}

static bool check_group_count(const anycl_plan *plan, const anycl_kernel *kernel, anycl_error *err) {
    uint64_t group = (uint64_t)plan->local[0] * plan->local[1] * plan->local[2];
    return plan->items / group <= MAX_GROUPS ||
           anycl_fail(err, ANYCL_ERROR_LIMIT,
                      "%s: %" PRIu64 " groups of %" PRIu64 " are over the limit of %d groups in one launch",
                      name_of(kernel), plan->items / group, group, MAX_GROUPS);
}

static bool same_range(const anycl_range *a, const anycl_range *b) {
    if (!a->dimensions || a->dimensions != b->dimensions) return false;
    for (uint32_t axis = 0; axis < a->dimensions; axis++)
        if (a->global[axis] != b->global[axis] || a->local[axis] != b->local[axis] ||
            a->offset[axis] != b->offset[axis])
            return false;
    return true;
}

const anycl_plan *anycl_plan_range(anycl_kernel *kernel, const anycl_range *range, anycl_error *err) {
    if (same_range(&kernel->planned, range)) return &kernel->plan;
    anycl_plan plan = {.global = {1, 1, 1}, .local = {1, 1, 1}, .items = 1};
    if (!take_extent(&plan, kernel, range, err) || !take_local(&plan, kernel, range, err) ||
        !check_group_count(&plan, kernel, err))
        return NULL;
    kernel->planned = *range;
    kernel->plan = plan;
    return &kernel->plan;
}
