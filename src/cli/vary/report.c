/* Printing the progress and the results of tuning, and writing them as JSON. */
#include "cli/vary/report.h"
#include "io/json.h"
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { LOG_INTERVAL_MS = 5000 };

static const struct {
    const char *phrase;     /* follows a count */
    const char *invalidity; /* in T4 */
} verdicts[VARY_VERDICT_COUNT] = {[VARY_RIGHT] = {"right", "correct"},
                                  [VARY_WRONG] = {"wrong", "correctness"},
                                  [VARY_NOT_BUILT] = {"did not build", "compile"},
                                  [VARY_FAILED] = {"failed to run", "runtime"},
                                  [VARY_TIMED_OUT] = {"timed out", "timeout"},
                                  [VARY_BAD_SIZE] = {"had an impossible size", "constraints"}};

static double seconds_spent(const vary_pool *pool) { return (anycl_now_ms() - pool->space->call->start_ms) / 1e3; }

void vary_erase_progress(void) {
    if (isatty(STDERR_FILENO)) fputs("\r\033[K", stderr);
}

void vary_show_progress(const vary_pool *pool, size_t tried, size_t total) {
    static double next_line_ms;
    bool is_terminal = isatty(STDERR_FILENO);
    if (!is_terminal && anycl_now_ms() < next_line_ms) return;
    next_line_ms = anycl_now_ms() + LOG_INTERVAL_MS;
    vary_erase_progress();
    fprintf(stderr, "tried %zu", tried);
    if (total) fprintf(stderr, " of %zu", total);
    fprintf(stderr, " in %.0f s", seconds_spent(pool));
    if (pool->best_ms > 0) fprintf(stderr, "; the best takes %.4g ms", pool->best_ms);
    if (!is_terminal) fputc('\n', stderr);
}

static void print_best(FILE *stream, const vary_space *space, const vary_trials *trials) {
    const vary_trial *best[VARY_FINALISTS];
    size_t count = vary_rank(trials, best, VARY_FINALISTS);
    if (count) fprintf(stream, "%10s  %-22s  %4s  %s\n", "median ms", "middle half", "runs", "variant");
    for (size_t i = 0; i < count; i++) {
        char spread[64], label[VARY_LABEL_LENGTH];
        snprintf(spread, sizeof spread, "%.4g to %.4g", vary_quantile_ms(best[i], 0.25),
                 vary_quantile_ms(best[i], 0.75));
        cli_print(stream, "%10.4g  %-22s  %4zu  %s\n", vary_quantile_ms(best[i], 0.5), spread, best[i]->sample_count,
                  vary_label(space, best[i]->variant, label));
    }
}

void vary_print_results(FILE *stream, const vary_pool *pool, const vary_trials *trials) {
    const vary_space *space = pool->space;
    size_t counts[VARY_VERDICT_COUNT] = {0}, examples[VARY_VERDICT_COUNT] = {0};
    for (size_t i = 0; i < trials->count; i++)
        if (!counts[trials->items[i].verdict]++) examples[trials->items[i].verdict] = i;
    print_best(stream, space, trials);
    cli_print(stream, "tried %zu of %s%" PRIu64 " variants in %.1f s on %s: %zu right\n", trials->count,
              space->is_listed_whole ? "" : "at most ",
              space->is_listed_whole ? space->listed.count : space->combinations, seconds_spent(pool),
              pool->device.name, counts[VARY_RIGHT]);
    char label[VARY_LABEL_LENGTH];
    for (vary_verdict verdict = VARY_WRONG; verdict < VARY_VERDICT_COUNT; verdict++) {
        if (!counts[verdict]) continue;
        const vary_trial *example = &trials->items[examples[verdict]];
        cli_print(stream, "%zu %s, such as %s: %s\n", counts[verdict], verdicts[verdict].phrase,
                  vary_label(space, example->variant, label), example->reason);
    }
    if (counts[VARY_WRONG] && !cli_flag(space->call, "expect"))
        cli_print(stream, "the first variant, %s, was taken to be right; --expect and --rtol say what is\n",
                  vary_label(space, pool->first.variant, label));
}

static void describe_configuration(cJSON *object, const vary_space *space, vary_variant variant) {
    for (size_t i = 0; i < space->parameter_count; i++) {
        const vary_value *value = vary_value_of(space, variant, i);
        char digits[24]; /* a double would round the largest integers */
        snprintf(digits, sizeof digits, "%" PRId64, value->integer);
        if (space->parameters[i].is_integer)
            cJSON_AddRawToObject(object, space->parameters[i].name, digits);
        else
            cJSON_AddStringToObject(object, space->parameters[i].name, value->text);
    }
}

static void describe_trial(cJSON *result, const vary_space *space, const vary_trial *trial) {
    describe_configuration(cJSON_AddObjectToObject(result, "configuration"), space, trial->variant);
    cJSON *times = cJSON_AddObjectToObject(result, "times");
    cJSON_AddNumberToObject(times, "compilation_time", trial->build_ms);
    cJSON_AddNumberToObject(times, "validation", trial->run_ms + trial->compare_ms);
    cJSON_AddItemToObject(times, "runtimes", cJSON_CreateDoubleArray(trial->samples_ms, (int)trial->sample_count));
    cJSON_AddStringToObject(result, "invalidity", verdicts[trial->verdict].invalidity);
    cJSON_AddNumberToObject(result, "correctness", trial->verdict == VARY_RIGHT);
    cJSON_AddItemToObject(result, "objectives", cJSON_CreateStringArray((const char *[]){"time"}, 1));
    cJSON *measurements = cJSON_AddArrayToObject(result, "measurements");
    if (trial->verdict != VARY_RIGHT) {
        cJSON_AddStringToObject(result, "reason", trial->reason);
        return;
    }
    cJSON *time = io_json_append(measurements);
    cJSON_AddStringToObject(time, "name", "time");
    cJSON_AddNumberToObject(time, "value", vary_quantile_ms(trial, 0.5));
    cJSON_AddStringToObject(time, "unit", "ms");
}

bool vary_write_t4(FILE *stream, const vary_pool *pool, const vary_trials *trials, anycl_error *err) {
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "schema_version", "1.0.0");
    cJSON *metadata = cJSON_AddObjectToObject(document, "metadata");
    cJSON_AddStringToObject(metadata, "timeunit", "milliseconds");
    cJSON_AddStringToObject(metadata, "device", pool->device.name);
    const vary_trial *best = NULL;
    if (vary_rank(trials, &best, 1))
        describe_configuration(cJSON_AddObjectToObject(metadata, "best"), pool->space, best->variant);
    cJSON *results = cJSON_AddArrayToObject(document, "results");
    for (size_t i = 0; i < trials->count; i++) describe_trial(io_json_append(results), pool->space, &trials->items[i]);
    char *text = cJSON_Print(document);
    if (text) fprintf(stream, "%s\n", text);
    cJSON_Delete(document);
    if (!text) return anycl_fail(err, ANYCL_ERROR_MEMORY, "not enough memory to write JSON");
    cJSON_free(text);
    return true;
}
