/* One run of `anycl exec`, and what the tool's side of each feature can do with it.
 *
 * A feature's options are rows of the table in commands/exec.c, and reach the layer by themselves (see layer_setting
 * in layer/layer.h). A feature that has work to do in the tool as well defines an exec_feature in a file of this
 * folder, and lists it in commands/exec.c. */
#ifndef ANYCL_CLI_EXEC_EXEC_H
#define ANYCL_CLI_EXEC_EXEC_H

#include "base/array.h"
#include "cli/command.h"
#include "layer/journal.h"
#include <limits.h>

typedef struct exec_run {
    cli_call *call; /* its operands are the program and its arguments */
    journal *journal;
    char folder[PATH_MAX];           /* a private folder, which is removed with its contents after the run */
    ANYCL_ARRAY(char *) environment; /* the program's, as NAME=VALUE */
    int wait_status;                 /* how the program ended, as waitpid gives it */
    double end_ms;
    struct {
        char process[32], driver[NAME_MAX]; /* empty unless a driver was loaded where the layer was not */
        bool lost_variables;
    } unseen;
} exec_run;

/* Either function may be NULL. Both are called whether or not the feature's options were given. */
typedef struct exec_feature {
    /* Before the program starts; an error in run->call->err prevents that. It must not call OpenCL in this process,
     * whose driver would take over signals and start threads: cli/child.h has a way to do so in another. */
    void (*prepare)(exec_run *run);
    /* After the program has ended, however it ended, and before the findings are printed. */
    void (*conclude)(exec_run *run);
} exec_feature;

/* Creates the folder and the journal, and copies the environment and the options. Call exec_close even if it fails. */
bool exec_open(exec_run *run, cli_call *call);
void exec_close(exec_run *run);

/* Adds a setting for the layer, after any of the same name. */
void exec_set(exec_run *run, const char *name, const char *value);

/* The program's environment, which is a copy of the tool's. A NULL value removes a variable. */
const char *exec_getenv(const exec_run *run, const char *name);
void exec_setenv(exec_run *run, const char *name, const char *value);

/* Turns off the caches of binaries in libraries that are known to have one, so that their programs come as source. */
void exec_ask_for_source(exec_run *run);

/* The value of a layer_counter. */
uint64_t exec_counter(const exec_run *run, const char *name);

/* As layer_note, for what the tool itself finds. */
void exec_note(exec_run *run, journal_kind kind, const char *detail, const char *title_format, ...)
    __attribute__((format(printf, 4, 5)));

extern const exec_feature exec_profile;
extern const exec_feature exec_capture, exec_oclgrind;

/* --device, --pose and --fail. */
extern const exec_feature exec_device, exec_pose, exec_fail;

/* Puts the layer in the program's environment. It comes after the features, which may choose the drivers. */
extern const exec_feature exec_loader;

#endif
