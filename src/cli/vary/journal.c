/* The journal is one entry of the cache, which holds an array of trials. */
#include "cli/vary/journal.h"
#include "cli/internal.h"
#include "cli/run/request.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Storing rewrites the whole entry, so with many trials it is spaced out, to take a fiftieth of the time. */
enum { MANY_TRIALS = 100, STORING_SHARE = 50 };

/* The options that may change before resuming, since they affect no trial. */
static bool is_incidental(const char *option) {
    static const char *const names[] = {"budget", "tries", "jobs",    "tuning-json",  "device", "save",
                                        "junit",  "time",  "profile", "profile-json", "trace"};
    for (size_t i = 0; i < ANYCL_COUNT_OF(names); i++)
        if (strcmp(option, names[i]) == 0) return true;
    return false;
}

static void refuse_pipe(const char *path, cli_call *call) {
    struct stat status;
    if (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)))
        cli_misuse(call, "each variant reads %s, so it must be a file, not a pipe", path);
}

static anycl_hash hash_expectation(anycl_hash hash, const char *value, cli_call *call) {
    const char *equals = strchr(value, '=');
    if (!equals || !equals[1]) return hash; /* wrong usage, which parsing the request reports */
    const char *raw = run_after(equals + 1, "raw:"), *path = raw ? raw : equals + 1;
    refuse_pipe(path, call);
    size_t size = 0;
    char *content = anycl_read_file(path, SIZE_MAX / 2, &size, call->err);
    if (content) hash = anycl_hash_bytes(hash, content, size);
    free(content);
    return hash;
}

bool vary_journal_create(vary_journal *journal, cli_call *call) {
    anycl_hash key = anycl_hash_string((anycl_hash){sizeof(vary_trial), 0}, anycl_version());
    for (const cli_setting *setting = call->settings; setting < call->settings + call->setting_count; setting++) {
        if (is_incidental(setting->name)) continue;
        key = anycl_hash_string(anycl_hash_string(key, setting->name), setting->value);
        if (strcmp(setting->name, "expect") == 0) key = hash_expectation(key, setting->value, call);
    }
    for (size_t i = 0; i < call->operand_count; i++) refuse_pipe(call->operands[i], call);
    journal->key = key;
    journal->cache = internal_default_cache(call->err);
    return !call->err->code;
}

void vary_journal_free(vary_journal *journal) { free(journal->cache.folder); }

/* A variant may include files that the first one does not, and any file may have been edited in mid-run. */
static bool still_holds(const vary_trial *trial, vary_pool *pool) {
    if (vary_is_known(trial->inputs) && !anycl_hash_equal(trial->inputs, pool->first.inputs)) return false;
    return vary_is_known(trial->program) && anycl_hash_equal(trial->program, vary_pool_identify(pool, trial->variant));
}

vary_trials vary_journal_resume(vary_journal *journal, vary_pool *pool) {
    const anycl_hash parts[] = {pool->device.identity, pool->first.program, pool->first.inputs};
    journal->key = anycl_hash_bytes(journal->key, parts, sizeof parts);
    journal->is_open = true;
    size_t size = 0;
    vary_trials stored = {0};
    if (!vary_is_known(pool->first.program)) return stored;
    stored.items = anycl_cache_load(&journal->cache, ANYCL_CACHE_PROGRESS, journal->key, &size);
    for (size_t i = 0; stored.items && i < size / sizeof *stored.items; i++)
        if (still_holds(&stored.items[i], pool)) stored.items[stored.count++] = stored.items[i];
    /* Checking them was cut short, so storing would lose the rest. */
    if (vary_pool_is_late(pool)) journal->is_open = false;
    return stored;
}

void vary_journal_store(vary_journal *journal, const vary_trials *trials) {
    double start_ms = anycl_now_ms();
    if (!journal->is_open || (trials->count > MANY_TRIALS && start_ms < journal->next_store_ms)) return;
    anycl_cache_store(&journal->cache, ANYCL_CACHE_PROGRESS, journal->key, trials->items,
                      trials->count * sizeof *trials->items, &(anycl_error){0});
    journal->next_store_ms = start_ms + STORING_SHARE * (anycl_now_ms() - start_ms);
}

void vary_journal_clear(vary_journal *journal) {
    if (journal->is_open)
        anycl_cache_store(&journal->cache, ANYCL_CACHE_PROGRESS, journal->key, "", 0, &(anycl_error){0});
}
