/* Reading and writing a buffer at the places that a buffer of indices names. Elements are scalars, or records of up to
 * 256 bytes, and indices are integers of any type. The output must not overlap the other buffers.
 *
 * An index out of range is an ANYCL_ERROR_ARGUMENT that names the first such index, and no memory is touched for it.
 * To learn of one, both calls wait for the device. */
#ifndef ANYCL_GATHER_H
#define ANYCL_GATHER_H

#include <anycl/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct anycl_index_options {
    size_t struct_size;
    bool from_end; /* a negative index counts from the end, so that -1 is the last element */
    /* A promise that no two indices of a scatter name one place, which makes it faster on a GPU. If two do, what that
     * place gets is unspecified. */
    bool distinct;
} anycl_index_options;

#define ANYCL_INDEX_OPTIONS_INIT                                                                                       \
    { sizeof(anycl_index_options), false, false }

/* output[i] = input[indices[i]]. After an index out of range, the other elements may have been written. */
ANYCL_API anycl_code anycl_gather(anycl_buffer *input, anycl_buffer *indices, anycl_buffer *output,
                                  const anycl_index_options *options, anycl_error *err);

/* output[indices[i]] = input[i], and the rest of the output stays as it was. Where several indices name one place, the
 * last wins, on every device. After an index out of range, nothing has been written. */
ANYCL_API anycl_code anycl_scatter(anycl_buffer *input, anycl_buffer *indices, anycl_buffer *output,
                                   const anycl_index_options *options, anycl_error *err);

#ifdef __cplusplus
}
#endif
#endif
