/* Finding the layer, and telling the program's OpenCL loader about it. */
#include "base/system.h"
#include "base/text.h"
#include "cli/exec/exec.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LAYER_FILE "libanycl-layer.so"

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

/* The first layer in the list is nearest the driver, so the user's own layers see the device as the program does. */
static void add_layer(exec_run *run, const char *layer) {
    const char *others = exec_getenv(run, "OPENCL_LAYERS");
    anycl_text list = {0};
    anycl_text_print(&list, "%s%s%s", layer, others && *others ? ":" : "", others ? others : "");
    exec_setenv(run, "OPENCL_LAYERS", anycl_text_get(&list, run->call->err));
    anycl_text_free(&list);
}

static void prepare(exec_run *run) {
    char layer[PATH_MAX];
    if (find_layer(layer, run->call->err)) add_layer(run, layer);
}

const exec_feature exec_loader = {.prepare = prepare};
