/* Oclgrind's log is a series of reports. Each starts with an unindented line that says what happened, and has indented
 * lines such as "Kernel: blur" and "At line 12 (column 5) of k.cl:". */
#include "cli/run/check.h"
#include "cli/run/request.h"
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define INSIDE "ANYCL_UNDER_OCLGRIND"
#define TRACKING "OCLGRIND_UNINITIALIZED" /* what oclgrind --uninitialized sets */

enum { MOST_FINDINGS = 6, FINDING_LENGTH = 900, FIELD_LENGTH = 256 };

/* Oclgrind gives up tracking values at a built-in that writes through a private pointer. These write for themselves.
 * They are macros so that a finding keeps the user's line, and they leave alone a user's fract of one argument. */
static const char stand_ins[] = "#define ANYCL_WITH(x, whole, result) ({ __typeof__(+(x)) anycl_x = (x), anycl_w = "
                                "whole, anycl_0 = 0, anycl_1 = 1; result; })\n"
                                "#define sincos(x, c) ANYCL_WITH(x, *(c) = cos(anycl_x), sin(anycl_x))\n"
                                "#define modf(x, w) ANYCL_WITH(x, *(w) = trunc(anycl_x), copysign(isinf(anycl_x) ? "
                                "anycl_0 : anycl_x - anycl_w, anycl_x))\n"
                                "#define ANYCL_FRACT(x, w) ANYCL_WITH(x, *(w) = floor(anycl_x), \\\n"
                                "    (isinf(anycl_x) | (anycl_x == anycl_0)) ? copysign(anycl_0, anycl_x) : anycl_x - "
                                "anycl_w == anycl_1 ? nextafter(anycl_1, anycl_0) : anycl_x - anycl_w)\n"
                                "#define ANYCL_THIRD(a, b, c, ...) c\n"
                                "#define fract(...) ANYCL_THIRD(__VA_ARGS__, ANYCL_FRACT, (fract), 0)(__VA_ARGS__)\n";

/* The compiler's options, which name a file that stays open for the new process. */
static bool write_options(char options[FIELD_LENGTH], anycl_error *err) {
    int header = memfd_create("anycl stand-ins", 0);
    /* The optimiser would remove some faults, such as a read of an uninitialised variable. */
    snprintf(options, FIELD_LENGTH, "-cl-opt-disable -include /proc/self/fd/%d", header);
    return (header >= 0 && dprintf(header, "%s", stand_ins) > 0) ||
           cli_fail(err, ANYCL_ERROR_IO, "cannot create a header for Oclgrind: %s", strerror(errno));
}

bool run_check_enter(const cli_call *call, anycl_error *err) {
    if (getenv(INSIDE)) return true;
    char options[FIELD_LENGTH];
    if (!write_options(options, err)) return false;
    const char *const start[] = {"oclgrind",         "--data-races",    "--uninitialized",
                                 "--uniform-writes", "--build-options", options};
    size_t count = sizeof start / sizeof *start;
    char tool[PATH_MAX] = {0};
    if (readlink("/proc/self/exe", tool, sizeof tool - 1) < 0)
        return cli_fail(err, ANYCL_ERROR_IO, "cannot find anycl's own file: %s", strerror(errno));
    const char **words =
        (const char **)cli_allocate(count + 4 + call->setting_count + call->operand_count, sizeof *words, err);
    if (!words) return false;
    memcpy((void *)words, (const void *)start, sizeof start);
    words[count++] = tool;
    words[count++] = call->command->name;
    size_t first_setting = count;
    for (size_t i = 0; i < call->setting_count; i++) {
        const cli_setting *setting = &call->settings[i];
        const cli_option *option = call->command->options;
        while (option->name && strcmp(option->name, setting->name) != 0) option++;
        char *word = NULL;
        bool valued = *setting->value || option->value;
        if (asprintf(&word, "--%s%s%s", setting->name, valued ? "=" : "", setting->value) < 0) word = NULL;
        if (!word) cli_fail(err, ANYCL_ERROR_MEMORY, "the host is out of memory");
        words[count++] = word;
    }
    words[count++] = "--";
    for (size_t i = 0; i < call->operand_count; i++) words[count++] = call->operands[i];
    if (!err->code && setenv(INSIDE, "1", 1) == 0) execvp(words[0], (char *const *)words);
    cli_fail(err, ANYCL_ERROR_UNSUPPORTED,
             "--check needs Oclgrind, which did not start (%s). Install it with 'apt install oclgrind', or from "
             "https://github.com/jrprice/Oclgrind",
             strerror(errno));
    for (size_t i = 0; i < call->setting_count; i++) free((void *)words[first_setting + i]);
    free((void *)words);
    return false;
}

FILE *run_check_open_log(anycl_error *err) {
    FILE *log = tmpfile();
    char path[FIELD_LENGTH];
    if (log && snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(log)) > 0 && setenv("OCLGRIND_LOG", path, 1) == 0)
        return log;
    cli_fail(err, ANYCL_ERROR_IO, "cannot create a file for Oclgrind's log: %s", strerror(errno));
    if (log) fclose(log);
    return NULL;
}

