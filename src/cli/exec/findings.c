/* The journal's warnings and findings on standard error and as JUnit XML, and why no kernel ran if none did. */
#include "cli/exec/findings.h"
#include "base/arena.h"
#include "base/system.h"
#include "base/text.h"
#include "cli/exec/unseen.h"
#include "cli/message.h"
#include "cli/run/oclgrind.h"
#include "io/junit.h"
#include "layer/drivers.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { MOST_PRINTED = 20 };

static void append_indented(anycl_text *text, const char *lines) {
    for (size_t length = 0; *lines; lines += length + (lines[length] == '\n')) {
        length = strcspn(lines, "\n");
        if (length) anycl_text_print(text, "\n    %.*s", (int)length, lines);
    }
}

/* With no newline at the end. */
static void append_note(anycl_text *text, const exec_run *run, const journal_entry *note) {
    anycl_text_print(text, "%s", journal_title(run->journal, note));
    if (note->count > 1) anycl_text_print(text, " (%" PRIu64 " times)", (uint64_t)note->count);
    append_indented(text, journal_detail(run->journal, note));
}

/* Returns how many there are, printed or not. */
static size_t print_notes(const exec_run *run, journal_kind kind, const char *label) {
    size_t cursor = 0, count = 0;
    for (const journal_entry *note; (note = journal_next(run->journal, kind, &cursor));) {
        if (++count > MOST_PRINTED) continue;
        anycl_text text = {0};
        append_note(&text, run, note);
        if (anycl_text_get(&text, run->call->err)) cli_message("%s%s", label, text.data);
        anycl_text_free(&text);
    }
    if (count > MOST_PRINTED) cli_message("%sand %zu more", label, count - MOST_PRINTED);
    return count;
}

static bool has_notes(const exec_run *run, journal_kind kind) { return journal_next(run->journal, kind, &(size_t){0}); }

static void note_driver(const char *library, void *found) {
    (void)library;
    *(bool *)found = true;
}

static bool any_driver_is_listed(void) {
    bool found = false;
    layer_each_driver(note_driver, &found);
    return found;
}

/* A loader that finds no driver does not start its layers. Under one that has no layers, anycl starts all the same and
 * sees the search for platforms fail. */
static bool found_no_platform(const exec_run *run) {
    size_t cursor = 0;
    for (const journal_entry *call; (call = journal_next(run->journal, JOURNAL_FAILED_CALL, &cursor));)
        if (strstr(journal_title(run->journal, call), "CL_PLATFORM_NOT_FOUND_KHR")) return true;
    return !exec_counter(run, "processes");
}

/* The last step that the program took towards a launch, as src/layer/progress.c counts them. */
static const char *last_step(const exec_run *run) {
    if (*run->unseen.driver) return "none that anycl could see, at least: it could not get under the program";
    if (found_no_platform(run) && !any_driver_is_listed())
        return "no OpenCL driver is listed in /etc/OpenCL/vendors, or in the folder that OCL_ICD_VENDORS names\n"
               "pocl runs OpenCL on any CPU: on Debian and Ubuntu, install pocl-opencl-icd";
    if (!exec_counter(run, "processes"))
        return "no device was asked for: the program never started an OpenCL loader\n"
               "(or its loader could open no driver, or it ran out of anycl's reach, such as in a container)";
    if (exec_counter(run, "builds")) return "the program built its code, but then launched none of it";
    if (exec_counter(run, "contexts"))
        return has_notes(run, JOURNAL_REASON) ? "the program created a context, but no build succeeded"
                                              : "the program created a context, but built nothing in it";
    if (has_notes(run, JOURNAL_DEVICE)) return "the program declined every device that it was offered";
    if (exec_counter(run, "unmet requests for a GPU")) return "the program asked for a GPU, and there is none";
    if (exec_counter(run, "device requests")) return "the program asked for a device, but took none";
    return "the program started OpenCL, but asked for no device";
}

