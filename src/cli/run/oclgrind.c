/* Starting the command again under Oclgrind, and turning its findings into the outcome of a run. */
#include "cli/run/oclgrind.h"
#include "cli/restart.h"
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define INSIDE "ANYCL_UNDER_OCLGRIND"

enum { MOST_FINDINGS = 6, FIELD_LENGTH = 256, LARGEST_SOURCE = 64 << 20 };

static void skip_kind(cli_call *call, const char *name, check_kinds *skipped) {
    if (strcmp(name, "uninitialized") == 0) name = check_kind_name(CHECK_UNINITIALIZED_READ);
    for (unsigned kind = 0; kind < CHECK_SKIPPABLE_COUNT; kind++) {
        if (strcmp(name, check_kind_name(kind)) != 0) continue;
        *skipped |= 1U << kind;
        return;
    }
    cli_misuse(call, "--skip-check takes " RUN_CHECK_KINDS ", not '%s'", name);
}

check_kinds run_skipped_checks(cli_call *call) {
    check_kinds skipped = 0;
    for (size_t i = 0; i < call->setting_count; i++) {
        if (strcmp(call->settings[i].name, "skip-check") != 0) continue;
        char *list = anycl_duplicate(call->settings[i].value, call->err), *rest = list;
        while (rest) skip_kind(call, strsep(&rest, ","), &skipped);
        free(list);
    }
    if (skipped && !cli_flag(call, "check")) cli_misuse(call, "--skip-check needs --check");
    return skipped;
}

static void set_variable(void *err, const char *name, const char *value) {
    if (setenv(name, value, 1) != 0) anycl_fail(err, ANYCL_ERROR_MEMORY, "the host is out of memory");
}

/* The header is a file that stays open for the new process. */
static bool set_environment(cli_call *call, anycl_error *err) {
    int header = memfd_create("anycl header for Oclgrind", 0);
    if (!check_oclgrind_write_header(header, err)) return false;
    char path[FIELD_LENGTH];
    snprintf(path, sizeof path, "/proc/self/fd/%d", header);
    check_oclgrind_configure(run_skipped_checks(call), path, set_variable, err);
    set_variable(err, INSIDE, "1");
    return !err->code;
}

bool run_oclgrind_enter(cli_call *call, anycl_error *err) {
    if (getenv(INSIDE)) {
        check_oclgrind_reserve();
        return true;
    }
    if (!set_environment(call, err)) return false;
    cli_restart_under(call, (const char *const[]){"oclgrind", NULL}, err);
    return anycl_fail(err, ANYCL_ERROR_UNSUPPORTED,
                      "--check needs Oclgrind, which did not start (%s). Install it with 'apt install oclgrind', or "
                      "from https://github.com/jrprice/Oclgrind",
                      strerror(errno));
}

static FILE *open_log(anycl_error *err) {
    FILE *log = tmpfile();
    char path[FIELD_LENGTH];
    if (log && snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(log)) > 0 && setenv("OCLGRIND_LOG", path, 1) == 0)
        return log;
    anycl_fail(err, ANYCL_ERROR_IO, "cannot create a file for Oclgrind's log: %s", strerror(errno));
    if (log) fclose(log);
    return NULL;
}

/* Oclgrind's own quotation is of the wrong line. Empty where the file is gone, as a bundle's may be. */
static void quote_line(char text[FIELD_LENGTH], const char *path, unsigned long number) {
    FILE *file = fopen(path, "r");
    char *line = NULL;
    size_t room = 0;
    while (file && number && getline(&line, &room, file) >= 0) number--;
    text[0] = '\0';
    if (line && !number) {
        const char *start = line + strspn(line, " \t");
        snprintf(text, FIELD_LENGTH, "\n    %.*s", (int)strcspn(start, "\r\n"), start);
    }
    free(line);
    if (file) fclose(file);
}

void run_read_findings(FILE *log, check_findings *findings, anycl_error *err) {
    char *text = NULL;
    ssize_t length = getdelim(&text, &(size_t){0}, '\0', log);
    if (length > 0) check_oclgrind_parse(findings, text, (size_t)length, err);
    free(text);
    for (size_t i = 0; i < findings->list.count; i++) {
        check_finding *finding = &findings->list.items[i];
        char *source = finding->place_count
                           ? anycl_read_file(finding->places[0].file, LARGEST_SOURCE, &(size_t){0}, &(anycl_error){0})
                           : NULL;
        if (source) check_finding_weigh(finding, source);
        free(source);
    }
}

void run_describe_finding(const check_finding *finding, anycl_text *text) {
    char source[FIELD_LENGTH] = "";
    if (finding->place_count) quote_line(source, finding->places[0].file, finding->places[0].line);
    check_finding_describe(finding, text);
    anycl_text_print(text, "%.200s", source);
}

static size_t count_faults(const check_findings *findings, check_kinds skipped) {
    size_t count = 0;
    for (size_t i = 0; i < findings->list.count; i++)
        count += check_finding_verdict(&findings->list.items[i], skipped) == CHECK_FAULT;
    return count;
}

static void warn_of(const check_finding *finding) {
    anycl_text warning = {0};
    check_finding_describe(finding, &warning);
    if (warning.data) cli_message("warning: %s", warning.data);
    anycl_text_free(&warning);
}

