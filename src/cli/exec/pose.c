/* --pose: reading the pose, so that a mistake in it stops the run, and handing it to the layer. */
#include "base/system.h"
#include "cli/exec/exec.h"
#include "cli/pose_file.h"
#include <stdio.h>

static void prepare(exec_run *run) {
    const char *name = cli_value(run->call, "pose");
    if (!name) return;
    anycl_error *err = run->call->err;
    pose wanted;
    if (!cli_pose_read(&wanted, name, err)) run->call->misused = err->code == ANYCL_ERROR_ARGUMENT;
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/pose", run->folder);
    if (anycl_replace_file(path, &wanted, sizeof wanted, err)) exec_set(run, "compiled pose", path);
    /* pocl 7 miscompiles some barriers without this, and a program that knows so can no longer tell that it has pocl.
     */
    if (!exec_getenv(run, "POCL_PREGION_VALUE_REMAT")) exec_setenv(run, "POCL_PREGION_VALUE_REMAT", "0");
}

const exec_feature exec_pose = {.prepare = prepare};
