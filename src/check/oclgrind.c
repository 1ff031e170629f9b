/* Parsing and grouping Oclgrind's reports. Each starts with an unindented line that says what happened, and goes on
 * with indented lines such as "Kernel: blur" and "At line 12 (column 5) of k.cl:". */
#include "check/oclgrind.h"
#include <stdlib.h>
#include <string.h>

/* They are macros so that a finding keeps the user's line. A user's own fract of one argument is left alone. */
const char check_oclgrind_header[] =
    "#define ANYCL_WITH(x, whole, result) ({ __typeof__(+(x)) anycl_x = (x), anycl_w = "
    "whole, anycl_0 = 0, anycl_1 = 1; result; })\n"
    "#define sincos(x, c) ANYCL_WITH(x, *(c) = cos(anycl_x), sin(anycl_x))\n"
    "#define modf(x, w) ANYCL_WITH(x, *(w) = trunc(anycl_x), copysign(isinf(anycl_x) ? "
    "anycl_0 : anycl_x - anycl_w, anycl_x))\n"
    "#define ANYCL_FRACT(x, w) ANYCL_WITH(x, *(w) = floor(anycl_x), \\\n"
    "    (isinf(anycl_x) | (anycl_x == anycl_0)) ? copysign(anycl_0, anycl_x) : anycl_x - "
    "anycl_w == anycl_1 ? nextafter(anycl_1, anycl_0) : anycl_x - anycl_w)\n"
    "#define ANYCL_THIRD(a, b, c, ...) c\n"
    "#define fract(...) ANYCL_THIRD(__VA_ARGS__, ANYCL_FRACT, (fract), 0)(__VA_ARGS__)\n";

/* One report. Its strings point into the log. */
typedef struct report {
    check_finding finding;
    bool fatal, awaits_cause; /* a fatal error gives its cause on the next unindented line */
} report;

/* What follows `prefix` at the start of `text`, or NULL. */
static char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? (char *)text + strlen(prefix) : NULL;
}

static check_finding_kind kind_of(const report *given) {
    const char *what = given->finding.what;
    if (after(what, "Uninitialized value written to private memory")) return CHECK_PARTLY_UNSET_COPY;
    if (strstr(what, "data race")) return CHECK_DATA_RACE;
    if (strstr(what, "divergence")) return CHECK_DIVERGENCE;
    if (strcasestr(what, "uninitialized")) return CHECK_UNINITIALIZED_READ;
    if (after(what, "Invalid read") || after(what, "Invalid write") || strstr(what, "exceeds static array"))
        return CHECK_OUT_OF_BOUNDS;
    return given->fatal ? CHECK_CANNOT_RUN : CHECK_OTHER_FAULT;
}

static bool same_place(check_place a, check_place b) { return a.line == b.line && strcmp(a.file, b.file) == 0; }

static bool same_finding(const check_finding *a, const check_finding *b) {
    bool same = a->place_count == b->place_count && strcmp(a->what, b->what) == 0 && strcmp(a->kernel, b->kernel) == 0;
    for (size_t i = 0; same && i < a->place_count; i++) same = same_place(a->places[i], b->places[i]);
    return same;
}

static const char *keep(check_findings *findings, const char *text, anycl_error *err) {
    return anycl_arena_copy(&findings->strings, text, strlen(text), err);
}

static void add_report(check_findings *findings, const report *given, anycl_error *err) {
    check_finding finding = given->finding;
    if (!finding.what) return;
    finding.kind = kind_of(given);
    findings->stopped |= given->fatal;
    for (size_t i = 0; i < findings->list.count; i++) {
        if (!same_finding(&findings->list.items[i], &finding)) continue;
        findings->list.items[i].report_count++;
        return;
    }
    finding.what = keep(findings, finding.what, err);
    finding.kernel = keep(findings, finding.kernel, err);
    for (size_t i = 0; i < finding.place_count; i++)
        finding.places[i].file = keep(findings, finding.places[i].file, err);
    (void)ANYCL_APPEND(&findings->list, finding, err);
}

static void read_detail(check_finding *finding, char *line) {
    char *kernel = after(line, "Kernel: "), *number = after(line, "At line ");
    char *file = number ? strstr(number, " of ") : NULL;
    if (kernel) finding->kernel = kernel + strspn(kernel, " ");
    if (!file || finding->place_count == ANYCL_COUNT_OF(finding->places)) return;
    if (line[strlen(line) - 1] == ':') line[strlen(line) - 1] = '\0';
    check_place place = {file + strlen(" of "), strtoul(number, NULL, 10)};
    if (!finding->place_count || !same_place(place, finding->places[0]))
        finding->places[finding->place_count++] = place;
}

static report start_report(char *line) {
    char *address = strstr(line, " address");
    if (address) *address = '\0';
    bool fatal = after(line, "OCLGRIND FATAL") != NULL;
    return (report){{.what = line, .kernel = "", .report_count = 1}, fatal, fatal};
}

bool check_oclgrind_parse(check_findings *findings, const char *log, size_t length, anycl_error *err) {
    anycl_arena scratch = {0};
    report current = {0};
    for (char *rest = anycl_arena_copy(&scratch, log, length, err), *line;
         !err->code && (line = strsep(&rest, "\n"));) {
        if (!*line || *line == '\t' || *line == ' ') {
            read_detail(&current.finding, line + strspn(line, " \t"));
        } else if (current.awaits_cause) {
            current.finding.what = line;
            current.awaits_cause = false;
        } else if (!after(line, "Oclgrind: ") && !after(line, "When creating")) {
            add_report(findings, &current, err);
            current = start_report(line);
        }
    }
    add_report(findings, &current, err);
    anycl_arena_free(&scratch);
    return !err->code;
}

void check_findings_free(check_findings *findings) {
    free(findings->list.items);
    anycl_arena_free(&findings->strings);
    *findings = (check_findings){0};
}

void check_finding_describe(const check_finding *finding, anycl_text *text) {
    static const char *const names[] = {
        [CHECK_DATA_RACE] = "data race",
        [CHECK_DIVERGENCE] = "barrier divergence",
        [CHECK_UNINITIALIZED_READ] = "uninitialised read",
        [CHECK_OUT_OF_BOUNDS] = "out-of-bounds access",
        [CHECK_CANNOT_RUN] = "Oclgrind cannot run this",
        [CHECK_OTHER_FAULT] = "fault",
        [CHECK_PARTLY_UNSET_COPY] = "a struct is copied with a member, or a 3-vector's padding, unset",
    };
    const check_place *places = finding->places;
    if (finding->place_count) anycl_text_print(text, "%.200s:%lu: ", places[0].file, places[0].line);
    anycl_text_print(text, "%s", names[finding->kind]);
    if (finding->kind == CHECK_PARTLY_UNSET_COPY) return;
    if (*finding->kernel) anycl_text_print(text, " in %.60s", finding->kernel);
    if (finding->place_count > 1) anycl_text_print(text, ", with %.200s:%lu", places[1].file, places[1].line);
    anycl_text_print(text, " (%s%.90s)", finding->kind == CHECK_CANNOT_RUN ? "FATAL: " : "", finding->what);
}
