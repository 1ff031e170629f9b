/* What was found out about one variant. */
#ifndef ANYCL_CLI_VARY_TRIAL_H
#define ANYCL_CLI_VARY_TRIAL_H

#include "base/hash.h"
#include "cli/vary/space.h"

enum { VARY_MOST_SAMPLES = 25, VARY_REASON_LENGTH = 400 };

typedef enum vary_verdict {
    VARY_RIGHT,
    VARY_WRONG,
    VARY_NOT_BUILT,
    VARY_FAILED, /* its launch was refused, it crashed, or it wrote out of bounds */
    VARY_TIMED_OUT,
    VARY_BAD_SIZE, /* an expression gave no size */
    VARY_VERDICT_COUNT
} vary_verdict;

/* It holds no pointers, so that its bytes can pass between processes and into the journal. */
typedef struct vary_trial {
    vary_variant variant;
    vary_verdict verdict;
    char reason[VARY_REASON_LENGTH]; /* unless it is right */
    double samples_ms[VARY_MOST_SAMPLES];
    size_t sample_count; /* at least 1 if it is right, and otherwise 0 */
    bool is_finalist;    /* it was among the best, and these are the results of a second, longer trial */
    double build_ms, run_ms, compare_ms; /* by the host's clock */
    anycl_hash program, inputs;          /* zero where not known */
} vary_trial;

typedef ANYCL_ARRAY(vary_trial) vary_trials;

/* The time that this fraction of a right variant's samples lie below: 0.5 gives the median. */
double vary_quantile_ms(const vary_trial *trial, double fraction);

/* Fills `best` with the fastest right variants, finalists first, and returns how many there are, up to `most`. */
size_t vary_rank(const vary_trials *trials, const vary_trial **best, size_t most);

static inline bool vary_is_known(anycl_hash hash) { return hash.low || hash.high; }

#endif
