/* The trials of a run that has not ended, kept in the cache folder so that the same command can resume it. */
#ifndef ANYCL_CLI_VARY_JOURNAL_H
#define ANYCL_CLI_VARY_JOURNAL_H

#include "base/cache.h"
#include "cli/vary/pool.h"

/* Start as {0}. It stores nothing until it has been resumed. */
typedef struct vary_journal {
    anycl_cache cache;
    anycl_hash key;
    bool is_open;
    double next_store_ms;
} vary_journal;

/* Reads the files of --expect, which are part of the key. Errors are the call's. Free the journal even after one. */
bool vary_journal_create(vary_journal *journal, cli_call *call);
void vary_journal_free(vary_journal *journal);

/* Once the pool has a first variant: the stored trials that had this command, device, program and inputs. Their
 * `items` are released with free(). */
vary_trials vary_journal_resume(vary_journal *journal, vary_pool *pool);

/* Replaces the stored trials, unless that was done too recently. Being unable to store them is no error. */
void vary_journal_store(vary_journal *journal, const vary_trials *trials);

/* For a run that has ended, so that the next one measures afresh. */
void vary_journal_clear(vary_journal *journal);

#endif
