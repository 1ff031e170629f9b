/* The primitives, one element at a time. Each is written once as a macro over the element type, so that the loops that
 * benchmarks time are the ones a C programmer would write. */
#include "primitives/reference.h"
#include "base/error.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each type's code and C type, what its sums are carried in, its least value and its greatest. */
#define EACH_TYPE(apply)                                                                                               \
    apply(ANYCL_I8, int8_t, uint64_t, INT8_MIN, INT8_MAX) apply(ANYCL_I16, int16_t, uint64_t, INT16_MIN, INT16_MAX)    \
        apply(ANYCL_I32, int32_t, uint64_t, INT32_MIN, INT32_MAX)                                                      \
            apply(ANYCL_I64, int64_t, uint64_t, INT64_MIN, INT64_MAX) apply(ANYCL_U8, uint8_t, uint64_t, 0, UINT8_MAX) \
                apply(ANYCL_U16, uint16_t, uint64_t, 0, UINT16_MAX)                                                    \
                    apply(ANYCL_U32, uint32_t, uint64_t, 0, UINT32_MAX)                                                \
                        apply(ANYCL_U64, uint64_t, uint64_t, 0, UINT64_MAX)                                            \
                            apply(ANYCL_F32, float, double, -INFINITY, NAN)                                            \
                                apply(ANYCL_F64, double, long double, -INFINITY, NAN)

#define DEFINE_ORDER(code, type, sum_type, least, greatest)                                                            \
    static inline bool is_less_##type(type a, type b) {                                                                \
        return a < b || (code >= ANYCL_F32 && isnan((double)b) && !isnan((double)a));                                  \
    }                                                                                                                  \
    static inline bool beats_##type(bool wants_least, type a, type b) {                                                \
        return wants_least ? is_less_##type(a, b) : is_less_##type(b, a);                                              \
    }
EACH_TYPE(DEFINE_ORDER)

#define DEFINE_SCAN(code, type, sum_type, least, greatest)                                                             \
    static void scan_##type(anycl_op op, bool exclusive, const type *input, const uint8_t *heads, const type *initial, \
                            type *output, uint64_t count) {                                                            \
        sum_type sum = initial ? (sum_type)*initial : 0;                                                               \
        for (uint64_t i = 0; op == ANYCL_SUM && i < count; i++) {                                                      \
            sum_type before = heads && heads[i] ? 0 : sum;                                                             \
            sum = before + (sum_type)input[i];                                                                         \
            output[i] = (type)(exclusive ? before : sum);                                                              \
        }                                                                                                              \
        type identity = op == ANYCL_MIN ? greatest : least, best = initial ? *initial : identity;                      \
        for (uint64_t i = 0; op != ANYCL_SUM && i < count; i++) {                                                      \
            type before = heads && heads[i] ? identity : best;                                                         \
            best = beats_##type(op == ANYCL_MIN, input[i], before) ? input[i] : before;                                \
            output[i] = exclusive ? before : best;                                                                     \
        }                                                                                                              \
    }
EACH_TYPE(DEFINE_SCAN)

#define DEFINE_REDUCE(code, type, sum_type, least, greatest)                                                           \
    static void reduce_##type(anycl_op op, const type *input, uint64_t count, void *result) {                          \
        if (op == ANYCL_SUM) {                                                                                         \
            sum_type sum = 0;                                                                                          \
            for (uint64_t i = 0; i < count; i++) sum += (sum_type)input[i];                                            \
            if (code >= ANYCL_F32)                                                                                     \
                *(type *)result = (type)sum;                                                                           \
            else                                                                                                       \
                *(uint64_t *)result = (uint64_t)sum;                                                                   \
            return;                                                                                                    \
        }                                                                                                              \
        bool wants_least = op == ANYCL_MIN || op == ANYCL_ARGMIN;                                                      \
        type best = wants_least ? greatest : least;                                                                    \
        uint64_t place = count ? 0 : UINT64_MAX;                                                                       \
        for (uint64_t i = 0; i < count; i++) {                                                                         \
            if (!beats_##type(wants_least, input[i], best)) continue;                                                  \
            best = input[i];                                                                                           \
            place = i;                                                                                                 \
        }                                                                                                              \
        if (op == ANYCL_MIN || op == ANYCL_MAX)                                                                        \
            *(type *)result = best;                                                                                    \
        else                                                                                                           \
            *(uint64_t *)result = place;                                                                               \
    }
EACH_TYPE(DEFINE_REDUCE) /* NOLINT(bugprone-branch-clone): for u64 alone, a sum is of the elements' own type */

#define DEFINE_RUN_STARTS(code, type, sum_type, least, greatest)                                                       \
    static void run_starts_##type(const type *input, uint8_t *flags, uint64_t count) {                                 \
        for (uint64_t i = 0; i < count; i++)                                                                           \
            flags[i] = !i || is_less_##type(input[i - 1], input[i]) || is_less_##type(input[i], input[i - 1]);         \
    }
EACH_TYPE(DEFINE_RUN_STARTS)

