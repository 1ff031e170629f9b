/* Opening and closing the scheduler of a command, and telling the user what it chose. */
#include "cli/schedule.h"
#include "cli/report.h"
#include "cli/session.h"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The current job's place in the command's work, as fractions. */
static double part_start, part_length = 1;
static bool owes_explanation;

static bool draw_part(double fraction, void *unused) {
    return cli_draw_progress(part_start + fraction * part_length, unused);
}

anycl_scheduler *cli_schedule_open(cli_call *call, bool explains) {
    if (call->err->code) return NULL;
    anycl_options context = cli_context_options(call);
    anycl_scheduler_options options = ANYCL_SCHEDULER_OPTIONS_INIT;
    options.context = &context;
    options.predict = owes_explanation = explains;
    if (isatty(STDERR_FILENO)) options.progress = draw_part;
    anycl_scheduler *scheduler = anycl_scheduler_new(cli_value(call, "device"), &options, call->err);
    /* The only arguments here are the user's selector and traits. */
    call->misused = call->err->code == ANYCL_ERROR_ARGUMENT;
    return scheduler;
}

static void print_prediction(const anycl_share *share) {
    const anycl_prediction *time = share->prediction;
    fputs(share->items ? "* " : "  ", stderr);
    if (time)
        fprintf(stderr, "%10.3f %10.3f %10.3f %10.3f %10.3f %10.3f", time->total_ms, time->startup_ms, time->latency_ms,
                time->upload_ms, time->compute_ms, time->download_ms);
    else
        fprintf(stderr, "%10s %54s", "-", "");
    if (share->device)
        cli_print(stderr, "  %zu: %s%s%s\n", share->device->index, share->device->name,
                  share->excuse ? "; not used: " : "", share->excuse ? share->excuse : "");
    else
        fputs("  plain C\n", stderr);
}

/* For the first job, after it has run. */
static void explain(const anycl_scheduler *scheduler) {
    if (!owes_explanation) return;
    owes_explanation = false;
    cli_draw_progress(1, NULL);
    fflush(stdout);
    fputs("Predicted time in ms", stderr);
    if (part_length < 1) fprintf(stderr, " for the first %.3g%% of the work", 100 * part_length);
    fprintf(stderr, "; * marks where it ran\n  %10s %10s %10s %10s %10s %10s  device\n", "total", "start-up", "latency",
            "upload", "compute", "download");
    const anycl_share *share = NULL;
    for (size_t i = 0; (share = anycl_scheduler_share(scheduler, i)); i++) print_prediction(share);
}

void cli_schedule_part(const anycl_scheduler *scheduler, uint64_t first, uint64_t count, uint64_t total) {
    if (first) explain(scheduler);
    part_start = (double)first / (double)total;
    part_length = (double)count / (double)total;
}

static void report(cli_call *call, anycl_scheduler *scheduler, size_t count) {
    anycl_device_info plain = {.index = count - 1, .name = "plain C"};
    cli_device_profile *profiles = anycl_allocate(count, sizeof *profiles, call->err);
    anycl_share *shares = anycl_allocate(count, sizeof *shares, call->err);
    for (size_t i = 0; shares && i < count; i++) {
        shares[i] = *anycl_scheduler_share(scheduler, i);
        profiles[i].device = shares[i].device ? shares[i].device : &plain;
        profiles[i].profile = anycl_scheduler_profile(scheduler, i, call->err);
    }
    if (!call->err->code) cli_report_shares(call, profiles, shares, count);
    for (size_t i = 0; profiles && i < count; i++) anycl_profile_free((anycl_profile *)profiles[i].profile);
    free(profiles);
    free(shares);
}

void cli_schedule_close(cli_call *call, anycl_scheduler *scheduler) {
    cli_draw_progress(1, NULL);
    size_t count = 0;
    while (anycl_scheduler_share(scheduler, count)) count++;
    if (count && !call->err->code) {
        const anycl_share *best = anycl_scheduler_share(scheduler, 0);
        if (!anycl_scheduler_share(scheduler, count - 1)->device)
            cli_message("no usable OpenCL device (%s), so this ran as plain C on one thread",
                        best->excuse ? best->excuse : "'anycl devices' says what to install");
        explain(scheduler);
        if (cli_context_options(call).profile) report(call, scheduler, count);
    }
    anycl_scheduler_free(scheduler);
}
