/* Finding where a partition ends in each run, by binary search. */
#include "query/exec/partition.h"
#include "query/interpreter/interpret.h"

static uint64_t end_of(const anycl_host_slice *slice) { return slice->first + slice->count; }

/* A row of one of the runs. */
typedef struct cut {
    const anycl_host_slice *slice;
    uint64_t row;
} cut;

/* Each run offers the row that lies `step` further on, or its last. Up to the least of those, none has more to give. */
static cut choose_cut(const anycl_host_slice *slices, size_t count, sql_sort_keys keys, uint64_t step) {
    cut least = {0};
    for (const anycl_host_slice *slice = slices; slice < slices + count; slice++) {
        if (end_of(slice) == slice->table->rows) continue;
        uint64_t row = anycl_min(end_of(slice) + step, slice->table->rows) - 1;
        if (!least.slice || anycl_compare_rows(keys, slice->table, row, least.slice->table, least.row) < 0)
            least = (cut){slice, row};
    }
    return least;
}

static void lengthen(anycl_host_slice *slice, sql_sort_keys keys, cut last, bool takes_ties) {
    uint64_t low = end_of(slice), high = slice->table->rows;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (anycl_compare_rows(keys, slice->table, middle, last.slice->table, last.row) < (int)takes_ties)
            low = middle + 1;
        else
            high = middle;
    }
    slice->count = low - slice->first;
}

uint64_t anycl_next_partition(anycl_host_slice *slices, size_t count, sql_sort_keys keys, bool keeps_ties_together,
                              uint64_t rows) {
    uint64_t taken = 0;
    while (taken <= rows / 2) {
        cut last = choose_cut(slices, count, keys, anycl_max(1, (rows - taken) / count));
        if (!last.slice) break;
        taken = 0;
        for (anycl_host_slice *slice = slices; slice < slices + count; slice++) {
            if (slice == last.slice && !keeps_ties_together)
                slice->count = last.row + 1 - slice->first;
            else
                lengthen(slice, keys, last, keeps_ties_together || slice < last.slice);
            taken += slice->count;
        }
    }
    return taken;
}
