/* The vendor table, overrides of traits, and traits as defines for cl/prelude.cl. */
#include "base/error.h"
#include "base/system.h"
#include "runtime/devices/device.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* From cl_nv_device_attribute_query. */
enum { QUERY_NV_CAPABILITY_MAJOR = 0x4000, QUERY_NV_EXEC_TIMEOUT = 0x4005 };

/* From cl_amd_device_attribute_query and cl_intel_required_subgroup_size. */
enum { QUERY_AMD_WAVEFRONT_WIDTH = 0x4043, QUERY_INTEL_SUB_GROUP_SIZES = 0x4108 };

enum { SUB_GROUP_WIDTHS = 8 | 16 | 32 | 64, USUAL_SUB_GROUP = 32 };

static bool is_sub_group_width(uint64_t lanes) { return (lanes & SUB_GROUP_WIDTHS) && !(lanes & (lanes - 1)); }

static void learn_nvidia(anycl_device *device) {
    cl_uint generation = 0;
    cl_bool timeout = CL_TRUE;
    clGetDeviceInfo(device->id, QUERY_NV_CAPABILITY_MAJOR, sizeof generation, &generation, NULL);
    clGetDeviceInfo(device->id, QUERY_NV_EXEC_TIMEOUT, sizeof timeout, &timeout, NULL);
    /* The driver has no sub-groups, but takes inline PTX. Volta (7) brought the instructions that the prelude uses,
     * and a guarantee of progress for threads that wait. */
    device->traits.warps = device->traits.lookback = generation >= 7;
    if (device->traits.warps) device->sub_group_widths = 32;
    device->traits.watchdog = timeout;
    /* It reports 256 as every kernel's limit, yet fits a kernel's registers to its reqd_work_group_size. */
    device->understates_group = true;
    /* A fault poisons the whole context, so the next wait fails; and each event makes a launch dearer. */
    device->reports_faults_late = true;
    /* Many kernels that are written for it rely on this. */
    device->unlisted_halves = true;
}

static void learn_amd(anycl_device *device) {
    cl_uint lanes = 0;
    clGetDeviceInfo(device->id, QUERY_AMD_WAVEFRONT_WIDTH, sizeof lanes, &lanes, NULL);
    if (lanes == 32 || lanes == 64) device->sub_group_widths = device->traits.sub_group = lanes;
}

/* Any driver may have Intel's extensions. 16 lanes is the width that all of Intel's GPUs offer. */
static void learn_sub_group_extensions(anycl_device *device) {
    if (!anycl_has_extension(&device->info, "cl_intel_subgroups") ||
        !anycl_has_extension(&device->info, "cl_intel_required_subgroup_size"))
        return;
    size_t widths[4096 + 1] = {0}; /* pocl lists every size up to that of its largest group */
    clGetDeviceInfo(device->id, QUERY_INTEL_SUB_GROUP_SIZES, sizeof widths, widths, NULL);
    for (size_t i = 0; i < ANYCL_COUNT_OF(widths); i++)
        if (is_sub_group_width(widths[i])) device->sub_group_widths |= (uint32_t)widths[i];
    if (device->sub_group_widths & 16) device->traits.sub_group = 16;
}

