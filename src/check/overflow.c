/* Checking a scan for overflow on the host, in one pass over its sums on every core. */
#include "check/overflow.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/types.h"
#include <string.h>

enum { LEAST_PER_PART = 1 << 18, BLOCK = 1024 };

/* An integer's bits at the top of 64, so that it has the same sign and overflows at the same point in any width. */
static inline uint64_t top_aligned(const void *data, size_t size, uint64_t index) {
    uint64_t bits = 0;
    memcpy(&bits, (const char *)data + index * size, size);
    return bits << (64 - 8 * size);
}

/* The top bit of their width says whether adding an element to `before` wrapped to give `after`. Their difference is
 * that element. */
static inline uint64_t wrap_bit(uint64_t before, uint64_t after, bool is_signed) {
    uint64_t element = after - before;
    return is_signed ? (before ^ after) & (element ^ after) : (before & element) | ((before | element) & ~after);
}

typedef struct wrap_search {
    anycl_type type;
    const void *sums;
    const uint8_t *heads;
    uint64_t found[ANYCL_MAX_PARTS]; /* the index in each part, or 0 */
} wrap_search;

/* The loops have no early exit, and work in the sums' own width, so that the compiler can use vectors. */
static bool any_step_wraps(const void *sums, size_t size, bool is_signed, uint64_t first, uint64_t end) {
    if (size == sizeof(uint32_t)) {
        const uint32_t *narrow = sums;
        uint32_t bits = 0;
        for (uint64_t i = first; i < end; i++) bits |= (uint32_t)wrap_bit(narrow[i], narrow[i + 1], is_signed);
        return bits >> 31;
    }
    const uint64_t *wide = sums;
    uint64_t bits = 0;
    for (uint64_t i = first; i < end; i++) bits |= wrap_bit(wide[i], wide[i + 1], is_signed);
    return bits >> 63;
}

/* Step i goes from sum i to sum i + 1. */
static void search_part(void *state, size_t part, uint64_t first, uint64_t end) {
    wrap_search *search = state;
    size_t size = anycl_type_size(search->type);
    bool is_signed = anycl_type_is_signed(search->type);
    for (uint64_t block = first; block < end; block += BLOCK) {
        uint64_t block_end = anycl_min(block + BLOCK, end);
        bool suspect = any_step_wraps(search->sums, size, is_signed, block, block_end);
        for (uint64_t i = block; suspect && i < block_end; i++) {
            if ((search->heads && search->heads[i + 1]) || !any_step_wraps(search->sums, size, is_signed, i, i + 1))
                continue;
            search->found[part] = i + 1;
            return;
        }
    }
}

void check_running_sums_add(check_running_sums *state, const void *sums, const uint8_t *heads, uint64_t count) {
    if (state->wrapped || !count || state->type > ANYCL_U64) return;
    size_t size = anycl_type_size(state->type);
    bool continues = state->count && !(heads && heads[0]);
    state->wrapped =
        continues && wrap_bit(state->last, top_aligned(sums, size, 0), anycl_type_is_signed(state->type)) >> 63;
    state->first_wrapped = state->count;
    wrap_search search = {state->type, sums, heads, {0}};
    size_t parts = anycl_parallel_for(count - 1, LEAST_PER_PART, search_part, &search);
    for (size_t part = 0; part < parts && !state->wrapped; part++) {
        state->wrapped = search.found[part] != 0;
        state->first_wrapped = state->count + search.found[part];
    }
    state->last = top_aligned(sums, size, count - 1);
    state->count += count;
}
