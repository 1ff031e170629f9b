/* Memory that is freed all at once, for many small objects with one lifetime, such as the nodes of a tree. */
#ifndef ANYCL_BASE_ARENA_H
#define ANYCL_BASE_ARENA_H

#include "base/error.h"
#include <stdarg.h>

/* Start as {0}. */
typedef struct anycl_arena {
    struct anycl_arena_block *newest;
} anycl_arena;

/* Zeroed memory. Each of these returns NULL if `err` holds an error or memory runs out. */
void *anycl_arena_take(anycl_arena *arena, size_t count, size_t size, anycl_error *err);

/* A copy with a NUL after it. */
char *anycl_arena_copy(anycl_arena *arena, const char *bytes, size_t length, anycl_error *err);

char *anycl_arena_format(anycl_arena *arena, anycl_error *err, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

/* `items`, or a longer copy of it, with room for one more after the first `count`. It must be NULL or have been grown
 * by this function alone. */
void *anycl_arena_grow(anycl_arena *arena, void *items, size_t count, size_t size, anycl_error *err);

void anycl_arena_free(anycl_arena *arena);

#endif
