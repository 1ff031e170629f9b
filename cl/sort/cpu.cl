/* The sort in the CPU shape. One pass through memory splits the keys into buckets that fit a core's cache, and then
 * each bucket is sorted there. A group is one work-item, and owns a stretch of the input. The kernels run in the order
 * in which they stand here, and those that the plan has no use for return at once. A small array is one bucket, and
 * needs only the last kernel.
 *
 * Helpers hand larger structs back through pointers, because Oclgrind cannot run what its compiler makes of a returned
 * one.
 *
 * Defines: BUCKET_KEYS (the size that buckets aim at), MAX_BUCKETS, and the room for two structs, PLAN_BYTES and
 * WORKSPACE_BYTES. */
#include "anycl/sort/cpu_arrays.cl"
#include "anycl/sort/cpu_bucket.cl"
#include "anycl/sort/cpu_plan.cl"
#include "anycl/sort/cpu_sample.cl"
#include "anycl/sort/cpu_tally.cl"

/* Each group's tables are in global memory, because they are larger than some devices' private or local memory. */
typedef union workspace {
    struct {
        tally distinct_keys;
        uint is_sorted;
    } survey;
    POSITION places[MAX_BUCKETS];
    digit_counts counts;
    uchar room[WORKSPACE_BYTES];
} workspace;

typedef char plan_fits_its_room[sizeof(sort_plan) <= PLAN_BYTES ? 1 : -1];
typedef char workspace_fills_its_room[sizeof(workspace) == WORKSPACE_BYTES ? 1 : -1];

/* Looks for the easy cases. On ordinary keys, both checks give up after a few hundred. */
ANYCL_KERNEL void sort_survey(global const KEY *keys, ulong keys_first, ulong count, ulong stretch,
                              global workspace *workspaces, ulong workspaces_first) {
    keys += keys_first;
    global workspace *own = workspaces + workspaces_first + anycl_group_id();
    range part = own_stretch(count, stretch);
    ulong end = min(part.end + 1, count); /* the last key is compared with the next stretch's first */
    bool is_sorted = next_descent(keys, part.first, end) == end;
    own->survey.is_sorted = is_sorted;
    own->survey.distinct_keys.distinct = MAX_DISTINCT + 1;
    if (!HAS_VALUES && !is_sorted) tally_keys(&own->survey.distinct_keys, keys, part);
}

ANYCL_KERNEL void sort_choose(global const KEY *keys, ulong keys_first, ulong count, uint stretches, uint buckets,
                              ulong seed, global workspace *workspaces, ulong workspaces_first, global sort_plan *plan,
                              ulong plan_first) {
    workspaces += workspaces_first;
    plan += plan_first;
    global tally *total = &workspaces->survey.distinct_keys;
    bool is_sorted = true, has_few = !HAS_VALUES && total->distinct <= MAX_DISTINCT;
    for (uint i = 0; i < stretches; i++) {
        is_sorted &= workspaces[i].survey.is_sorted;
        if (has_few && i) has_few = tally_merge(total, &workspaces[i].survey.distinct_keys);
    }
    plan->buckets = buckets;
    if (is_sorted) {
        plan->method = ALREADY_SORTED;
    } else if (has_few && tally_list(total, plan->splitters, plan->starts)) {
        plan->method = BY_TALLY;
        plan->buckets = total->distinct;
    } else {
        choose_method(plan, keys + keys_first, count, stretches, seed);
    }
    plan->starts[plan->buckets] = (POSITION)count;
}

ANYCL_KERNEL void sort_count(global const KEY *keys, ulong keys_first, ulong count, ulong stretch,
                             global workspace *workspaces, ulong workspaces_first, global const sort_plan *plan,
                             ulong plan_first) {
    plan += plan_first;
    if (plan->method < BY_RANGE) return;
    count_buckets(plan, keys + keys_first, own_stretch(count, stretch),
                  workspaces[workspaces_first + anycl_group_id()].places);
}

