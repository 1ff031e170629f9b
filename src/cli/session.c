/* Opening and closing the device of a command. */
#include "cli/session.h"
#include "cli/report.h"
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, BAR_DELAY_MS = 300 };

static double bar_start_ms;
static bool bar_shown;

static void erase_progress(void) {
    if (bar_shown) fputs("\r\033[K", stderr);
    bar_shown = false;
    bar_start_ms = 0;
}

bool cli_draw_progress(double fraction, void *unused) {
    (void)unused;
    if (bar_start_ms == 0) bar_start_ms = anycl_now_ms();
    if (fraction >= 1) {
        erase_progress();
    } else if (anycl_now_ms() - bar_start_ms > BAR_DELAY_MS && isatty(STDERR_FILENO)) {
        static const char filled[BAR_WIDTH + 1] = "##############################";
        fprintf(stderr, "\r[%-*.*s] %3.0f%%", BAR_WIDTH, (int)(fraction * BAR_WIDTH), filled, fraction * 100);
        bar_shown = true;
    }
    return true;
}

anycl_options cli_context_options(const cli_call *call) {
    anycl_options options = ANYCL_OPTIONS_INIT;
    options.profile = cli_flag(call, "profile") || cli_flag(call, "profile-json") || cli_flag(call, "trace");
    return options;
}

/* The only arguments that finding a device takes are the user's selector and traits. */
static void blame_usage(cli_call *call) { call->misused = call->err->code == ANYCL_ERROR_ARGUMENT; }

anycl_device_list *cli_devices(cli_call *call, const char *selector) {
    if (call->err->code) return NULL;
    anycl_device_list *devices = anycl_devices(selector, NULL, call->err);
    blame_usage(call);
    return devices;
}

anycl_context *cli_open(cli_call *call) {
    if (call->err->code) return NULL;
    anycl_options options = cli_context_options(call);
    anycl_context *ctx = anycl_open(cli_value(call, "device"), &options, call->err);
    blame_usage(call);
    if (isatty(STDERR_FILENO)) anycl_set_slicing(ctx, 0, cli_draw_progress, NULL, call->err);
    return ctx;
}

void cli_close(cli_call *call, anycl_context *ctx) {
    erase_progress();
    if (!ctx) return;
    anycl_finish(ctx, call->err);
    if (cli_context_options(call).profile) {
        anycl_profile *profile = anycl_profile_take(ctx, call->err);
        if (profile) cli_report(call, &(cli_device_profile){anycl_context_device(ctx), profile}, 1);
        anycl_profile_free(profile);
    }
    anycl_close(ctx);
}
