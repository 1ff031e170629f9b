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

/* By a short name, or by its name in a pose's file. POSE_KEY_COUNT if there is no such property. */
static pose_key find_property(const char *name) {
    static const struct {
        const char *name;
        pose_key key;
    } properties[] = {{"name", POSE_DEVICE_NAME},
                      {"vendor", POSE_DEVICE_VENDOR},
                      {"version", POSE_DRIVER_VERSION},
                      {"units", POSE_DEVICE_MAX_COMPUTE_UNITS},
                      {"max_group", POSE_DEVICE_MAX_WORK_GROUP_SIZE},
                      {"kernel_group", POSE_MAX_KERNEL_GROUP},
                      {"local_mem", POSE_DEVICE_LOCAL_MEM_SIZE},
                      {"max_alloc", POSE_DEVICE_MAX_MEM_ALLOC_SIZE},
                      {"global_mem", POSE_DEVICE_GLOBAL_MEM_SIZE},
                      {"free_mem", POSE_FREE_MEMORY},
                      {"alignment", POSE_DEVICE_MEM_BASE_ADDR_ALIGN},
                      {"cache", POSE_DEVICE_GLOBAL_MEM_CACHE_SIZE},
                      {"images", POSE_DEVICE_IMAGE_SUPPORT}};
    for (size_t i = 0; i < ANYCL_COUNT_OF(properties); i++)
        if (is(name, properties[i].name)) return properties[i].key;
    pose_key key = 0;
    while (key < POSE_KEY_COUNT && !is(name, pose_properties[key].name)) key++;
    return key;
}

/* False if the setting is not one of the layer's. */
static bool set_property(pose *self, const char *name, const char *value) {
    pose_key key = find_property(name);
    if (key == POSE_KEY_COUNT) return false;
    pose_type type = pose_properties[key].type;
    if (type == POSE_TEXT || type == POSE_VERSION || type == POSE_NAMES) return pose_set_text(self, key, value);
    uint64_t number = read_size(value);
    pose_set(self, key, is(name, "alignment") ? 8 * number : number);
    if (key == POSE_DEVICE_MAX_WORK_GROUP_SIZE) pose_set_axes(self, (size_t[]){number, number, number});
    return true;
}

static void apply_setting(cl_device_id device, const char *name, const char *value) {
    const struct {
        const char *name;
        char *text;
        uint64_t *number;
    } settings[] = {{"platform", device->platform->name, NULL},
                    {"times", device->times, NULL},
                    {"binaries", device->binaries, NULL},
                    {"skip_kernel", device->skip_kernel, NULL},
                    {"fp64", NULL, &device->fp64},
                    {"fail_command", NULL, &device->fail_command},
                    {"watchdog", NULL, &device->watchdog},
                    {"late", NULL, &device->late}};
    for (size_t i = 0; value && i < ANYCL_COUNT_OF(settings); i++) {
        if (!is(name, settings[i].name)) continue;
        if (settings[i].text) snprintf(settings[i].text, NAME_LENGTH, "%s", value);
        if (settings[i].number) *settings[i].number = read_size(value);
        return;
    }
    if (!value || !set_property(&device->pose, name, value)) broken_rule("the pose has an unknown setting");
}

static void apply_settings(cl_device_id device, char *words) {
    for (char *value; (value = strsep(&words, ","));) {
        const char *name = strsep(&value, "=");
        apply_setting(device, name, value);
    }
}

static void add_device(cl_platform_id platform, char *words, cl_uint number) {
    static const struct kind {
        const char *word;
        cl_device_type type;
        bool unified;
        const char *limits;
    } kinds[] = {{"discrete", CL_DEVICE_TYPE_GPU, false, "max_group=1024,local_mem=48K,alignment=512"},
                 {"integrated", CL_DEVICE_TYPE_GPU, true, "max_group=256,local_mem=32K,alignment=128"},
                 {"accelerator", CL_DEVICE_TYPE_ACCELERATOR, false, "max_group=256,local_mem=32K,alignment=128"},
                 {"cpu", CL_DEVICE_TYPE_CPU, true, "max_group=4096,local_mem=256K,alignment=128"},
                 {"mute", CL_DEVICE_TYPE_GPU, false, "max_group=1"}};
    const char *word = strsep(&words, ",");
    const struct kind *kind = kinds;
    while (!is(kind->word, word))
        if (++kind == kinds + sizeof kinds / sizeof *kinds) broken_rule("the pose has an unknown kind of device");
    if (platform->device_count == MAX_DEVICES) broken_rule("the pose has too many devices on one platform");
    cl_device_id device = &platform->devices[platform->device_count++];
    *device = (struct _cl_device_id){
        .dispatch = &dispatch, .platform = platform, .number = number, .mute = is(word, "mute"), .fp64 = 1};
    pose_set(&device->pose, POSE_DEVICE_TYPE, kind->type);
    pose_set(&device->pose, POSE_DEVICE_HOST_UNIFIED_MEMORY, kind->unified);
    pose_set_text(&device->pose, POSE_DEVICE_VERSION, "OpenCL 1.2");
    char defaults[256];
    snprintf(defaults, sizeof defaults,
             "name=Posed %s,vendor=anycl tests,version=1.0,units=2,max_alloc=1G,global_mem=4G,cache=1M,%s", word,
             kind->limits);
    apply_settings(device, defaults);
    apply_settings(device, words);
}

void set_pose(const char *text) {
    if (counts.references) broken_rule("the pose was changed while objects are alive");
    char *copy = strdup(text), *rest = copy;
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