static void learn_pocl(anycl_device *device) {
    long version = strtol(device->info.driver_version, NULL, 10);
    /* On a CPU each group runs to its end on a thread of the operating system, in coherent memory. */
    bool on_cpu = device->info.device_class == ANYCL_CPU;
    device->traits.lookback = on_cpu;
    /* Kernels go through Clang and LLVM's own back end, with no SPIR-V in between. */
    device->traits.builtins = on_cpu;
    /* From version 7, its compiler repeats a load after a barrier, by when the memory may have changed. That spoils
     * users' kernels as well as ours, and only this variable prevents it. */
    if (on_cpu && version >= 7) anycl_default_variable("POCL_PREGION_VALUE_REMAT", "0");
    /* It walks a buffer's sub-buffers without retaining them. That code dates from about version 6. */
    device->races_on_sub_buffers = version >= 6;
    /* Version 3.1 gets these pixels wrong, and version 7 gets them right. Those between have not been tried. */
    device->garbles_lone_halves = version < 7;
    /* Such a kernel reads wrong pixels or crashes, in versions 3.1 and 7.1 alike. */
    device->garbles_typedefs = true;
    /* That takes a tenth of a second or more for each kernel, and some kernels abort its code generator. */
    device->binary_compiles_all = true;
    /* OpenCL says that the default is OpenCL C 1.2. pocl's is 3.0, whose optional parts it has gained since 3.1. */
    device->newer_builtins = true;
    device->newer_language = version >= 4;
    /* Its devices share the code of equal programs, and pocl 3.1 aborts if that runs at two global sizes at once. */
    cl_device_id ids[64];
    cl_uint count = 0;
    clGetDeviceIDs(device->platform, CL_DEVICE_TYPE_ALL, ANYCL_COUNT_OF(ids), ids, &count);
    for (cl_uint i = 0; i < anycl_min(count, ANYCL_COUNT_OF(ids)); i++)
        if (ids[i] == device->id) device->build_mark = count - 1 - i;
}

static void learn_rusticl(anycl_device *device) {
    /* Mesa 22.3 does. Later versions have not been tried. */
    device->forgets_flushed_work = true;
    if (device->info.device_class != ANYCL_CPU) return;
    device->loop_limit = 65535; /* its guard against endless shaders */
    device->garbles_odd_structs = true;
}

static void learn_oclgrind(anycl_device *device) {
    /* It exists to check barriers and local memory, and would take minutes over cache-sized runs. */
    device->traits.shape = ANYCL_SHAPE_GPU;
    /* As with pocl, a group that has started keeps its thread. */
    device->traits.lookback = true;
    /* Its queues and reference counts have no locks. */
    device->single_threaded = true;
}

void anycl_traits_from_vendor(anycl_device *device) {
    static const struct {
        const char *platform;
        void (*learn)(anycl_device *device);
    } vendors[] = {
        {"NVIDIA CUDA", learn_nvidia},
        {"AMD Accelerated Parallel Processing", learn_amd},
        {"Portable Computing Language", learn_pocl},
        {"rusticl", learn_rusticl},
        {"Oclgrind", learn_oclgrind},
    };
    /* Any GPU may drive a display, unless its driver says otherwise. */
    device->traits.watchdog = device->info.device_class <= ANYCL_INTEGRATED;
    device->traits.sub_group = USUAL_SUB_GROUP;
    learn_sub_group_extensions(device);
    for (size_t i = 0; i < ANYCL_COUNT_OF(vendors); i++)
        if (strcmp(device->info.platform, vendors[i].platform) == 0) vendors[i].learn(device);
    device->traits.sub_groups = device->sub_group_widths != 0;
    /* Look-back passes a flag and a value in one word. */
    device->traits.lookback &= anycl_has_extension(&device->info, "cl_khr_int64_base_atomics");
}

/* False if there is no such feature. */
static bool limit_feature(anycl_traits *traits, const char *name, bool allowed) {
    const struct {
        const char *name;
        bool *feature;
    } features[] = {{"fp64", &traits->fp64},         {"images", &traits->images}, {"unified", &traits->unified},
                    {"lookback", &traits->lookback}, {"warps", &traits->warps},   {"builtins", &traits->builtins},
                    {"watchdog", &traits->watchdog}, {"svm", &traits->svm},       {"sub_groups", &traits->sub_groups}};
    for (size_t i = 0; i < ANYCL_COUNT_OF(features); i++) {
        if (strcmp(name, features[i].name) != 0) continue;
        *features[i].feature &= allowed;
        return true;
    }
    if (strcmp(name, "vendor") != 0) return false;
    if (!allowed) traits->lookback = traits->warps = traits->sub_groups = traits->builtins = false;
    return true;
}

