/* --pose: what the platform and the device say of themselves, apart from what the pose lists. These answers follow
 * from its versions and extensions, so that the program finds no second opinion. */
#include "layer/pose/feature.h"
#include "layer/pose/language.h"
#include <string.h>

enum { MAX_LISTED = 256 };

static cl_icd_dispatch next;

static cl_int answer_version(unsigned version, size_t room, void *answer, size_t *size_out) {
    cl_version packed = CL_MAKE_VERSION(version / 100, version / 10 % 10, 0);
    return layer_answer(&packed, sizeof packed, room, answer, size_out);
}

static bool is_shown(const cl_name_version *entry) {
    unsigned version = 100 * CL_VERSION_MAJOR(entry->version) + 10 * CL_VERSION_MINOR(entry->version);
    if (strcmp(entry->name, "OpenCL C") == 0) return pose_compiles(&pose_wanted, version);
    if (strcmp(entry->name, "__opencl_c_fp64") == 0 && !pose_offers(&pose_wanted, "cl_khr_fp64")) return false;
    if (strstr(entry->name, "__opencl_c_") && strstr(entry->name, "image") &&
        !pose_allows(&pose_wanted, POSE_DEVICE_IMAGE_SUPPORT))
        return false;
    return pose_offers(&pose_wanted, entry->name);
}

/* `list` has `size` bytes of the real answer. */
static cl_int answer_filtered(cl_name_version *list, size_t size, size_t room, void *answer, size_t *size_out) {
    size_t kept = 0;
    for (size_t i = 0; i < size / sizeof *list; i++)
        if (is_shown(&list[i])) list[kept++] = list[i];
    return layer_answer(list, kept * sizeof *list, room, answer, size_out);
}

/* Platforms */

static cl_int get_platform_extensions(cl_platform_id platform, size_t room, void *answer, size_t *size_out) {
    char real[sizeof pose_wanted.texts], kept[sizeof real] = "", name[POSE_NAME_LENGTH], *end = kept;
    cl_int status = next.clGetPlatformInfo(platform, CL_PLATFORM_EXTENSIONS, sizeof real, real, NULL);
    for (const char *rest = status ? "" : real; pose_next_name(&rest, name);)
        if (pose_offers(&pose_wanted, name) || strcmp(name, "cl_khr_icd") == 0)
            end = stpcpy(stpcpy(end, end == kept ? "" : " "), name);
    return status ? status : layer_answer(kept, strlen(kept) + 1, room, answer, size_out);
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info query, size_t room, void *answer,
                                size_t *size_out) {
    cl_device_id first = NULL;
    next.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &first, NULL);
    const posed_device *device = pose_device(first);
    if (!device) return next.clGetPlatformInfo(platform, query, room, answer, size_out);
    unsigned version = pose_version(&device->shown, POSE_PLATFORM_VERSION);
    pose_answer found;
    if (query < CL_DEVICE_TYPE && pose_find_answer(&device->shown, query, &found))
        return layer_answer(found.bytes, found.size, room, answer, size_out);
    if (query == CL_PLATFORM_EXTENSIONS) return get_platform_extensions(platform, room, answer, size_out);
    if (query == CL_PLATFORM_HOST_TIMER_RESOLUTION && version < 210) return CL_INVALID_VALUE;
    if (query == CL_PLATFORM_NUMERIC_VERSION && version != POSE_ANY_VERSION)
        return version < 300 ? CL_INVALID_VALUE : answer_version(version, room, answer, size_out);
    if (query != CL_PLATFORM_EXTENSIONS_WITH_VERSION)
        return next.clGetPlatformInfo(platform, query, room, answer, size_out);
    cl_name_version list[MAX_LISTED];
    size_t size = 0;
    cl_int status =
        version < 300 ? CL_INVALID_VALUE : next.clGetPlatformInfo(platform, query, sizeof list, list, &size);
    return status ? status : answer_filtered(list, size, room, answer, size_out);
}

/* Devices */

/* The queries that came with a later version of OpenCL or with an extension. The first row that covers one decides. */
static bool knows_query(const pose *shown, cl_device_info query) {
    static const struct {
        cl_device_info first, last;
        unsigned version;
        const char *extension;
    } ranges[] = {
        {CL_DEVICE_UUID_KHR, CL_DEVICE_NODE_MASK_KHR, 0, "cl_khr_device_uuid"},
        {CL_DEVICE_PCI_BUS_INFO_KHR, CL_DEVICE_PCI_BUS_INFO_KHR, 0, "cl_khr_pci_bus_info"},
        {CL_DEVICE_IL_VERSION, CL_DEVICE_IL_VERSION, 210, "cl_khr_il_program"},
        {CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, 200, NULL},
        {CL_DEVICE_MAX_NUM_SUB_GROUPS, CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, 210, NULL},
        {CL_DEVICE_NUMERIC_VERSION, CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, 300, NULL},
        {CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, CL_DEVICE_INTEGRATED_MEMORY_NV, 0, "cl_nv_device_attribute_query"},
        {CL_DEVICE_PROFILING_TIMER_OFFSET_AMD, CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD, 0,
         "cl_amd_device_attribute_query"},
        {CL_DEVICE_SUB_GROUP_SIZES_INTEL, CL_DEVICE_SUB_GROUP_SIZES_INTEL, 0, "cl_intel_required_subgroup_size"},
    };
    if (query == CL_DEVICE_BOARD_NAME_AMD && shown->has[POSE_DEVICE_BOARD_NAME_AMD]) return true;
    if (query == CL_DEVICE_WAVEFRONT_WIDTH_AMD && shown->has[POSE_DEVICE_WAVEFRONT_WIDTH_AMD]) return true;
    for (size_t i = 0; i < ANYCL_COUNT_OF(ranges); i++)
        if (query >= ranges[i].first && query <= ranges[i].last)
            return (ranges[i].version && pose_version(shown, POSE_DEVICE_VERSION) >= ranges[i].version) ||
                   (ranges[i].extension && pose_offers(shown, ranges[i].extension));
    return true;
}