/* Turns each stretch's counts into its places within the buckets, and finds where the buckets start. */
ANYCL_KERNEL void sort_place(uint stretches, global workspace *workspaces, ulong workspaces_first,
                             global sort_plan *plan, ulong plan_first) {
    workspaces += workspaces_first;
    plan += plan_first;
    if (plan->method < BY_RANGE) return;
    POSITION next = 0;
    for (uint bucket = 0; bucket < plan->buckets; bucket++) {
        plan->starts[bucket] = next;
        for (uint i = 0; i < stretches; i++) {
            POSITION keys = workspaces[i].places[bucket];
            workspaces[i].places[bucket] = next;
            next += keys;
        }
    }
}

ANYCL_KERNEL void sort_split(global KEY *keys, ulong keys_first, global VALUE *values, ulong values_first,
                             uint numbered, global KEY *spare_keys, ulong spare_keys_first, global VALUE *spare_values,
                             ulong spare_values_first, ulong count, ulong stretch, global workspace *workspaces,
                             ulong workspaces_first, global const sort_plan *plan, ulong plan_first) {
    plan += plan_first;
    if (plan->method < BY_RANGE) return;
    pairs input = {keys + keys_first, values + values_first, numbered};
    pairs spare = {spare_keys + spare_keys_first, spare_values + spare_values_first, false};
    range part = own_stretch(count, stretch);
    for (ulong first = part.first; first < part.end; first += BLOCK) {
        uint length = (uint)min((ulong)BLOCK, part.end - first);
        block buckets;
        find_buckets(plan, input.keys, first, length, &buckets);
        prefetch_block(input, first + BLOCK);
        scatter_block(input, spare, first, length, &buckets, workspaces[workspaces_first + anycl_group_id()].places,
                      true);
    }
}

/* A group sorts the buckets that start in its stretch of the output. A bucket of equal keys may be of any size, so each
 * group writes its own part of that. With `is_small`, there is one group and no plan. */
ANYCL_KERNEL void sort_finish(global KEY *keys, ulong keys_first, global VALUE *values, ulong values_first,
                              uint numbered, global KEY *spare_keys, ulong spare_keys_first, global VALUE *spare_values,
                              ulong spare_values_first, global KEY *sorted_keys, ulong sorted_keys_first,
                              global VALUE *sorted_values, ulong sorted_values_first, ulong count, ulong stretch,
                              global workspace *workspaces, ulong workspaces_first, global const sort_plan *plan,
                              ulong plan_first, uint is_small, uint wants_keys) {
    plan += plan_first;
    pairs input = {keys + keys_first, values + values_first, numbered};
    pairs spare = {spare_keys + spare_keys_first, spare_values + spare_values_first, false};
    pairs output = {sorted_keys + sorted_keys_first, sorted_values + sorted_values_first, false};
    range own = own_stretch(count, stretch);
    uint method = is_small ? BY_RANGE : plan->method, buckets = is_small ? 1 : plan->buckets;
    if (is_small || method == ALREADY_SORTED) {
        if (!wants_keys && !is_small) output.keys = input.keys;
        copy_pairs(input, is_small ? spare : output, own);
    }
    for (uint bucket = 0; method != ALREADY_SORTED && bucket < buckets; bucket++) {
        range whole = is_small ? own : (range){plan->starts[bucket], plan->starts[bucket + 1]};
        range part = {max(whole.first, own.first), min(whole.end, own.end)};
        if (!HAS_VALUES && method == BY_TALLY) {
            KEY key = plan->splitters[bucket];
            for (ulong at = part.first; at < part.end; at++) output.keys[at] = key;
        } else if (!is_small && holds_equal_keys(plan, bucket)) {
            copy_pairs(spare, output, part);
        } else if (whole.first >= own.first && whole.first < part.end) {
            sort_bucket(spare, output, whole, &workspaces[workspaces_first + anycl_group_id()].counts);
        }
    }
}