/* Faults replace what `outcome` held. */
static void report_findings(const check_findings *findings, check_kinds skipped, anycl_error *outcome) {
    anycl_text faults = {0};
    size_t fault_count = 0, warning_count = 0;
    for (size_t i = 0; i < findings->list.count; i++) {
        const check_finding *finding = &findings->list.items[i];
        check_verdict verdict = check_finding_verdict(finding, skipped);
        if (verdict == CHECK_WARNING && ++warning_count <= MOST_FINDINGS) {
            warn_of(finding);
        } else if (verdict == CHECK_FAULT && ++fault_count <= MOST_FINDINGS) {
            if (fault_count > 1) anycl_text_print(&faults, "\n");
            run_describe_finding(finding, &faults);
        }
    }
    if (fault_count) {
        *outcome = (anycl_error){0};
        const char *text = anycl_text_get(&faults, outcome);
        if (text)
            anycl_fail(outcome, ANYCL_ERROR_DEVICE, "%s%s", text, fault_count > MOST_FINDINGS ? "\nand more" : "");
    }
    anycl_text_free(&faults);
}

static bool stopped_at_generic_pointer(const check_findings *findings) {
    for (size_t i = 0; i < findings->list.count; i++)
        if (findings->list.items[i].kind == CHECK_GENERIC_POINTER) return true;
    return false;
}

/* What has been changed since the first try, to get round Oclgrind's weaknesses. */
typedef struct retries {
    bool without_generic_pointers, without_tracking, without_report_limit;
} retries;

static void append_build_option(const char *option, anycl_error *err) {
    const char *earlier = getenv("OCLGRIND_BUILD_OPTIONS");
    anycl_text options = {0};
    anycl_text_print(&options, "%s %s", earlier ? earlier : "", option);
    if (anycl_text_get(&options, err)) set_variable(err, "OCLGRIND_BUILD_OPTIONS", options.data);
    anycl_text_free(&options);
}

/* False if another try would show no more. */
static bool prepare_retry(retries *made, const check_findings *findings, const cli_child *child, check_kinds skipped,
                          anycl_error *err) {
    bool tracks = !made->without_tracking && !(skipped & 1U << CHECK_UNINITIALIZED_READ);
    if (stopped_at_generic_pointer(findings) && !made->without_generic_pointers) {
        /* In 3.0 a pointer with no address space is private, which is all that most programs mean by one. */
        made->without_generic_pointers = true;
        append_build_option("-cl-std=CL3.0", err);
    } else if ((findings->stopped || child->end == CLI_CHILD_CRASHED) && tracks) {
        made->without_tracking = true;
        set_variable(err, "OCLGRIND_UNINITIALIZED", "0");
    } else if (findings->cut_short && !count_faults(findings, skipped) && !made->without_report_limit) {
        /* A thousand reports that are not faults could hide one that is. */
        made->without_report_limit = true;
        set_variable(err, "OCLGRIND_MAX_ERRORS", "4294967295");
    } else {
        return false;
    }
    return !err->code;
}

/* Adds to an error that may be Oclgrind's doing rather than the program's. */
static void explain_failure(const retries *made, cli_child *child) {
    anycl_error cause = child->error, *outcome = &child->error;
    if (child->end == CLI_CHILD_CRASHED) {
        *outcome = (anycl_error){0};
        anycl_fail(outcome, cause.code, "%s, which under --check is a fault in Oclgrind itself", cause.message);
    } else if (cause.code == ANYCL_ERROR_BUILD) {
        *outcome = (anycl_error){0};
        if (made->without_generic_pointers)
            anycl_fail(outcome, ANYCL_ERROR_UNSUPPORTED, "Oclgrind lacks generic pointers, and without them %s",
                       cause.message);
        else
            anycl_fail(
                outcome, cause.code,
                "%s\nIf it builds without --check, it needs a newer -cl-std, or what Oclgrind lacks: half arithmetic, "
                "sub-groups, generic pointers or a vendor's extension.",
                cause.message);
    } else if (cause.code && strstr(cause.message, "CL_INVALID_KERNEL_NAME")) {
        *outcome = (anycl_error){0};
        anycl_fail(outcome, ANYCL_ERROR_UNSUPPORTED,
                   "Oclgrind cannot check this program: it lacks the function or the construct that it names above");
    }
}

bool run_oclgrind_child(cli_child *child, cli_child_work work, void *input, cli_call *call, anycl_error *err) {
    check_kinds skipped = run_skipped_checks(call);
    check_findings findings = {0};
    retries made = {0};
    *child = (cli_child){0};
    do {
        cli_child_free(child);
        check_findings_free(&findings);
        FILE *log = open_log(err);
        if (log && cli_child_run(child, work, input, 0, err)) run_read_findings(log, &findings, err);
        if (log) fclose(log);
    } while (!err->code && prepare_retry(&made, &findings, child, skipped, err));
    if (made.without_tracking && !findings.stopped && child->end != CLI_CHILD_CRASHED)
        cli_message("Oclgrind cannot track values through this program, so uninitialised reads are not checked");
    explain_failure(&made, child);
    report_findings(&findings, skipped, &child->error);
    check_findings_free(&findings);
    return !err->code;
}

void run_report_skipped_checks(cli_call *call, const char *device, run_outcomes *outcomes) {
    check_kinds skipped = run_skipped_checks(call);
    for (unsigned kind = 0; kind < CHECK_SKIPPABLE_COUNT; kind++) {
        if (!(skipped & 1U << kind)) continue;
        run_outcome outcome = {.device = device, .skipped = "turned off by --skip-check"};
        snprintf(outcome.name, sizeof outcome.name, "the %s check", check_kind_name(kind));
        cli_message("%s was %s", outcome.name, outcome.skipped);
        run_outcomes_add(outcomes, &outcome, call->err);
    }
}