static void append_notes(anycl_text *text, const exec_run *run, journal_kind kind, const char *label) {
    size_t cursor = 0, count = 0;
    for (const journal_entry *note; count++ < MOST_PRINTED && (note = journal_next(run->journal, kind, &cursor));) {
        anycl_text_print(text, "\n%s", label);
        if (kind == JOURNAL_DEVICE)
            anycl_text_print(text, "%s", journal_title(run->journal, note));
        else
            append_note(text, run, note);
    }
}

static void explain_no_launch(exec_run *run) {
    anycl_text why = {0};
    anycl_text_print(&why, "%s", last_step(run));
    bool chose_no_device = !exec_counter(run, "contexts");
    if (chose_no_device) append_notes(&why, run, JOURNAL_DEVICE, "offered: ");
    if (chose_no_device && !exec_counter(run, "GPUs offered") &&
        (has_notes(run, JOURNAL_DEVICE) || exec_counter(run, "unmet requests for a GPU")))
        anycl_text_print(
            &why, "\nmany programs use only a GPU: with --pose, such as --pose intel-igpu, a CPU looks like one");
    append_notes(&why, run, JOURNAL_REASON, "");
    append_notes(&why, run, JOURNAL_FAILED_CALL, "failed call: ");
    journal_kind kind = cli_flag(run->call, "require-kernels") ? JOURNAL_FINDING : JOURNAL_WARNING;
    exec_note(run, kind, anycl_text_get(&why, run->call->err), "no kernel was launched");
    anycl_text_free(&why);
}

/* Empty if the program succeeded. */
static void describe_end(const exec_run *run, char *text, size_t size) {
    int status = run->wait_status;
    *text = '\0';
    if (WIFSIGNALED(status))
        snprintf(text, size, "the program was ended by signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    else if (status)
        snprintf(text, size, "the program exited with status %d", WEXITSTATUS(status));
}

/* The first case is the program's own outcome, and each finding is a failed case after it. Checks that were turned off
 * are skipped cases. */
static void write_junit(const exec_run *run, const char *end, const run_outcomes *skipped) {
    anycl_error *err = run->call->err;
    const char *program = run->call->operands[0];
    ANYCL_ARRAY(io_junit_case) cases = {0};
    anycl_arena strings = {0};
    io_junit_case outcome = {.group = program,
                             .name = "the program succeeds",
                             .seconds = (run->end_ms - run->call->start_ms) / 1e3,
                             .failure = *end ? end : NULL};
    (void)ANYCL_APPEND(&cases, outcome, err);
    size_t cursor = 0;
    for (const journal_entry *note; (note = journal_next(run->journal, JOURNAL_FINDING, &cursor));) {
        anycl_text text = {0};
        append_note(&text, run, note);
        io_junit_case finding = {.group = program, .name = journal_title(run->journal, note)};
        if (anycl_text_get(&text, err)) finding.failure = anycl_arena_copy(&strings, text.data, text.length, err);
        (void)ANYCL_APPEND(&cases, finding, err);
        anycl_text_free(&text);
    }
    for (size_t i = 0; i < skipped->list.count; i++) {
        const run_outcome *check = &skipped->list.items[i];
        (void)ANYCL_APPEND(&cases, ((io_junit_case){program, check->name, .skipped = check->skipped}), err);
    }
    io_junit_write(cli_value(run->call, "junit"), "anycl exec", cases.items, cases.count, err);
    anycl_arena_free(&strings);
    free(cases.items);
}

size_t exec_report_findings(exec_run *run) {
    exec_note_unseen(run);
    uint64_t launches = exec_counter(run, "launches");
    if (launches)
        print_notes(run, JOURNAL_REASON, "warning: ");
    else
        explain_no_launch(run);
    print_notes(run, JOURNAL_WARNING, "warning: ");
    size_t count = print_notes(run, JOURNAL_FINDING, "");
    run_outcomes skipped = {0};
    run_report_skipped_checks(run->call, run->call->operands[0], &skipped);
    char end[128];
    describe_end(run, end, sizeof end);
    cli_message("%" PRIu64 " kernel launch%s, %zu finding%s%s%s", launches, launches == 1 ? "" : "es", count,
                count == 1 ? "" : "s", *end ? "; " : "", end);
    if (cli_flag(run->call, "junit")) write_junit(run, end, &skipped);
    free(skipped.list.items);
    return count;
}
