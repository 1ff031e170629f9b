/* The journal: one file that `anycl exec` creates and that the layer maps into every process of the program. Settings
 * travel down through it, and counts and findings travel up. Writers take no lock and buffer nothing, so whatever was
 * written before a crash or a SIGKILL is there to read. Its size is fixed, however long the program runs.
 *
 * Both the tool and the layer are built with this code. Features use it through layer/layer.h and cli/exec/exec.h. */
#ifndef ANYCL_LAYER_JOURNAL_H
#define ANYCL_LAYER_JOURNAL_H

#include "base/error.h"
#include <stdatomic.h>

/* The environment variable that holds the journal's path. */
#define JOURNAL_VARIABLE "ANYCL_EXEC_JOURNAL"

typedef enum journal_kind {
    JOURNAL_COUNTER,     /* a number that the processes share; it is not printed */
    JOURNAL_FINDING,     /* a fault of the program, which makes the exit status 1 */
    JOURNAL_WARNING,     /* something that anycl could not do; it is always printed */
    JOURNAL_REASON,      /* why some kernel did not run: a warning, or if none ran, part of the explanation */
    JOURNAL_DEVICE,      /* a device that the program was offered */
    JOURNAL_FAILED_CALL, /* an OpenCL call that returned an error */
    JOURNAL_TOTAL        /* one row of the profile */
} journal_kind;

/* The title of a total: its anycl_phase, whether it is zero-copy, its name, and its device. */
#define JOURNAL_TOTAL_FORMAT "%d%d%.63s\t%s"

/* There is one entry for each kind and title, however often and in however many processes it occurs. */
typedef struct journal_entry {
    _Atomic uint64_t key; /* a hash of the title; 0 while the place is free */
    _Atomic uint64_t count;
    _Atomic uint64_t bytes;                                 /* this line and the next are for JOURNAL_TOTAL */
    _Atomic uint64_t timed_count, timed_bytes, nanoseconds; /* of the operations whose time is known */
    _Atomic uint32_t text; /* where the title and then the detail start in the journal's text; 0 until written */
} journal_entry;

/* One operation on the profile's timeline. */
typedef struct journal_span {
    uint64_t bytes;
    double start_ms, elapsed_ms; /* the start is on the monotonic clock, which all processes share */
    uint32_t lane;
} journal_span;

enum { JOURNAL_SPAN_LIMIT = 65536 };

typedef struct journal journal;

/* For the tool. The file must not exist. */
journal *journal_create(const char *path, anycl_error *err);
bool journal_add_setting(journal *self, const char *name, const char *value, anycl_error *err);

/* For the layer. NULL if there is no such file, or if another version of anycl made it. */
journal *journal_open(const char *path);

/* The value at `position` among those that were added under `name`; NULL past the last. */
const char *journal_setting(const journal *self, const char *name, size_t position);

/* The entry with this kind and title, which is added with a count of 0 if it is new. The first `detail` is kept, and
 * may be NULL. It never fails: once the journal is full, new titles share one entry of their kind that says so. */
journal_entry *journal_entry_for(journal *self, journal_kind kind, const char *title, const char *detail);

/* The entries of one kind in the order of their first use. Start `*cursor` at 0. NULL after the last. */
journal_entry *journal_next(journal *self, journal_kind kind, size_t *cursor);

const char *journal_title(const journal *self, const journal_entry *entry);
const char *journal_detail(const journal *self, const journal_entry *entry); /* "" if there is none */

/* Adds an operation that was counted in `total`, unless there are JOURNAL_SPAN_LIMIT already. */
void journal_add_span(journal *self, const journal_entry *total, const journal_span *span);

/* Fills in the next span and returns its total. Start `*cursor` at 0. NULL after the last. */
const journal_entry *journal_next_span(journal *self, size_t *cursor, journal_span *span);

#endif
