/* The vendor table: what is known of each driver beyond what its queries say. */
#include "base/error.h"
#include "base/system.h"
#include "runtime/devices/device.h"
#include <stdlib.h>
#include <string.h>

/* From cl_nv_device_attribute_query. */
enum { QUERY_NV_CAPABILITY_MAJOR = 0x4000, QUERY_NV_EXEC_TIMEOUT = 0x4005 };

/* From cl_amd_device_attribute_query and cl_intel_required_subgroup_size. */
enum { QUERY_AMD_WAVEFRONT_WIDTH = 0x4043, QUERY_INTEL_SUB_GROUP_SIZES = 0x4108 };

enum { USUAL_SUB_GROUP = 32, USUAL_UNIT_WIDTH = 64, WIDE_UNIT_WIDTH = 128 };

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
    device->unit_width = WIDE_UNIT_WIDTH;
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
    /* From gfx10 on, what ROCm counts as a compute unit is a pair of them. */
    if (strstr(device->info.name, "gfx1")) device->unit_width = WIDE_UNIT_WIDTH;
    device->max_global_size = UINT32_MAX;
}

/* Intel's runtime for CPUs has a platform whose name starts in the same way. */
static void learn_intel(anycl_device *device) {
    enum { EXECUTION_UNIT_WIDTH = 8, CACHE_LINE = 64 };
    if (device->info.device_class > ANYCL_INTEGRATED) return;
    /* It counts execution units, of which about 16 share a group's local memory. */
    device->unit_width = EXECUTION_UNIT_WIDTH;
    device->units = (uint32_t)anycl_divide_up(device->info.compute_units, WIDE_UNIT_WIDTH / EXECUTION_UNIT_WIDTH);
    device->wrap_alignment = CACHE_LINE;
    device->wraps_only_writable = true;
}

static void learn_clvk(anycl_device *device) {
    enum { UNITS_OF_A_SMALL_GPU = 16 };
    /* Vulkan has no such query, so clvk says 1 for every GPU that is not on its own list. */
    if (device->info.compute_units == 1) device->units = UNITS_OF_A_SMALL_GPU;
    device->refuses_null_buffers = device->hides_addresses = true;
    device->max_global_size = UINT32_MAX;
}

/* Any driver may have Intel's extensions. 16 lanes is the width that all of Intel's GPUs offer. */
static void learn_sub_group_extensions(anycl_device *device) {
    if (!anycl_has_extension(&device->info, "cl_intel_subgroups") ||
        !anycl_has_extension(&device->info, "cl_intel_required_subgroup_size"))
        return;
    size_t widths[4096 + 1] = {0}; /* pocl lists every size up to that of its largest group */
    clGetDeviceInfo(device->id, QUERY_INTEL_SUB_GROUP_SIZES, sizeof widths, widths, NULL);
    for (size_t i = 0; i < ANYCL_COUNT_OF(widths); i++)
        if (anycl_is_sub_group_width(widths[i])) device->sub_group_widths |= (uint32_t)widths[i];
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
    /* It objects to a plain read of a word that others update atomically, even where any of its values would do. */
    device->reports_races = true;
}

void anycl_traits_from_vendor(anycl_device *device) {
    static const struct {
        const char *platform; /* how its name starts */
        void (*learn)(anycl_device *device);
    } vendors[] = {
        {"NVIDIA CUDA", learn_nvidia},
        {"AMD Accelerated Parallel Processing", learn_amd},
        {"Intel(R) OpenCL", learn_intel},
        {"clvk", learn_clvk},
        {"Portable Computing Language", learn_pocl},
        {"rusticl", learn_rusticl},
        {"Oclgrind", learn_oclgrind},
    };
    /* Any GPU may drive a display, unless its driver says otherwise. */
    device->traits.watchdog = device->info.device_class <= ANYCL_INTEGRATED;
    device->traits.sub_group = USUAL_SUB_GROUP;
    device->units = device->info.compute_units;
    device->unit_width = USUAL_UNIT_WIDTH;
    device->wrap_alignment = 1;
    device->max_global_size = SIZE_MAX;
    learn_sub_group_extensions(device);
    for (size_t i = 0; i < ANYCL_COUNT_OF(vendors); i++)
        if (strncmp(device->info.platform, vendors[i].platform, strlen(vendors[i].platform)) == 0)
            vendors[i].learn(device);
    device->traits.sub_groups = device->sub_group_widths != 0;
    /* Look-back passes a flag and a value in one word. */
    device->traits.lookback &= anycl_has_extension(&device->info, "cl_khr_int64_base_atomics");
}
