/* anycl compare */
#include "cli/bench/comparison.h"
#include "cli/bench/labels.h"
#include "cli/bench/stored.h"
#include "cli/command.h"
#include "io/number.h"
#include "io/output.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A spread is half the range of a few passes, and the next run's median often falls outside that range. */
static const double spreads_of_noise = 2;

/* A C loop never touches the device. Its one thread slows this much while the core's other thread is busy, which on a
 * shared machine can last a whole run and so leave no trace in the spread. */
static const double c_loop_noise = 0.9;

typedef struct tally {
    size_t slower, faster, lost, unchanged, added;
} tally;

static double read_threshold(cli_call *call) {
    const char *text = cli_value(call, "threshold");
    if (!text) return 0.05;
    size_t length = strcspn(text, "%");
    bool marked = strcmp(text + length, "%") == 0;
    double percent = -1;
    bool parsed = io_parse_number(bench_format("%.*s", (int)length, text).text, ANYCL_F64, &percent) == IO_PARSED;
    if (!parsed || !isfinite(percent) || percent < 0 || (text[length] && !marked))
        cli_misuse(call, "--threshold takes a percentage, such as 5%%, not '%s'", text);
    else if (!marked && percent > 0 && percent < 1)
        cli_misuse(call, "--threshold %s could be %g%% or %g%%: write the one you mean", text, percent, 100 * percent);
    return percent / 100;
}

static void warn_of_change(const char *group, const char *key, const cJSON *old, const cJSON *new) {
    if ((!old && !new) || cJSON_Compare(old, new, true)) return;
    char *before = cJSON_PrintUnformatted(old), *after = cJSON_PrintUnformatted(new);
    cli_message("warning: %s differ: %s was %s, and is %s", group, key, before ? before : "absent",
                after ? after : "absent");
    cJSON_free(before);
    cJSON_free(after);
}

/* `old` and `new` each describe a device. */
static void warn_of_settings(const cJSON *old, const cJSON *new, const char *prefix) {
    static const char *const groups[] = {"traits", "tunables"};
    for (size_t i = 0; i < 2; i++) {
        const cJSON *before = cJSON_GetObjectItem(old, groups[i]), *after = cJSON_GetObjectItem(new, groups[i]);
        bench_label group = bench_format("%s%s", prefix, groups[i]);
        if (!cJSON_IsObject(before) || !cJSON_IsObject(after)) {
            warn_of_change(group.text, "the whole set", before, after);
            continue;
        }
        for (const cJSON *item = before->child; item; item = item->next)
            warn_of_change(group.text, item->string, item, cJSON_GetObjectItem(after, item->string));
        for (const cJSON *item = after->child; item; item = item->next)
            if (!cJSON_HasObjectItem(before, item->string)) warn_of_change(group.text, item->string, NULL, item);
    }
}

static void compare_contexts(const cJSON *old, const cJSON *new) {
    static const char *const keys[] = {"device", "driver", "version"};
    for (size_t i = 0; i < 3; i++) {
        const char *before = cJSON_GetStringValue(cJSON_GetObjectItem(old, keys[i]));
        const char *after = cJSON_GetStringValue(cJSON_GetObjectItem(new, keys[i]));
        if (before && after && strcmp(before, after) != 0) cli_print(stdout, "%s: %s -> %s\n", keys[i], before, after);
    }
    warn_of_settings(old, new, "");
    const cJSON *before = cJSON_GetObjectItem(old, "devices"), *after = cJSON_GetObjectItem(new, "devices");
    for (int i = 1; i < cJSON_GetArraySize(before) && i < cJSON_GetArraySize(after); i++)
        warn_of_settings(cJSON_GetArrayItem(before, i), cJSON_GetArrayItem(after, i),
                         bench_format("devices[%d].", i).text);
}

static void compare_times(const bench_stored_row *old, const bench_stored_row *new, double threshold, tally *found) {
    double change = new->ms / old->ms - 1;
    double noise = fmax((old->spread + new->spread) * spreads_of_noise, old->is_c_loop ? c_loop_noise : 0);
    /* The noise is held against the factor between the two, so that it is the same test in both directions. */
    bool moved = fabs(change) > threshold + 1e-9 && fmax(new->ms / old->ms, old->ms / new->ms) - 1 > noise;
    *(!moved ? &found->unchanged : change > 0 ? &found->slower : &found->faster) += 1;
    if (moved)
        cli_print(stdout, "%-8s %-48s %9s -> %9s  %+6.1f%%  (noise %.1f%%)\n", change > 0 ? "slower" : "faster",
                  old->name, bench_say_time(old->ms).text, bench_say_time(new->ms).text, 100 * change, 100 * noise);
}

