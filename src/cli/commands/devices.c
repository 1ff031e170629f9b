/* anycl devices */
#include "cli/pose_file.h"
#include "cli/session.h"
#include "io/json.h"
#include <stdio.h>
#include <string.h>

static int wider(int width, const char *text) { return (int)strlen(text) > width ? (int)strlen(text) : width; }

static void print_table(const anycl_device_list *devices, const anycl_device_info *chosen) {
    int name_width = 4, platform_width = 8;
    const anycl_device_info *device = NULL;
    for (size_t i = 0; (device = anycl_device_at(devices, i)); i++) {
        name_width = wider(name_width, device->name);
        platform_width = wider(platform_width, device->platform);
    }
    printf("  index  %-*s  %-11s  %-*s  units      memory  fp64  driver\n", name_width, "name", "class", platform_width,
           "platform");
    for (size_t i = 0; (device = anycl_device_at(devices, i)); i++)
        cli_print(stdout, "%c %5zu  %-*s  %-11s  %-*s  %5u  %6.1f GiB  %-4s  %s\n",
                  chosen && chosen->index == i ? '*' : ' ', device->index, name_width, device->name,
                  anycl_device_class_name(device->device_class), platform_width, device->platform,
                  device->compute_units, (double)device->traits->global_mem / (1 << 30),
                  device->traits->fp64 ? "yes" : "no", device->driver_version);
    for (size_t i = 0; (device = anycl_device_at(devices, i)); i++)
        if (*device->problem) printf("\nDevice %zu cannot run the built-in kernels: %s.\n", i, device->problem);
    if (chosen) puts("\n* the default; choose another with --device or ANYCL_DEVICE");
}

static void write_json(const anycl_device_list *devices, const anycl_device_info *chosen, anycl_error *err) {
    cJSON *array = cJSON_CreateArray();
    for (size_t i = 0; i < anycl_device_count(devices); i++) {
        cJSON *object = io_json_append(array);
        io_json_describe_device(object, anycl_device_at(devices, i));
        cJSON_AddBoolToObject(object, "default", chosen && chosen->index == i);
    }
    io_json_write(array, NULL, err);
}

static void run(cli_call *call) {
    anycl_device_list *devices = cli_devices(call, "all");
    if (!devices) return;
    /* A selector that matches nothing is reported after the list, which is what its user needs to see. */
    anycl_device_list *matches = cli_devices(call, cli_value(call, "device"));
    const anycl_device_info *chosen = anycl_device_at(matches, 0);
    for (size_t i = 1; i < anycl_device_count(matches); i++)
        if (anycl_device_at(matches, i)->rank < chosen->rank) chosen = anycl_device_at(matches, i);
    if (chosen && cli_flag(call, "write-pose"))
        io_json_write(cli_pose_describe(chosen, call->err), cli_value(call, "write-pose"), call->err);
    else if (cli_flag(call, "json"))
        write_json(devices, chosen, call->err);
    else
        print_table(devices, chosen);
    anycl_device_list_free(matches);
    anycl_device_list_free(devices);
}

const cli_command cli_command_devices = {
    .name = "devices",
    .summary = "list the OpenCL devices, and mark the default",
    .example = "anycl devices --json",
    .options = (const cli_option[]){{"json", NULL, "print a JSON array, with each device's traits", 0},
                                    {"device", "SELECTOR", "mark the device that this selector chooses", 'd'},
                                    {"write-pose", "FILE",
                                     "in place of the list, write that device's pose for anycl exec --pose", 0},
                                    {0}},
    .run = run,
};
