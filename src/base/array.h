/* Arrays that grow. Declare one with ANYCL_ARRAY, start it as {0}, and release it with free(array.items):
 *     ANYCL_ARRAY(int) numbers = {0};
 *     ANYCL_APPEND(&numbers, 7, err);
 * Growing may move the items. After a failure the array is as it was. */
#ifndef ANYCL_BASE_ARRAY_H
#define ANYCL_BASE_ARRAY_H

#include "base/error.h"

#define ANYCL_ARRAY(type)                                                                                              \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }

/* Makes room for `wanted` items in all. False if `err` holds an error or memory runs out. */
#define ANYCL_RESERVE(array, wanted, err)                                                                              \
    anycl_array_reserve(&(array)->items, &(array)->capacity, wanted, sizeof *(array)->items, err)

/* Adds an item at the end, and fails likewise. `array` is evaluated several times. */
#define ANYCL_APPEND(array, item, err)                                                                                 \
    (ANYCL_RESERVE(array, (array)->count + 1, err) && ((array)->items[(array)->count++] = (item), true))

/* ANYCL_RESERVE for a pointer and a capacity that are kept in some other way. `items_address` is the address of the
 * pointer. The capacity at least doubles, so appending takes constant time on average. New items are not cleared. */
bool anycl_array_reserve(void *items_address, size_t *capacity, size_t wanted, size_t item_size, anycl_error *err);

#endif