typedef struct report {
    char what[FIELD_LENGTH], kernel[FIELD_LENGTH];
    char files[2][PATH_MAX]; /* a race and a divergence have two places */
    unsigned long lines[2];
    size_t place_count;
} report;

typedef struct findings {
    char texts[MOST_FINDINGS][FINDING_LENGTH];
    size_t count;
    bool more, fatal;
    char doubt[FINDING_LENGTH];
} findings;

static const char *kind_of(const char *what) {
    if (strstr(what, "data race")) return "data race";
    if (strstr(what, "divergence")) return "barrier divergence";
    if (strcasestr(what, "uninitialized")) return "uninitialised read";
    if (run_after(what, "Invalid read") || run_after(what, "Invalid write") || strstr(what, "exceeds static array"))
        return "out-of-bounds access";
    return strstr(what, "FATAL") ? "Oclgrind cannot run this" : "fault";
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

/* Reports that differ only in their addresses and work-items are one finding. */
static void add_finding(findings *found, const report *given) {
    if (!*given->what) return;
    char text[FINDING_LENGTH], place[FIELD_LENGTH] = "", other[FIELD_LENGTH] = "", source[FIELD_LENGTH] = "";
    if (given->place_count) {
        snprintf(place, sizeof place, "%.200s:%lu: ", given->files[0], given->lines[0]);
        quote_line(source, given->files[0], given->lines[0]);
    }
    if (given->place_count > 1 && (given->lines[0] != given->lines[1] || strcmp(given->files[0], given->files[1]) != 0))
        snprintf(other, sizeof other, ", with %.200s:%lu", given->files[1], given->lines[1]);
    const char *address = strstr(given->what, " address");
    int length = address ? (int)(address - given->what) : (int)strlen(given->what);
    snprintf(text, sizeof text, "%.220s%s%s%.60s%.220s (%.*s)%.200s", place, kind_of(given->what),
             *given->kernel ? " in " : "", given->kernel, other, length > 90 ? 90 : length, given->what, source);
    found->fatal |= run_after(given->what, "FATAL") != NULL;
    /* Oclgrind says this of a struct that is copied with a member unset, and takes a float3's padding for one. */
    if (run_after(given->what, "Uninitialized value written to private memory")) {
        snprintf(found->doubt, sizeof found->doubt,
                 "%sa struct is copied with a member, or a 3-vector's padding, unset", place);
        return;
    }
    for (size_t i = 0; i < found->count; i++)
        if (strcmp(found->texts[i], text) == 0) return;
    if (found->count == MOST_FINDINGS)
        found->more = true;
    else
        memcpy(found->texts[found->count++], text, sizeof text);
}

static void read_detail(report *current, char *line) {
    const char *kernel = run_after(line, "Kernel: "), *number = run_after(line, "At line ");
    const char *file = number ? strstr(number, " of ") : NULL;
    if (kernel) snprintf(current->kernel, sizeof current->kernel, "%s", kernel + strspn(kernel, " "));
    if (!file || current->place_count == 2) return;
    current->lines[current->place_count] = strtoul(number, NULL, 10);
    line[strlen(line) - 1] = '\0'; /* the colon */
    snprintf(current->files[current->place_count++], PATH_MAX, "%s", file + strlen(" of "));
}

static void read_findings(FILE *log, findings *found) {
    report current = {0};
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, log) >= 0) {
        line[strcspn(line, "\n")] = '\0';
        if (!*line || *line == '\t' || *line == ' ') {
            read_detail(&current, line + strspn(line, " \t"));
        } else if (run_after(current.what, "OCLGRIND FATAL")) {
            snprintf(current.what, sizeof current.what, "FATAL: %s", line); /* the cause follows, unindented */
        } else if (!run_after(line, "Oclgrind: ") && !run_after(line, "When creating")) {
            add_finding(found, &current);
            current = (report){0};
            snprintf(current.what, sizeof current.what, "%s", line);
        }
    }
    add_finding(found, &current);
    free(line);
}

bool run_check_read_log(FILE *log, anycl_error *verdict) {
    findings found = {0};
    read_findings(log, &found);
    if (found.fatal && getenv(TRACKING)) {
        fprintf(stderr,
                "anycl: Oclgrind cannot track values through this program, so uninitialised reads are not checked\n");
        unsetenv(TRACKING);
        return false;
    }
    if (*found.doubt) fprintf(stderr, "anycl: warning: %s\n", found.doubt);
    if (!found.count) return true;
    char all[sizeof found.texts + 64] = "";
    size_t length = 0;
    for (size_t i = 0; i < found.count; i++)
        length += (size_t)snprintf(all + length, sizeof all - length, "%s%s", i ? "\n" : "", found.texts[i]);
    *verdict = (anycl_error){0};
    cli_fail(verdict, ANYCL_ERROR_DEVICE, "%s%s", all, found.more ? "\nand more" : "");
    return true;
}
