/* The tool's side of --check: making Oclgrind the program's only driver, and turning its logs into findings. The
 * `oclgrind` command would take the place of the loader, and so of the layer, so its driver is used directly. */
#include "cli/run/oclgrind.h"
#include "base/system.h"
#include "cli/exec/exec.h"
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DRIVER_FILE "liboclgrind-rt-icd.so"

enum { PATH_LENGTH = PATH_MAX + 64 };

static const char *path_in(const exec_run *run, const char *name, char path[PATH_LENGTH]) {
    snprintf(path, PATH_LENGTH, "%s/oclgrind/%s", run->folder, name);
    return path;
}

/* It is installed in a folder of libraries beside that of the command. */
static bool find_driver(char driver[PATH_MAX], anycl_error *err) {
    static const char *const places[] = {"lib/oclgrind", "lib", "lib64"};
    for (const char *at = getenv("PATH"); at && *at; at += strcspn(at, ":"), at += *at == ':') {
        char candidate[PATH_LENGTH], command[PATH_MAX];
        snprintf(candidate, sizeof candidate, "%.*s/oclgrind", (int)strcspn(at, ":"), at);
        if (!realpath(candidate, command)) continue;
        *strrchr(command, '/') = '\0';
        for (size_t i = 0; i < ANYCL_COUNT_OF(places); i++) {
            snprintf(candidate, sizeof candidate, "%s/../%s/" DRIVER_FILE, command, places[i]);
            if (realpath(candidate, driver)) return true;
        }
    }
    return anycl_fail(err, ANYCL_ERROR_UNSUPPORTED,
                      "--check needs Oclgrind with its " DRIVER_FILE
                      ". Install it with 'apt install oclgrind', or from https://github.com/jrprice/Oclgrind");
}

static void set_variable(void *run, const char *name, const char *value) { exec_setenv(run, name, value); }

static void prepare(exec_run *run) {
    anycl_error *err = run->call->err;
    check_kinds skipped = run_skipped_checks(run->call);
    char driver[PATH_MAX], path[PATH_LENGTH];
    if (!cli_flag(run->call, "check")) return;
    if (cli_flag(run->call, "device"))
        cli_misuse(run->call, "--check runs on Oclgrind's own device, so it takes no --device");
    if (err->code || !find_driver(driver, err) || !anycl_make_folder(path_in(run, "", path), err)) return;
    exec_set(run, "check-folder", path);
    exec_setenv(run, "OCL_ICD_VENDORS", path);
    exec_setenv(run, "OCL_ICD_FILENAMES", NULL);
    anycl_replace_file(path_in(run, "oclgrind.icd", path), driver, strlen(driver), err);
    exec_setenv(run, "OCLGRIND_LOG", path_in(run, "log", path));
    int header = open(path_in(run, "header.cl", path), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    check_oclgrind_write_header(header, err);
    if (header >= 0) close(header);
    check_oclgrind_configure(skipped, path, set_variable, run);
    /* Libraries let several work-items store one value to one place, which does no harm on any device. */
    exec_setenv(run, "OCLGRIND_UNIFORM_WRITES", "0");
    /* With Oclgrind's own limit of 1,000, one fault in a kernel of any size would hide those of later kernels. */
    if (!exec_getenv(run, "OCLGRIND_MAX_ERRORS")) exec_setenv(run, "OCLGRIND_MAX_ERRORS", "20000");
    exec_ask_for_source(run);
}

static void note_finding(exec_run *run, const check_finding *finding, journal_kind kind) {
    anycl_text text = {0};
    run_describe_finding(finding, &text);
    if (anycl_text_get(&text, run->call->err)) {
        char *quoted_line = text.data, *title = strsep(&quoted_line, "\n");
        exec_note(run, kind, quoted_line ? quoted_line + strspn(quoted_line, " ") : NULL, "%s", title);
    }
    anycl_text_free(&text);
}

/* Scans and reductions carry unset values through the unused end of local memory. Oclgrind follows such a value, and
 * reports it again if it reaches a buffer, a branch or an address. */
static bool only_moves_unset_value(const check_finding *finding) {
    return strcmp(finding->what, "Uninitialized value written to local memory") == 0;
}

static void read_logs(const exec_run *run, check_findings *findings) {
    for (uint64_t i = 0, count = exec_counter(run, "Oclgrind logs"); i < count; i++) {
        char name[32], path[PATH_LENGTH];
        snprintf(name, sizeof name, "%" PRIu64 ".log", i);
        FILE *log = fopen(path_in(run, name, path), "re");
        if (!log) continue;
        run_read_findings(log, findings, run->call->err);
        fclose(log);
    }
}

static void conclude(exec_run *run) {
    if (!cli_flag(run->call, "check")) return;
    check_findings findings = {0};
    check_kinds skipped = run_skipped_checks(run->call);
    /* The findings name the copies of the sources without their folder. */
    char folder[PATH_LENGTH];
    int home = open(".", O_PATH | O_CLOEXEC);
    bool moved = home >= 0 && chdir(path_in(run, "", folder)) == 0;
    read_logs(run, &findings);
    for (size_t i = 0; i < findings.list.count; i++) {
        check_verdict verdict = check_finding_verdict(&findings.list.items[i], skipped);
        if (verdict != CHECK_IGNORED && !only_moves_unset_value(&findings.list.items[i]))
            note_finding(run, &findings.list.items[i], verdict == CHECK_FAULT ? JOURNAL_FINDING : JOURNAL_WARNING);
    }
    if (moved && fchdir(home) != 0) anycl_fail(run->call->err, ANYCL_ERROR_IO, "cannot return to the working folder");
    if (home >= 0) close(home);
    if (findings.stopped && !(skipped & 1U << CHECK_UNINITIALIZED_READ))
        exec_note(run, JOURNAL_WARNING, "with --skip-check uninitialised it may get further",
                  "Oclgrind stopped a kernel, so the program's results are wrong");
    if (findings.cut_short)
        exec_note(run, JOURNAL_WARNING, "OCLGRIND_MAX_ERRORS raises that limit",
                  "Oclgrind reached its limit of reports, so later faults were not seen");
    check_findings_free(&findings);
}

const exec_feature exec_oclgrind = {.prepare = prepare, .conclude = conclude};
