/* What the checks in sort.c hand to the host code of the sort's two shapes. */
#ifndef ANYCL_PRIMITIVES_SORT_H
#define ANYCL_PRIMITIVES_SORT_H

#include "primitives/elements.h"

/* Keys, and the values that go with them or NULL. */
typedef struct anycl_pairs {
    anycl_buffer *keys, *values;
} anycl_pairs;

/* A sort of at least one key, whose arguments have been checked. Each output is its input or lies apart from it.
 *
 * In an argsort, `output.values` is given but `input.values` is NULL: each key's value is then its position in the
 * input, in 4 or 8 bytes. Only there may `output.keys` be NULL, if the sorted keys are not wanted. */
typedef struct anycl_sort_job {
    anycl_context *ctx;
    anycl_pairs input, output;
    bool descending;
} anycl_sort_job;

/* Appends the defines that cl/sort/common.cl lists. */
static inline void anycl_define_sort(anycl_text *preamble, const anycl_sort_job *job) {
    static const char *const value_types[] = {"uchar", "uchar", "ushort", [4] = "uint", [8] = "ulong", [16] = "uint4"};
    const anycl_buffer *keys = job->input.keys;
    size_t value_size = anycl_buffer_element_size(job->output.values);
    const char *kind = anycl_type_is_signed(keys->type) ? "SIGNED" : "UNSIGNED";
    anycl_text_print(preamble,
                     "#define KEY %s\n#define KIND %s_KEYS\n#define DESCENDING %d\n#define VALUE %s\n"
                     "#define HAS_VALUES %d\n#define POSITION %s\n",
                     keys->element_size == 8 ? "ulong" : "uint", anycl_type_is_float(keys->type) ? "FLOAT" : kind,
                     job->descending, value_types[value_size], value_size != 0,
                     keys->count > UINT32_MAX ? "ulong" : "uint");
}

/* Each queues the whole sort on the entered context, and does not wait. */
void anycl_sort_on_cpu(const anycl_sort_job *job, anycl_error *err);
void anycl_sort_on_gpu(const anycl_sort_job *job, anycl_error *err);

#endif