/* If the answer is zero or empty because the pose lacks something, its size; otherwise -1. */
static int size_of_nothing(const pose *shown, cl_device_info query) {
    switch (query) {
    /* No pose can be divided, or has kernels built in. */
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES: return sizeof(cl_uint);
    case CL_DEVICE_PARTITION_PROPERTIES: return sizeof(cl_device_partition_property);
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN: return sizeof(cl_device_affinity_domain);
    case CL_DEVICE_BUILT_IN_KERNELS: return sizeof "";
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: return 0;
    case CL_DEVICE_IL_VERSION: return pose_offers(shown, "cl_khr_il_program") ? -1 : 1;
    case CL_DEVICE_ILS_WITH_VERSION: return pose_offers(shown, "cl_khr_il_program") ? -1 : 0;
    case CL_DEVICE_DOUBLE_FP_CONFIG: return pose_offers(shown, "cl_khr_fp64") ? -1 : (int)sizeof(cl_bitfield);
    case CL_DEVICE_HALF_FP_CONFIG: return pose_offers(shown, "cl_khr_fp16") ? -1 : (int)sizeof(cl_bitfield);
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
        return pose_offers(shown, "__opencl_c_device_enqueue") ? -1 : (int)sizeof(cl_bitfield);
    case CL_DEVICE_PIPE_SUPPORT: return pose_offers(shown, "__opencl_c_pipes") ? -1 : (int)sizeof(cl_bool);
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
        return pose_offers(shown, "__opencl_c_generic_address_space") ? -1 : (int)sizeof(cl_bool);
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
        return pose_offers(shown, "__opencl_c_work_group_collective_functions") ? -1 : (int)sizeof(cl_bool);
    default: return -1;
    }
}

/* A GPU's native vector widths are its preferred ones. */
static cl_device_info same_answer_as(cl_device_info query) {
    if (query == CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF) return CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF;
    if (query < CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR || query > CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE) return query;
    return query - CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR + CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR;
}

static cl_int get_device_info(cl_device_id id, cl_device_info query, size_t room, void *answer, size_t *size_out) {
    const posed_device *device = query < CL_DEVICE_TYPE ? NULL : pose_device(id);
    if (!device) return next.clGetDeviceInfo(id, query, room, answer, size_out);
    const pose *shown = &device->shown;
    pose_answer found;
    if (!knows_query(shown, query)) return CL_INVALID_VALUE;
    if (pose_find_answer(shown, same_answer_as(query), &found))
        return layer_answer(found.bytes, found.size, room, answer, size_out);
    int size_of_zero = size_of_nothing(shown, query);
    if (size_of_zero >= 0) return layer_answer(&(cl_ulong){0}, (size_t)size_of_zero, room, answer, size_out);
    if (query == CL_DEVICE_EXECUTION_CAPABILITIES)
        return layer_answer(&(cl_bitfield){CL_EXEC_KERNEL}, sizeof(cl_bitfield), room, answer, size_out);
    if (query == CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE && shown->has[POSE_GROUP_MULTIPLE])
        return layer_answer(&(size_t){shown->values[POSE_GROUP_MULTIPLE]}, sizeof(size_t), room, answer, size_out);
    if (query == CL_DEVICE_NUMERIC_VERSION && shown->has[POSE_DEVICE_VERSION])
        return answer_version(pose_version(shown, POSE_DEVICE_VERSION), room, answer, size_out);
    if (query != CL_DEVICE_EXTENSIONS_WITH_VERSION && query != CL_DEVICE_OPENCL_C_FEATURES &&
        query != CL_DEVICE_OPENCL_C_ALL_VERSIONS)
        return next.clGetDeviceInfo(id, query, room, answer, size_out);
    cl_name_version list[MAX_LISTED];
    size_t size = 0;
    cl_int status = next.clGetDeviceInfo(id, query, sizeof list, list, &size);
    return status ? status : answer_filtered(list, size, room, answer, size_out);
}

void pose_install_queries(cl_icd_dispatch *table) {
    next = *table;
    table->clGetPlatformInfo = get_platform_info;
    table->clGetDeviceInfo = get_device_info;
}
