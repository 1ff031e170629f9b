/* What the two sorts of the GPU shape share on the host. cl/sort/sides.cl is the kernels' side of it. */
#ifndef ANYCL_PRIMITIVES_SORT_GPU_H
#define ANYCL_PRIMITIVES_SORT_GPU_H

#include "primitives/sort.h"

enum {
    ANYCL_SORT_IN_PLACE = 1,   /* the keys or the values are their own output */
    ANYCL_SORT_NUMBERS = 2,    /* each key's value is its position in the input */
    ANYCL_SORT_DROPS_KEYS = 4, /* the sorted keys need not be written */
    ANYCL_SORT_STARTS_OVER = 8 /* this pass runs only if the short cut of cl/sort/ties.cl has failed */
};

/* The arguments for a kernel's SIDE_PARAMETERS. */
#define ANYCL_SIDE(pairs) ANYCL_BUFFER((pairs).keys), ANYCL_BUFFER((pairs).values)

/* Scratch memory for the job's keys and values. The caller frees both. */
static inline anycl_pairs anycl_sort_spare(const anycl_sort_job *job, anycl_error *err) {
    const anycl_buffer *keys = job->input.keys, *values = job->output.values;
    anycl_pairs spare = {anycl_scratch(job->ctx, keys->type, keys->count, err), NULL};
    if (values) spare.values = anycl_scratch_records(job->ctx, values->element_size, keys->count, err);
    return spare;
}

/* The keys in a tile of the radix sort, unless the driver then asks for a smaller group. */
uint64_t anycl_sort_radix_tile(const anycl_sort_job *job);

/* Queues the radix sort of cl/sort/gpu.cl. */
void anycl_sort_by_radix(const anycl_sort_job *job, uint32_t flags, anycl_error *err);

#endif