/* Either row may be NULL. */
static void compare_rows(const bench_stored_row *old, const bench_stored_row *new, double threshold, tally *found) {
    bool had_figure = old && old->status == BENCH_MEASURED;
    if (!new) {
        cli_print(stdout, "missing  %s\n", old->name);
        found->lost++;
    } else if (new->status == BENCH_FAILED || (new->status == BENCH_SKIPPED &&old && old->status != BENCH_SKIPPED)) {
        cli_print(stdout, "%-8s %s: %s\n", bench_status_name(new->status), new->name, new->reason);
        found->lost++;
    } else if (had_figure) {
        compare_times(old, new, threshold, found);
    } else if (old && new->status == BENCH_SKIPPED) {
        found->unchanged++;
    } else {
        cli_print(stdout, "new      %s\n", new->name);
        found->added++;
    }
}

static void compare_files(const bench_stored *old, const bench_stored *new, double threshold, anycl_error *err) {
    compare_contexts(old->context, new->context);
    tally found = {0};
    for (const bench_stored_row *row = old->rows; row < old->rows + old->row_count; row++)
        compare_rows(row, bench_stored_find(new, row->name), threshold, &found);
    for (const bench_stored_row *row = new->rows; row < new->rows + new->row_count; row++)
        if (!bench_stored_find(old, row->name)) compare_rows(NULL, row, threshold, &found);
    printf("%zu slower, %zu faster, %zu lost, %zu new, %zu within %g%% or the noise\n", found.slower, found.faster,
           found.lost, found.added, found.unchanged, 100 * threshold);
    if (found.slower || found.lost)
        anycl_fail(err, ANYCL_ERROR_DEVICE, "regressions: %zu slower, and %zu missing, failed or newly skipped",
                   found.slower, found.lost);
}

/* Without a name after --html, the first results file would be taken for the page, and lost. */
static void check_page_path(cli_call *call, const char *path) {
    if (io_has_extension(path, ".json")) cli_misuse(call, "--html takes the name of the page to write, not '%s'", path);
    if (!call->operand_count) cli_misuse(call, "give the files of results to set side by side");
    for (size_t i = 0; i < call->operand_count; i++)
        if (!io_outputs_check_distinct((const char *[]){path, call->operands[i]}, 2, &(anycl_error){0}))
            cli_misuse(call, "the page would replace the results in %s", call->operands[i]);
}

static void write_page(cli_call *call, const char *path, double threshold) {
    anycl_error *err = call->err;
    check_page_path(call, path);
    bench_stored *files = anycl_allocate(call->operand_count, sizeof *files, err);
    bench_contenders contenders = {0};
    for (size_t i = 0; files && i < call->operand_count && !err->code; i++)
        if (bench_stored_read(&files[i], call->operands[i], err))
            bench_contenders_add(&contenders, &files[i], call->operands[i], err);
    FILE *stream = err->code ? NULL : io_output(path, err);
    if (stream) bench_write_comparison(stream, &contenders, threshold, err);
    for (size_t i = 0; files && i < call->operand_count; i++) bench_stored_free(&files[i]);
    free(contenders.items);
    free(files);
}

static void run(cli_call *call) {
    double threshold = read_threshold(call);
    if (cli_flag(call, "html")) {
        write_page(call, cli_value(call, "html"), threshold);
        return;
    }
    if (call->operand_count != 2) {
        cli_misuse(call, "give two files, the old results and the new, or any number with --html");
        return;
    }
    bench_stored old = {0}, new = {0};
    if (bench_stored_read(&old, call->operands[0], call->err) && bench_stored_read(&new, call->operands[1], call->err))
        compare_files(&old, &new, threshold, call->err);
    bench_stored_free(&old);
    bench_stored_free(&new);
}

const cli_command cli_command_compare = {
    .name = "compare",
    .summary = "list what moved between two runs of 'anycl bench --json', or set any number side by side",
    .operands = "OLD.json NEW.json, or with --html any number of files",
    .details =
        "A row has moved if its real_time changed by more than both the threshold and the noise of the two runs.\n"
        "The exit status is 1 if a row is slower, missing, failed or newly skipped. With --html, no row is judged.",
    .example = "anycl compare old.json new.json --threshold 10%",
    .options =
        (const cli_option[]){{"threshold", "PERCENT", "the least change that counts (default: 5%)", 0},
                             {"html", "FILE",
                              "instead, write one self-contained page that sets the devices of all files side by side",
                              0},
                             {0}},
    .run = run,
};
