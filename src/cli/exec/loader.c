/* Finding the layer, and telling the program's OpenCL loader about it. */
#include "base/system.h"
#include "base/text.h"
#include "cli/exec/exec.h"
#include "layer/drivers.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Beside the tool, as in the build folder; where it is installed; or in a folder of libraries beside the tool's. */
static bool find_layer(char path[PATH_MAX], anycl_error *err) {
    static const char *const folders[] = {".", ANYCL_INSTALLED_LAYER_FOLDER, "../lib"};
    char tool[PATH_MAX] = "", candidate[2 * PATH_MAX];
    if (realpath("/proc/self/exe", tool)) *strrchr(tool, '/') = '\0';
    for (size_t i = 0; i < ANYCL_COUNT_OF(folders); i++) {
        snprintf(candidate, sizeof candidate, "%s/%s/" LAYER_FILE, tool, folders[i]);
        if (realpath(candidate, path)) return true;
    }
    return anycl_fail(err, ANYCL_ERROR_IO, "cannot find " LAYER_FILE ", which belongs in %s or in %s/%s", tool, tool,
                      ANYCL_INSTALLED_LAYER_FOLDER);
}

/* Puts the layer first in a list of libraries, in place of any copy that an outer `anycl exec` put there. */
static void put_first(exec_run *run, const char *variable, const char *layer) {
    anycl_text list = {0};
    anycl_text_print(&list, "%s", layer);
    for (const char *other = exec_getenv(run, variable), *end; other && *other; other = end + (*end == ':')) {
        end = strchrnul(other, ':');
        if (!layer_is_own_file(other, end)) anycl_text_print(&list, ":%.*s", (int)(end - other), other);
    }
    exec_setenv(run, variable, anycl_text_get(&list, run->call->err));
    anycl_text_free(&list);
}

static void prepare(exec_run *run) {
    char layer[PATH_MAX];
    if (!find_layer(layer, run->call->err)) return;
    if (strchr(layer, ':'))
        anycl_fail(run->call->err, ANYCL_ERROR_IO, "a loader cannot be given %s, because that path has a colon", layer);
    /* The first layer is nearest the driver, so the user's own layers see the device as the program does. */
    put_first(run, "OPENCL_LAYERS", layer);
    /* This is for loaders that ignore layers: see layer/fallback.c. */
    put_first(run, "OCL_ICD_FILENAMES", layer);
}

const exec_feature exec_loader = {.prepare = prepare};
