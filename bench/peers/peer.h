/* What bench/primitives.c asks of a library that it compares anycl with. */
#ifndef ANYCL_BENCH_PEER_H
#define ANYCL_BENCH_PEER_H

#include "harness/harness.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum bench_kind {
    BENCH_SCAN,
    BENCH_REDUCE,
    BENCH_SELECT,
    BENCH_HISTOGRAM,
    BENCH_SORT_KEYS,
    BENCH_SORT_PAIRS
} bench_kind;

enum { BENCH_BINS = 256 };

typedef struct bench_job {
    bench_kind kind;
    bool by_predicate; /* a selection tests each element, and does not read `flags` */
    size_t width;      /* of the unsigned elements: 4 or 8 */
    size_t count;
    const void *input;      /* for a histogram, below BENCH_BINS */
    const uint8_t *flags;   /* the odd elements */
    const uint32_t *values; /* 0, 1, 2 and so on */
    const anycl_device_info *device;
    void *queue; /* anycl's cl_command_queue */
} bench_job;

typedef struct bench_peer {
    const char *name;
    /* Puts the input where the peer works, and allocates all that it can beforehand. NULL if it cannot do the job. */
    void *(*prepare)(const bench_job *job);
    void (*run)(void *state);
    /* Copies out the result, and frees the state. The result is the scan, a u64 sum, the kept elements, u64 counts, the
     * sorted keys or the sorted values. Returns how many of its bytes count. */
    size_t (*finish)(void *state, void *result);
} bench_peer;

extern const bench_peer bench_cub, bench_boost, bench_standard_library;

#ifdef __cplusplus
}

/* The functions of a bench_peer, for a class template over the element type. */
struct bench_runner {
    virtual void run() = 0;
    virtual size_t fetch(void *result) = 0;
    virtual ~bench_runner() = default;

    template <template <class> class Runner> static void *make(const bench_job *job) {
        if (job->width == 4) return static_cast<bench_runner *>(new Runner<uint32_t>(*job));
        return static_cast<bench_runner *>(new Runner<uint64_t>(*job));
    }
    static void run_state(void *state) { static_cast<bench_runner *>(state)->run(); }
    static size_t finish_state(void *state, void *result) {
        size_t bytes = static_cast<bench_runner *>(state)->fetch(result);
        delete static_cast<bench_runner *>(state);
        return bytes;
    }
};
#endif
#endif