/* Both return what is wrong with the override, or NULL. */
static const char *lower_limit(anycl_traits *traits, const char *name, uint64_t number) {
    if (strcmp(name, "max_group") == 0)
        traits->max_group = (uint32_t)anycl_min(traits->max_group, number);
    else if (strcmp(name, "local_mem") == 0)
        traits->local_mem = anycl_min(traits->local_mem, number);
    else if (strcmp(name, "max_alloc") == 0)
        traits->max_alloc = anycl_min(traits->max_alloc, number);
    else if (strcmp(name, "global_mem") == 0)
        traits->global_mem = anycl_min(traits->global_mem, number);
    else
        return "the traits are shape, max_group, local_mem, max_alloc, global_mem, fp64, images, unified, lookback, "
               "warps, sub_groups, sub_group, builtins, watchdog, svm and vendor";
    return number ? NULL : "a limit is a number above 0, such as 64 or 16K";
}

static const char *apply_override(anycl_device *device, const char *name, const char *value) {
    anycl_traits *traits = &device->traits;
    if (strcmp(name, "shape") == 0) {
        traits->shape = strcasecmp(value, "cpu") == 0 ? ANYCL_SHAPE_CPU : ANYCL_SHAPE_GPU;
        return traits->shape == ANYCL_SHAPE_CPU || strcasecmp(value, "gpu") == 0 ? NULL : "the shape is gpu or cpu";
    }
    uint64_t number = 0;
    bool is_number = anycl_parse_size(value, &number);
    if (limit_feature(traits, name, number != 0)) return is_number && number <= 1 ? NULL : "a feature is 0 or 1";
    if (strcmp(name, "sub_group") == 0) {
        if (!is_number || !is_sub_group_width(number)) return "a sub-group has 8, 16, 32 or 64 work-items";
        traits->sub_group = (uint32_t)number;
        return NULL;
    }
    if (strchr(name, '.'))
        return is_number && anycl_tuning_set(&device->overrides, name, number)
                   ? NULL
                   : "no such tunable, or its value is out of range";
    return lower_limit(traits, name, is_number ? number : 0);
}

bool anycl_traits_override(anycl_device *device, const char *overrides, const char *origin, anycl_error *err) {
    bool through_ptx = device->traits.warps;
    char *copy = overrides ? anycl_duplicate(overrides, err) : NULL, *rest = copy;
    for (char *pair; !err->code && (pair = anycl_next_piece(&rest, ','));) {
        if (!*pair) continue;
        const char *name = anycl_next_piece(&pair, '='), *value = pair ? pair + strspn(pair, " \t") : "";
        const char *problem = apply_override(device, name, value);
        if (problem) anycl_fail(err, ANYCL_ERROR_ARGUMENT, "bad '%.64s=%.64s' in %s: %s", name, value, origin, problem);
    }
    free(copy);
    anycl_traits *traits = &device->traits;
    traits->max_alloc = anycl_min(traits->max_alloc, traits->global_mem);
    /* The CPU shape is made of long loops. */
    if (device->loop_limit) traits->shape = ANYCL_SHAPE_GPU;
    traits->sub_groups &= traits->shape == ANYCL_SHAPE_GPU && traits->max_group >= traits->sub_group &&
                          (device->sub_group_widths & traits->sub_group) && traits->warps == through_ptx;
    traits->warps &= traits->sub_groups;
    return !err->code;
}

void anycl_traits_define(const anycl_traits *traits, anycl_text *source) {
    anycl_text_print(source,
                     "#define ANYCL_SHAPE_GPU %d\n#define ANYCL_SHAPE_CPU %d\n#define ANYCL_MAX_GROUP %u\n"
                     "#define ANYCL_LOCAL_MEM %" PRIu64 "\n#define ANYCL_FP64 %d\n#define ANYCL_IMAGES %d\n"
                     "#define ANYCL_LOOKBACK %d\n#define ANYCL_WARPS %d\n#define ANYCL_BUILTINS %d\n"
                     "#define ANYCL_SUB_GROUPS %d\n#define ANYCL_DEVICE_SUB_GROUP %u\n",
                     traits->shape == ANYCL_SHAPE_GPU, traits->shape == ANYCL_SHAPE_CPU, traits->max_group,
                     traits->local_mem, traits->fp64, traits->images, traits->lookback, traits->warps, traits->builtins,
                     traits->sub_groups, traits->sub_group);
}
