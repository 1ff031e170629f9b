/* --device: applying the selector in a child process, and naming the chosen devices to the layer. */
#include "cli/child.h"
#include "cli/exec/exec.h"
#include "layer/selection.h"
#include <string.h>

static bool look_alike(const anycl_device_info *a, const anycl_device_info *b) {
    return strcmp(a->name, b->name) == 0 && strcmp(a->platform, b->platform) == 0 &&
           strcmp(a->driver_version, b->driver_version) == 0;
}

/* The reply is a string for each chosen device, with its NUL. */
static void name_devices(void *selector, FILE *reply, anycl_error *err) {
    cli_child_doing("listing the devices");
    anycl_device_list *chosen = anycl_devices(selector, NULL, err), *all = anycl_devices("all", NULL, err);
    const anycl_device_info *device = NULL;
    for (size_t i = 0; all && (device = anycl_device_at(chosen, i)); i++) {
        size_t twins = 0;
        for (size_t before = 0; before < device->index; before++)
            twins += look_alike(anycl_device_at(all, before), device);
        fprintf(reply, SELECTION_FORMAT "%c", twins, device->platform, device->name, device->driver_version, '\0');
    }
    anycl_device_list_free(chosen);
    anycl_device_list_free(all);
}

static void prepare(exec_run *run) {
    const char *selector = cli_value(run->call, "device");
    if (!selector) return;
    anycl_error *err = run->call->err;
    cli_child child;
    if (cli_child_run(&child, name_devices, (void *)selector, 0, err) && child.error.code) {
        *err = child.error;
        run->call->misused = err->code == ANYCL_ERROR_ARGUMENT;
    }
    const char *names = child.reply;
    for (size_t at = 0; !err->code && at < child.reply_size; at += strlen(names + at) + 1)
        exec_set(run, SELECTION_SETTING, names + at);
    cli_child_free(&child);
    /* A program that uses anycl would look for that device among the chosen ones. */
    exec_setenv(run, "ANYCL_DEVICE", NULL);
}

static void conclude(exec_run *run) {
    if (exec_counter(run, "processes without the chosen device"))
        exec_note(run, JOURNAL_FINDING, "its loader lists other drivers than anycl's does; OCL_ICD_VENDORS sets both",
                  "the program could not be given the device that --device chose");
}

const exec_feature exec_device = {.prepare = prepare, .conclude = conclude};
