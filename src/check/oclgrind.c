/* Parsing and grouping Oclgrind's reports. Each starts with an unindented line that says what happened, and goes on
 * with indented lines such as "Kernel: blur" and "At line 12 (column 5) of k.cl:". */
#include "check/oclgrind.h"
#include <regex.h>
#include <stdlib.h>
#include <string.h>

/* One report. Its strings point into the log. */
typedef struct report {
    check_finding finding;
    bool fatal, awaits_cause; /* a fatal error gives its cause on the next unindented line */
    bool copies_struct;
    unsigned atomic_count; /* of the instructions that it quotes */
} report;

/* What follows `prefix` at the start of `text`, or NULL. */
static char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? (char *)text + strlen(prefix) : NULL;
}

static check_finding_kind kind_of(const report *given) {
    const char *what = given->finding.what;
    if (given->fatal) return strstr(what, "addrspacecast") ? CHECK_GENERIC_POINTER : CHECK_CANNOT_RUN;
    if (given->copies_struct && after(what, "Uninitialized value written")) return CHECK_PARTLY_UNSET_COPY;
    if (strstr(what, "data race")) return CHECK_DATA_RACE;
    if (strstr(what, "divergence")) return CHECK_DIVERGENCE;
    if (strcasestr(what, "uninitialized")) return CHECK_UNINITIALIZED_READ;
    if (after(what, "Invalid read") || after(what, "Invalid write") || strstr(what, "exceeds static array"))
        return CHECK_OUT_OF_BOUNDS;
    return CHECK_OTHER_FAULT;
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
    if (finding.kind == CHECK_DATA_RACE && given->atomic_count == 2) return;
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

/* A report quotes each instruction as LLVM prints it. cl/oclgrind/atomics.cl marks an atomic store as non-temporal. */
static void read_instruction(report *current, const char *line) {
    if (!strstr(line, ", !dbg !")) return;
    current->copies_struct |= strstr(line, "@llvm.memcpy") != NULL;
    const char *called = strstr(line, "@_Z");
    if (called) called += strspn(called, "@_Z0123456789");
    current->atomic_count += strstr(line, "!nontemporal") || (called && after(called, "atom"));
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
    return (report){.finding = {.what = line, .kernel = "", .report_count = 1}, .fatal = fatal, .awaits_cause = fatal};
}

/* The cause of a fatal error, with the feature named where Oclgrind's own words do not name it. */
static const char *plain_cause(const char *cause) {
    if (after(cause, "Unsupported float size: 2")) return "it lacks half arithmetic";
    if (after(cause, "Encountered trap")) return "it lacks the work_group_ collectives, and __builtin_trap";
    return cause;
}

bool check_oclgrind_parse(check_findings *findings, const char *log, size_t length, anycl_error *err) {
    anycl_arena scratch = {0};
    report current = {0};
    for (char *rest = anycl_arena_copy(&scratch, log, length, err), *line;
         !err->code && (line = strsep(&rest, "\n"));) {
        if (!*line || *line == '\t' || *line == ' ') {
            read_instruction(&current, line);
            read_detail(&current.finding, line + strspn(line, " \t"));
        } else if (current.awaits_cause) {
            current.finding.what = plain_cause(line);
            current.awaits_cause = false;
        } else if (after(line, "Oclgrind: ")) {
            findings->cut_short |= strstr(line, "suppressing further errors") != NULL;
        } else if (!after(line, "When creating")) {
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

const char *check_kind_name(check_finding_kind kind) {
    static const char *const names[CHECK_SKIPPABLE_COUNT] = {
        [CHECK_DATA_RACE] = "race",        [CHECK_SAME_VALUE] = "same-value",
        [CHECK_DIVERGENCE] = "divergence", [CHECK_UNINITIALIZED_READ] = "uninitialised",
        [CHECK_OUT_OF_BOUNDS] = "bounds",
    };
    return names[kind];
}

static bool matches(const char *text, const char *pattern) {
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0) return false;
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

void check_finding_weigh(check_finding *finding, const char *source) {
    static const char wide_type[] = "(char|short|int|long|float|double)(8|16)\\b";
    static const char literal_or_swizzle[] = "(8|16) *\\) *\\(|\\.(lo|hi|even|odd|[sS][[:xdigit:]]{2,})\\b";
    if (finding->kind == CHECK_UNINITIALIZED_READ && matches(source, wide_type) && matches(source, literal_or_swizzle))
        finding->kind = CHECK_DOUBTFUL_READ;
}

check_verdict check_finding_verdict(const check_finding *finding, check_kinds skipped) {
    if (skipped & 1U << finding->kind) return CHECK_IGNORED;
    return finding->kind == CHECK_PARTLY_UNSET_COPY || finding->kind == CHECK_DOUBTFUL_READ ? CHECK_WARNING
                                                                                            : CHECK_FAULT;
}

void check_finding_describe(const check_finding *finding, anycl_text *text) {
    static const char *const names[] = {
        [CHECK_DATA_RACE] = "data race",
        [CHECK_DIVERGENCE] = "barrier divergence",
        [CHECK_UNINITIALIZED_READ] = "uninitialised read",
        [CHECK_OUT_OF_BOUNDS] = "out-of-bounds access",
        [CHECK_CANNOT_RUN] = "Oclgrind cannot run this",
        [CHECK_GENERIC_POINTER] = "Oclgrind lacks generic pointers, which are used",
        [CHECK_OTHER_FAULT] = "fault",
        [CHECK_DOUBTFUL_READ] = "an uninitialised read, or Oclgrind's mistake about a vector of 8 or 16 lanes,",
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