/* An estimate, moved until the edges agree with it. */
#define DEFINE_HISTOGRAM(code, type, sum_type, least, greatest)                                                        \
    static void histogram_##type(const type *input, uint64_t count, double low, double high, uint64_t *counts,         \
                                 uint64_t bins) {                                                                      \
        double first = anycl_histogram_edge(code, low, high, bins, 0),                                                 \
               last = anycl_histogram_edge(code, low, high, bins, bins);                                               \
        double scale = (double)bins / (high - low);                                                                    \
        for (uint64_t i = 0; i < count; i++) {                                                                         \
            double value = (double)input[i], estimate = (value - first) * scale;                                       \
            if (!(value >= first && value <= last)) continue;                                                          \
            uint64_t bin = estimate < (double)bins ? (uint64_t)(int64_t)estimate : bins - 1;                           \
            while (value < anycl_histogram_edge(code, low, high, bins, bin)) bin--;                                    \
            while (bin + 1 < bins && value >= anycl_histogram_edge(code, low, high, bins, bin + 1)) bin++;             \
            counts[bin]++;                                                                                             \
        }                                                                                                              \
    }
EACH_TYPE(DEFINE_HISTOGRAM)

typedef struct sort_side {
    void *keys;
    char *values;
} sort_side;

/* Merges each two neighbouring runs of `run` keys. */
#define DEFINE_MERGE(code, type, sum_type, least, greatest)                                                            \
    static void merge_##type(sort_side from, sort_side to, size_t value_size, uint64_t count, uint64_t run,            \
                             bool descending) {                                                                        \
        const type *keys = from.keys;                                                                                  \
        for (uint64_t place = 0; place < count;) {                                                                     \
            uint64_t left = place, middle = anycl_min(left + run, count), right = middle,                              \
                     end = anycl_min(middle + run, count);                                                             \
            for (; place < end; place++) {                                                                             \
                bool right_first =                                                                                     \
                    left == middle || (right < end && beats_##type(!descending, keys[right], keys[left]));             \
                uint64_t taken = right_first ? right : left;                                                           \
                right += right_first;                                                                                  \
                left += !right_first;                                                                                  \
                ((type *)to.keys)[place] = keys[taken];                                                                \
                if (value_size) memcpy(to.values + place * value_size, from.values + taken * value_size, value_size);  \
            }                                                                                                          \
        }                                                                                                              \
    }
EACH_TYPE(DEFINE_MERGE)

void anycl_reference_scan(anycl_type type, anycl_op op, bool exclusive, const void *input, const uint8_t *heads,
                          const void *initial, void *output, uint64_t count) {
#define CALL(code, c_type, ...)                                                                                        \
    if (type == code) scan_##c_type(op, exclusive, input, heads, initial, output, count);
    EACH_TYPE(CALL)
#undef CALL
}

void anycl_reference_reduce(anycl_type type, anycl_op op, const void *input, uint64_t count, void *result) {
#define CALL(code, c_type, ...)                                                                                        \
    if (type == code) reduce_##c_type(op, input, count, result);
    EACH_TYPE(CALL)
#undef CALL
}

void anycl_reference_run_starts(anycl_type type, const void *input, uint8_t *flags, uint64_t count) {
#define CALL(code, c_type, ...)                                                                                        \
    if (type == code) run_starts_##c_type(input, flags, count);
    EACH_TYPE(CALL)
#undef CALL
}

void anycl_reference_histogram(anycl_type type, const void *input, uint64_t count, double low, double high,
                               uint64_t *counts, uint64_t bins) {
    memset(counts, 0, bins * sizeof *counts);
#define CALL(code, c_type, ...)                                                                                        \
    if (type == code) histogram_##c_type(input, count, low, high, counts, bins);
    EACH_TYPE(CALL)
#undef CALL
}

static inline uint64_t gather(size_t size, const char *input, const uint8_t *flags, bool wanted, char *output,
                              uint64_t count) {
    uint64_t kept = 0;
    for (uint64_t i = 0; i < count; i++)
        if ((flags[i] != 0) == wanted) memcpy(output + kept++ * size, input + i * size, size);
    return kept;
}

uint64_t anycl_reference_select(size_t element_size, const void *input, const uint8_t *flags, bool partition,
                                void *output, uint64_t count) {
    /* With a constant size, the copy compiles to a move. */
    uint64_t kept = element_size == 4 ? gather(4, input, flags, true, output, count)
                                      : gather(element_size, input, flags, true, output, count);
    if (partition) gather(element_size, input, flags, false, (char *)output + kept * element_size, count);
    return kept;
}

bool anycl_reference_sort(anycl_type type, void *keys, void *values, size_t value_size, uint64_t count, bool descending,
                          anycl_error *err) {
    if (!values) value_size = 0;
    sort_side spare = {anycl_allocate(count, anycl_type_size(type), err), anycl_allocate(count, value_size, err)};
    sort_side from = {keys, values}, to = spare;
    for (uint64_t run = 1; !err->code && (run < count || from.keys != keys); run *= 2) {
#define CALL(code, c_type, ...)                                                                                        \
    if (type == code) merge_##c_type(from, to, value_size, count, run, descending);
        EACH_TYPE(CALL)
#undef CALL
        sort_side merged = to;
        to = from;
        from = merged;
    }
    free(spare.keys);
    free(spare.values);
    return !err->code;
}

bool anycl_reference_argsort(anycl_type type, void *keys, void *indices, size_t index_size, uint64_t count,
                             bool descending, anycl_error *err) {
    for (uint64_t i = 0; i < count; i++) {
        if (index_size == sizeof(uint32_t))
            ((uint32_t *)indices)[i] = (uint32_t)i;
        else
            ((uint64_t *)indices)[i] = i;
    }
    return anycl_reference_sort(type, keys, indices, index_size, count, descending, err);
}
