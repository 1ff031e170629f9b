/* Reading a pose, whose grammar is in driver.h. */
#include "driver/objects.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The loader asks for the platforms once, so all are always listed, and those that a pose leaves out are empty. */
struct _cl_platform_id platforms[MAX_PLATFORMS];

static bool is(const char *a, const char *b) { return strcmp(a, b) == 0; }

static uint64_t read_size(const char *text) {
    char *suffix = NULL;
    uint64_t number = strtoull(text, &suffix, 10);
    static const char *const units[] = {"", "K", "M", "G"};
    for (unsigned i = 0; i < 4 && suffix != text; i++)
        if (is(suffix, units[i])) return number << 10 * i;
    broken_rule("a setting of the pose is not a number");
}

static void apply_setting(cl_device_id device, const char *name, const char *value) {
#define TEXT(field)                                                                                                    \
    { #field, device->field, NULL }
#define NUMBER(field)                                                                                                  \
    { #field, NULL, &device->field }
    const struct {
        const char *name;
        char *text;
        uint64_t *number;
    } settings[] = {{"platform", device->platform->name, NULL},
                    TEXT(name),
                    TEXT(vendor),
                    TEXT(version),
                    TEXT(times),
                    TEXT(binaries),
                    TEXT(skip_kernel),
                    NUMBER(units),
                    NUMBER(max_group),
                    NUMBER(kernel_group),
                    NUMBER(local_mem),
                    NUMBER(max_alloc),
                    NUMBER(global_mem),
                    NUMBER(free_mem),
                    NUMBER(alignment),
                    NUMBER(cache),
                    NUMBER(fp64),
                    NUMBER(images),
                    NUMBER(fail_command),
                    NUMBER(late)};
    for (size_t i = 0; value && i < sizeof settings / sizeof *settings; i++) {
        if (!is(name, settings[i].name)) continue;
        if (settings[i].text) snprintf(settings[i].text, NAME_LENGTH, "%s", value);
        if (settings[i].number) *settings[i].number = read_size(value);
        return;
    }
    broken_rule("the pose has an unknown setting");
}

static void add_device(cl_platform_id platform, char *words, cl_uint number) {
    static const struct kind {
        const char *word;
        cl_device_type type;
        bool unified;
        uint64_t max_group, local_mem, alignment;
    } kinds[] = {{"discrete", CL_DEVICE_TYPE_GPU, false, 1024, 48 << 10, 512},
                 {"integrated", CL_DEVICE_TYPE_GPU, true, 256, 32 << 10, 128},
                 {"accelerator", CL_DEVICE_TYPE_ACCELERATOR, false, 256, 32 << 10, 128},
                 {"cpu", CL_DEVICE_TYPE_CPU, true, 4096, 256 << 10, 128},
                 {"mute", CL_DEVICE_TYPE_GPU, false, 1, 1, 1}};
    const char *word = strsep(&words, ",");
    const struct kind *kind = kinds;
    while (!is(kind->word, word))
        if (++kind == kinds + sizeof kinds / sizeof *kinds) broken_rule("the pose has an unknown kind of device");
    if (platform->device_count == MAX_DEVICES) broken_rule("the pose has too many devices on one platform");
    cl_device_id device = &platform->devices[platform->device_count++];
    *device = (struct _cl_device_id){.dispatch = &dispatch,
                                     .platform = platform,
                                     .type = kind->type,
                                     .number = number,
                                     .unified = kind->unified,
                                     .mute = is(word, "mute"),
                                     .vendor = "anycl tests",
                                     .version = "1.0",
                                     .units = 2,
                                     .max_group = kind->max_group,
                                     .kernel_group = UINT64_MAX,
                                     .local_mem = kind->local_mem,
                                     .max_alloc = 1 << 30,
                                     .global_mem = UINT64_C(4) << 30,
                                     .free_mem = UINT64_MAX,
                                     .alignment = kind->alignment,
                                     .cache = 1 << 20,
                                     .fp64 = 1,
                                     .images = 1};
    snprintf(device->name, NAME_LENGTH, "Posed %s", word);
    for (char *value; (value = strsep(&words, ","));) {
        const char *name = strsep(&value, "=");
        apply_setting(device, name, value);
    }
}

void set_pose(const char *pose) {
    if (counts.references) broken_rule("the pose was changed while objects are alive");
    char *copy = strdup(pose), *rest = copy;
    cl_uint device_count = 0;
    for (cl_platform_id platform = platforms; platform < platforms + MAX_PLATFORMS; platform++) {
        char *devices = strsep(&rest, ";");
        *platform = (struct _cl_platform_id){.dispatch = &dispatch, .name = "Test driver"};
        platform->broken = devices && is(devices, "broken");
        if (!devices || platform->broken || is(devices, "empty")) continue;
        for (char *words; (words = strsep(&devices, "+"));) add_device(platform, words, device_count++);
    }
    if (rest) broken_rule("the pose has too many platforms");
    free(copy);
}
