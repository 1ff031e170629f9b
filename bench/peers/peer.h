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
    BENCH_PARTITION,
    BENCH_UNIQUE,
    BENCH_HISTOGRAM
} bench_kind;

enum { BENCH_BINS = 256 };

typedef struct bench_job {
    bench_kind kind;
    anycl_type type; /* u32, u64, f32 or f64 */
    size_t count;
    const void *input;    /* for a histogram, integers below BENCH_BINS */
    const uint8_t *flags; /* or NULL, to keep the odd integers or the positive floats by testing each element */
    const anycl_device_info *device;
    void *queue; /* anycl's cl_command_queue */
} bench_job;

typedef struct bench_peer {
    const char *name;
    /* Puts the input where the peer works, and allocates all that it can beforehand. NULL if it cannot do the job. */
    void *(*prepare)(const bench_job *job);
    void (*run)(void *state);
    /* Copies out the result, and frees the state. The result is the scan, the sum (a u64 for integers), the selected
     * elements, or u64 counts. Returns how many of its bytes count. */
    size_t (*finish)(void *state, void *result);
} bench_peer;

extern const bench_peer bench_cub, bench_cub_repeatable, bench_boost, bench_standard_library;

#ifdef __cplusplus
}

/* The functions of a bench_peer, for a class template over the element type. */
struct bench_runner {
    virtual void run() = 0;
    virtual size_t fetch(void *result) = 0;
    virtual ~bench_runner() = default;

    template <template <class> class Runner> static void *make(const bench_job *job) {
        switch (job->type) {
        case ANYCL_U32: return static_cast<bench_runner *>(new Runner<uint32_t>(*job));
        case ANYCL_U64: return static_cast<bench_runner *>(new Runner<uint64_t>(*job));
        case ANYCL_F32: return static_cast<bench_runner *>(new Runner<float>(*job));
        default: return static_cast<bench_runner *>(new Runner<double>(*job));
        }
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
