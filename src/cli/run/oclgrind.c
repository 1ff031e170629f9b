/* Starting the command again under Oclgrind, and turning its findings into the outcome of a run. */
#include "cli/run/oclgrind.h"
#include "check/oclgrind.h"
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define INSIDE "ANYCL_UNDER_OCLGRIND"
#define TRACKING "OCLGRIND_UNINITIALIZED" /* what oclgrind --uninitialized sets */

enum { MOST_FINDINGS = 6, FIELD_LENGTH = 256 };

/* The compiler's options, which name a file that stays open for the new process. */
static bool write_options(char options[FIELD_LENGTH], anycl_error *err) {
    int header = memfd_create("anycl header for Oclgrind", 0);
    /* The optimiser would remove some faults, such as a read of an uninitialised variable. */
    snprintf(options, FIELD_LENGTH, "-cl-opt-disable -include /proc/self/fd/%d", header);
    return (header >= 0 && dprintf(header, "%s", check_oclgrind_header) > 0) ||
           anycl_fail(err, ANYCL_ERROR_IO, "cannot create a header for Oclgrind: %s", strerror(errno));
}

bool run_oclgrind_enter(const cli_call *call, anycl_error *err) {
    if (getenv(INSIDE)) return true;
    char options[FIELD_LENGTH];
    if (!write_options(options, err)) return false;
    const char *const start[] = {"oclgrind",         "--data-races",    "--uninitialized",
                                 "--uniform-writes", "--build-options", options};
    size_t count = sizeof start / sizeof *start;
    char tool[PATH_MAX] = {0};
    if (readlink("/proc/self/exe", tool, sizeof tool - 1) < 0)
        return anycl_fail(err, ANYCL_ERROR_IO, "cannot find anycl's own file: %s", strerror(errno));
    const char **argv =
        (const char **)anycl_allocate(count + 4 + call->setting_count + call->operand_count, sizeof *argv, err);
    if (!argv) return false;
    memcpy((void *)argv, (const void *)start, sizeof start);
    argv[count++] = tool;
    argv[count++] = call->command->name;
    size_t first_setting = count;
    for (size_t i = 0; i < call->setting_count; i++) {
        const cli_setting *setting = &call->settings[i];
        const cli_option *option = call->command->options;
        while (option->name && strcmp(option->name, setting->name) != 0) option++;
        char *argument = NULL;
        bool valued = *setting->value || option->value;
        if (asprintf(&argument, "--%s%s%s", setting->name, valued ? "=" : "", setting->value) < 0) argument = NULL;
        if (!argument) anycl_fail(err, ANYCL_ERROR_MEMORY, "the host is out of memory");
        argv[count++] = argument;
    }
    argv[count++] = "--";
    for (size_t i = 0; i < call->operand_count; i++) argv[count++] = call->operands[i];
    if (!err->code && setenv(INSIDE, "1", 1) == 0) execvp(argv[0], (char *const *)argv);
    anycl_fail(err, ANYCL_ERROR_UNSUPPORTED,
               "--check needs Oclgrind, which did not start (%s). Install it with 'apt install oclgrind', or from "
               "https://github.com/jrprice/Oclgrind",
               strerror(errno));
    for (size_t i = 0; i < call->setting_count; i++) free((void *)argv[first_setting + i]);
    free((void *)argv);
    return false;
}

FILE *run_oclgrind_open_log(anycl_error *err) {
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

static void read_findings(FILE *log, check_findings *findings, anycl_error *err) {
    char *text = NULL;
    ssize_t length = getdelim(&text, &(size_t){0}, '\0', log);
    if (length > 0) check_oclgrind_parse(findings, text, (size_t)length, err);
    free(text);
}

static void describe(const check_finding *finding, anycl_text *text) {
    char source[FIELD_LENGTH] = "";
    if (finding->place_count) quote_line(source, finding->places[0].file, finding->places[0].line);
    check_finding_describe(finding, text);
    anycl_text_print(text, "%.200s", source);
}

/* Faults replace what `outcome` held. What may be a false alarm is only a warning. */
static void report_findings(const check_findings *findings, anycl_error *outcome) {
    anycl_text faults = {0}, warning = {0};
    size_t fault_count = 0;
    for (size_t i = 0; i < findings->list.count; i++) {
        const check_finding *finding = &findings->list.items[i];
        if (finding->kind == CHECK_PARTLY_UNSET_COPY) {
            anycl_text_free(&warning);
            check_finding_describe(finding, &warning);
        } else if (++fault_count <= MOST_FINDINGS) {
            if (fault_count > 1) anycl_text_print(&faults, "\n");
            describe(finding, &faults);
        }
    }
    if (warning.data) cli_message("warning: %s", warning.data);
    if (fault_count) {
        *outcome = (anycl_error){0};
        const char *text = anycl_text_get(&faults, outcome);
        if (text)
            anycl_fail(outcome, ANYCL_ERROR_DEVICE, "%s%s", text, fault_count > MOST_FINDINGS ? "\nand more" : "");
    }
    anycl_text_free(&faults);
    anycl_text_free(&warning);
}

bool run_oclgrind_read_log(FILE *log, anycl_error *outcome) {
    check_findings findings = {0};
    anycl_error failure = {0};
    read_findings(log, &findings, &failure);
    bool runs_again = findings.stopped && getenv(TRACKING);
    if (runs_again) {
        cli_message("Oclgrind cannot track values through this program, so uninitialised reads are not checked");
        unsetenv(TRACKING);
    } else {
        report_findings(&findings, outcome);
    }
    if (failure.code) anycl_fail(outcome, failure.code, "%s", failure.message);
    check_findings_free(&findings);
    return !runs_again;
}
