/* anycl exec: runs another program with the layer of src/layer/ between it and its OpenCL driver. */
#include "cli/exec/exec.h"
#include "cli/exec/findings.h"
#include "cli/exec/process.h"
#include "cli/message.h"
#include "cli/run/oclgrind.h"
#include "io/output.h"
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>

static const cli_option options[] = {
    {"require-kernels", NULL, "fail if no kernel was launched, and say why", 0},
    {"profile", NULL, "print where the time went, the objects that leaked and the calls that failed", 0},
    {"profile-json", "FILE", "write the same as JSON", 0},
    {"trace", "FILE", "write a timeline as Chrome trace events, for Perfetto", 0},
    {"guard", NULL, "find writes outside buffers, at native speed", 0},
    {"check", NULL, "look for races, divergence and bad accesses, with Oclgrind", 0},
    RUN_SKIP_CHECK_OPTION,
    {"capture", "FOLDER", "save the first launch of each kernel, for anycl replay", 0},
    {"capture-kernel", "NAME[:N]", "save this launch instead; N may also be FIRST-LAST or all", 0},
    {"capture-limit", "MIB", "the most that a capture may take (default 256)", 0},
    {"device", "SELECTOR", "let the program see this device alone", 'd'},
    {"pose", "NAME", "present the device as a GPU of this kind: minimal, clvk, intel-igpu, amd-rdna or a file", 0},
    {"fail", "CALL[:N]", "make an OpenCL call fail, every time or the Nth; may be repeated", 0},
    {"junit", "FILE", "write the findings as JUnit XML, for a CI system", 0},
    {0},
};

/* They prepare and conclude in this order. */
static const exec_feature *const features[] = {
    &exec_oclgrind, &exec_fail, &exec_pose, &exec_device, &exec_profile, &exec_capture, &exec_loader,
};

/* A report that cannot be written is better refused before a long run. A pipe is left alone, because its reader would
 * take the trial for the whole report. */
static void try_outputs(cli_call *call) {
    static const char *const names[] = {"profile-json", "trace", "junit"};
    for (size_t i = 0; i < ANYCL_COUNT_OF(names); i++) {
        const char *path = cli_value(call, names[i]);
        struct stat status;
        if (path && (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))) io_output(path, call->err);
    }
    io_outputs_discard();
}

static size_t run_and_report(exec_run *run) {
    try_outputs(run->call);
    for (size_t i = 0; i < ANYCL_COUNT_OF(features); i++)
        if (features[i]->prepare && !run->call->err->code) features[i]->prepare(run);
    if (!exec_run_program(run)) return 0;
    for (size_t i = 0; i < ANYCL_COUNT_OF(features); i++)
        if (features[i]->conclude) features[i]->conclude(run);
    size_t finding_count = exec_report_findings(run);
    io_outputs_commit(run->call->err);
    return finding_count;
}

static void run_exec(cli_call *call) {
    if (!call->operand_count) {
        cli_misuse(call, "name the program to run, after --");
        return;
    }
    exec_run run;
    size_t finding_count = exec_open(&run, call) ? run_and_report(&run) : 0;
    exec_close(&run);
    if (run.wait_status == 0 && !finding_count) return;
    /* The exit status is not one that main() would give. */
    if (call->err->code) cli_message("%s", call->err->message);
    exec_end_like(run.wait_status ? run.wait_status : W_EXITCODE(EXIT_FAILURE, 0));
}

const cli_command cli_command_exec = {
    .name = "exec",
    .summary = "test, profile and debug another OpenCL program, unmodified",
    .operands = "-- PROGRAM [ARGUMENT...]",
    .details = "The program's streams, signals and exit status pass through, and the report goes to standard error.\n"
               "A finding makes the status 1 where the program's was 0.",
    .example = "anycl exec --require-kernels -- ctest",
    .options = options,
    .run = run_exec,
};
