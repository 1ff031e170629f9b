/* A chain of blocks, each handed out from front to back. */
#include "base/arena.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_UNITS = 512 };

struct anycl_arena_block {
    struct anycl_arena_block *older;
    size_t used, capacity; /* in units */
    max_align_t units[];
};

void *anycl_arena_take(anycl_arena *arena, size_t count, size_t size, anycl_error *err) {
    if (err->code) return NULL;
    if (size && count > SIZE_MAX / 2 / size) {
        anycl_fail(err, ANYCL_ERROR_MEMORY, "the host has no memory for %zu items of %zu bytes", count, size);
        return NULL;
    }
    size_t units = anycl_divide_up(count * size, sizeof(max_align_t));
    struct anycl_arena_block *block = arena->newest;
    if (!block || block->capacity - block->used < units) {
        size_t capacity = anycl_max(units, BLOCK_UNITS);
        block = anycl_allocate(1, sizeof *block + capacity * sizeof(max_align_t), err);
        if (!block) return NULL;
        block->older = arena->newest;
        block->capacity = capacity;
        arena->newest = block;
    }
    block->used += units;
    return block->units + block->used - units;
}

char *anycl_arena_copy(anycl_arena *arena, const char *bytes, size_t length, anycl_error *err) {
    char *copy = anycl_arena_take(arena, length + 1, 1, err);
    if (copy && length) memcpy(copy, bytes, length);
    return copy;
}

char *anycl_arena_format(anycl_arena *arena, anycl_error *err, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    char usual[256]; /* the C library measures a text far more slowly than it writes one */
    size_t size = (size_t)vsnprintf(usual, sizeof usual, format, again) + 1;
    va_end(again);
    char *text = anycl_arena_take(arena, size, 1, err);
    if (text && size <= sizeof usual) return memcpy(text, usual, size);
    if (text) (void)vsnprintf(text, size, format, arguments);
    return text;
}

void *anycl_arena_grow(anycl_arena *arena, void *items, size_t count, size_t size, anycl_error *err) {
    if (err->code) return NULL;
    bool full = (count & (count - 1)) == 0; /* capacities are powers of two */
    if (!full) return items;
    void *longer = anycl_arena_take(arena, count ? 2 * count : 1, size, err);
    if (longer && count) memcpy(longer, items, count * size);
    return longer;
}

void anycl_arena_free(anycl_arena *arena) {
    while (arena->newest) {
        struct anycl_arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
}
