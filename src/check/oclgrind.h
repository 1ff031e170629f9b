/* Reading the log of Oclgrind, the simulator that finds races and bad accesses in kernels. */
#ifndef ANYCL_CHECK_OCLGRIND_H
#define ANYCL_CHECK_OCLGRIND_H

#include "base/arena.h"
#include "base/array.h"
#include "base/text.h"

typedef enum check_finding_kind {
    CHECK_DATA_RACE,
    CHECK_DIVERGENCE,
    CHECK_UNINITIALIZED_READ,
    CHECK_OUT_OF_BOUNDS,
    CHECK_CANNOT_RUN, /* Oclgrind gave up */
    CHECK_OTHER_FAULT,
    CHECK_PARTLY_UNSET_COPY /* often a false alarm, since Oclgrind takes a float3's padding for an unset member */
} check_finding_kind;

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
    anycl_arena strings;
} check_findings;

/* Adds the reports in a log, or in a part of one that holds whole reports. */
bool check_oclgrind_parse(check_findings *findings, const char *log, size_t length, anycl_error *err);
void check_findings_free(check_findings *findings);

/* Appends one line with no newline: "k.cl:12: data race in blur, with k.cl:14 (Read-write data race at ...)". */
void check_finding_describe(const check_finding *finding, anycl_text *text);

/* OpenCL C to include before a program that Oclgrind checks. Oclgrind stops tracking uninitialised values at a built-in
 * that writes through a private pointer, so this replaces sincos, modf and fract with code that does the write itself.
 */
extern const char check_oclgrind_header[];

#endif
