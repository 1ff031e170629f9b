/* The tool's side of --capture: checking the choices, preparing the folder, and saying what was saved. */
#include "base/system.h"
#include "base/text.h"
#include "cli/exec/exec.h"
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_LIMIT_MIB = 256 };

/* NAME, NAME:N, NAME:FIRST-LAST or NAME:all goes to the layer as "FIRST LAST NAME". */
static void add_choice(exec_run *run, const char *choice) {
    size_t length = strcspn(choice, ":");
    const char *which = choice[length] ? choice + length + 1 : "1";
    char *end = NULL;
    uint64_t first = strtoull(which, &end, 10), last = *end == '-' ? strtoull(end + 1, &end, 10) : first;
    if (strcmp(which, "all") == 0)
        first = 1, last = UINT64_MAX;
    else if (*end || which[strspn(which, "0123456789-")] || *which == '-')
        first = 0;
    if (!length || !first || last < first)
        cli_misuse(run->call,
                   "--capture-kernel takes NAME, NAME:N, NAME:FIRST-LAST or NAME:all, counted from 1, not '%s'",
                   choice);
    anycl_text setting = {0};
    anycl_text_print(&setting, "%" PRIu64 " %" PRIu64 " %.*s", first, last, (int)length, choice);
    exec_set(run, "capture-choice", anycl_text_get(&setting, run->call->err));
    anycl_text_free(&setting);
}

static bool is_empty(DIR *folder) {
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) return false;
    return true;
}

/* The layer gets an absolute path, because the program may change its working folder. */
static void prepare_folder(exec_run *run, const char *path) {
    anycl_error *err = run->call->err;
    char absolute[PATH_MAX];
    if (!anycl_make_folder(path, err)) return;
    DIR *folder = opendir(path);
    if (!folder || access(path, W_OK) != 0 || !realpath(path, absolute))
        anycl_fail(err, ANYCL_ERROR_IO, "cannot capture into %s: %s", path, strerror(errno));
    else if (!is_empty(folder))
        anycl_fail(err, ANYCL_ERROR_IO, "cannot capture into %s, which is not empty", path);
    else
        exec_set(run, "capture-folder", absolute);
    if (folder) closedir(folder);
}

static void prepare(exec_run *run) {
    cli_call *call = run->call;
    if (!cli_flag(call, "capture")) {
        if (cli_flag(call, "capture-kernel") || cli_flag(call, "capture-limit"))
            cli_misuse(call, "--capture-kernel and --capture-limit need --capture FOLDER");
        return;
    }
    for (size_t i = 0; i < call->setting_count; i++)
        if (strcmp(call->settings[i].name, "capture-kernel") == 0) add_choice(run, call->settings[i].value);
    char text[PATH_MAX + 16];
    snprintf(text, sizeof text, "%" PRIu64, cli_count(call, "capture-limit", DEFAULT_LIMIT_MIB, 1, 1 << 30) << 20);
    exec_set(run, "capture-bytes", text);
    snprintf(text, sizeof text, "%s/origins", run->folder);
    exec_set(run, "capture-origins", text);
    exec_ask_for_source(run);
    if (!call->err->code) prepare_folder(run, cli_value(call, "capture"));
}

static void conclude(exec_run *run) {
    const char *folder = cli_value(run->call, "capture");
    if (!folder) return;
    uint64_t count = exec_counter(run, "captured launches");
    if (count)
        cli_message("captured %" PRIu64 " launch%s in %s, %" PRIu64 " KiB", count, count == 1 ? "" : "es", folder,
                    anycl_divide_up(exec_counter(run, "captured bytes"), 1 << 10));
    else
        exec_note(run, JOURNAL_WARNING, NULL, "--capture saved no launch%s",
                  cli_flag(run->call, "capture-kernel") ? " of those that --capture-kernel chose" : "");
}

const exec_feature exec_capture = {.prepare = prepare, .conclude = conclude};
