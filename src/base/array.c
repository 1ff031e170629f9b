/* The project's only call to realloc. */
#include "base/array.h"
#include <stdlib.h>
#include <string.h>

enum { LEAST_BYTES = 256 };

bool anycl_array_reserve(void *items_address, size_t *capacity, size_t wanted, size_t item_size, anycl_error *err) {
    if (err->code) return false;
    if (wanted <= *capacity) return true;
    size_t larger = anycl_max(wanted, anycl_max(2 * *capacity, LEAST_BYTES / item_size));
    /* The caller's pointer may be of any type, so it is copied rather than accessed as a void pointer. */
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = larger <= PTRDIFF_MAX / item_size ? realloc(items, larger * item_size) : NULL;
    if (!items)
        return anycl_fail(err, ANYCL_ERROR_MEMORY, "the host has no memory for %zu items of %zu bytes", wanted,
                          item_size);
    memcpy(items_address, &items, sizeof items);
    *capacity = larger;
    return true;
}
