/* Setting up Oclgrind, the simulator that finds races and bad accesses in kernels, and reading its log. */
#ifndef ANYCL_CHECK_OCLGRIND_H
#define ANYCL_CHECK_OCLGRIND_H

#include "base/arena.h"
#include "base/array.h"
#include "base/text.h"
#include <sys/mman.h>

typedef enum check_finding_kind {
    CHECK_DATA_RACE,  /* the first CHECK_SKIPPABLE_COUNT kinds can be turned off */
    CHECK_SAME_VALUE, /* a race between stores of one value; the log calls it a data race like any other */
    CHECK_DIVERGENCE,
    CHECK_UNINITIALIZED_READ,
    CHECK_OUT_OF_BOUNDS,
    CHECK_CANNOT_RUN,      /* Oclgrind gave up */
    CHECK_GENERIC_POINTER, /* it gave up for this reason */
    CHECK_OTHER_FAULT,
    CHECK_DOUBTFUL_READ,    /* see check_finding_weigh */
    CHECK_PARTLY_UNSET_COPY /* often a false alarm, since Oclgrind takes a float3's padding for an unset member */
} check_finding_kind;

enum { CHECK_SKIPPABLE_COUNT = CHECK_OUT_OF_BOUNDS + 1 };

/* A set of kinds, with the bit 1 << kind for each. */
typedef unsigned check_kinds;

/* What a user calls a kind that can be turned off, such as "race". */
const char *check_kind_name(check_finding_kind kind);

typedef struct check_place {
    const char *file;
    unsigned long line;
} check_place;

/* All the reports that differ only in their addresses and work-items. */
typedef struct check_finding {
    check_finding_kind kind;
    const char *what;      /* in Oclgrind's words, without the address */
    const char *kernel;    /* "" if the report names none */
    check_place places[2]; /* a race or a divergence may have a second place, which differs from the first */
    size_t place_count;
    uint64_t report_count;
} check_finding;

/* Start as {0}, and free it even after an error. */
typedef struct check_findings {
    ANYCL_ARRAY(check_finding) list; /* in order of first appearance */
    bool stopped;                    /* Oclgrind ended the program with a fatal error */
    bool cut_short;                  /* it reached its limit of reports, and left out the rest */
    anycl_arena strings;
} check_findings;

/* Adds the reports in a log, or in a part of one that holds whole reports. */
bool check_oclgrind_parse(check_findings *findings, const char *log, size_t length, anycl_error *err);
void check_findings_free(check_findings *findings);

/* Appends one line with no newline: "k.cl:12: data race in blur, with k.cl:14 (Read-write data race at ...)". */
void check_finding_describe(const check_finding *finding, anycl_text *text);

/* Oclgrind takes lane 11 of the operands of a swizzle, or of a join of vectors, for unset. So this makes an
 * uninitialised read doubtful if `source`, the text of its file, rearranges vectors of 8 or 16 lanes. */
void check_finding_weigh(check_finding *finding, const char *source);

typedef enum check_verdict { CHECK_FAULT, CHECK_WARNING, CHECK_IGNORED } check_verdict;

/* A finding that may be a false alarm is only a warning, and one of a kind in `skipped` is ignored. */
check_verdict check_finding_verdict(const check_finding *finding, check_kinds skipped);

/* Writes the OpenCL C that Oclgrind must compile before each program, cl/oclgrind/, to an open file. */
bool check_oclgrind_write_header(int file, anycl_error *err);

typedef void (*check_set_variable)(void *data, const char *name, const char *value);

/* Calls `set` with each environment variable that Oclgrind needs, other than OCLGRIND_LOG. A limit that this process's
 * environment already gives, such as OCLGRIND_LOCAL_MEM_SIZE, is left as it is. */
void check_oclgrind_configure(check_kinds skipped, const char *header_path, check_set_variable set, void *data);

/* Call before Oclgrind's first launch. When it tracks a join of vectors, as in (int4)(xy, 0, 0), it fills the lanes
 * that are not used from 4 GiB beyond its own data. Its threads' heaps will lie just below this mapping of zeros, so
 * that the read does not crash. It takes no memory. */
static inline void check_oclgrind_reserve(void) {
    (void)mmap(NULL, (size_t)(5ULL << 30), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

#endif
