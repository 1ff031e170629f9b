/* The experiments as data: each is two or more variants that do the same work in different ways. */
#ifndef ANYCL_BENCH_VARIANTS_H
#define ANYCL_BENCH_VARIANTS_H

#include "cli/bench/host.h"

enum { BENCH_MAX_VARIANTS = 5, BENCH_TABLE_WORDS = 65536, BENCH_SIDE_2D = 258, BENCH_SIDE_3D = 34 };

/* What a variant's kernel is given. It is the state of the variant's rule, which says what each work-item must write.
 */
typedef struct bench_variant_arguments {
    const uint32_t *data;
    uint32_t mask, rounds, choice, items;
} bench_variant_arguments;

typedef struct bench_variant {
    const char *name;   /* NULL ends the list */
    const char *phrase; /* its name in a sentence */
    const char *kernel;
    bench_rule *rule;
    uint32_t choice;
    uint32_t group; /* 0 for the usual */
} bench_variant;

typedef enum bench_apparatus {
    BENCH_ONE_LAUNCH, /* of a kernel of cl/bench/experiments.cl */
    BENCH_FEW_ITEMS,  /* the same, with too few work-items to fill a large GPU */
    BENCH_IMAGE_2D,   /* `choice` is the anycl_filter */
    BENCH_IMAGE_3D,
    BENCH_STEPS /* `rounds` launches, with a read after each if `choice` is 1 */
} bench_apparatus;

typedef struct bench_experiment {
    const char *name;
    const char *title;
    bench_apparatus apparatus;
    uint32_t gpu_rounds, cpu_rounds;
    bench_variant variants[BENCH_MAX_VARIANTS + 1]; /* each of the others is set against the first */
} bench_experiment;

/* The last has no name. */
extern const bench_experiment bench_experiments[];

/* The rules for the kernels' data, and for the floats of an image. */
uint32_t bench_variant_data(const void *unused, uint64_t index);
uint32_t bench_variant_pixel(const void *unused, uint64_t index);

#endif
