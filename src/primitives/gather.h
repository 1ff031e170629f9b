/* A gather for other parts of the library, whose indices cannot be out of range. */
#ifndef ANYCL_PRIMITIVES_GATHER_H
#define ANYCL_PRIMITIVES_GATHER_H

#include <anycl/gather.h>

/* As anycl_gather, but it checks no argument and does not wait. The context must be entered. An index out of range
 * leaves its element of the output as it was. */
void anycl_queue_gather(const anycl_buffer *input, const anycl_buffer *indices, const anycl_buffer *output,
                        anycl_error *err);

#endif
