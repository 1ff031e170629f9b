/* Describing one device from its driver's answers. */
#include "runtime/devices/device.h"
#include "base/system.h"
#include "runtime/devices/status.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From OpenCL 2.0, cl_khr_device_uuid and cl_khr_pci_bus_info, which older headers lack. */
enum { QUERY_SVM = 0x1053, QUERY_UUID = 0x106A, QUERY_PCI_BUS = 0x410F };

/* From cl_amd_device_attribute_query. */
enum { QUERY_AMD_TOPOLOGY = 0x4037, QUERY_AMD_BOARD_NAME = 0x4038, AMD_TOPOLOGY_IS_PCI = 1 };
typedef struct amd_topology {
    cl_uint type;
    cl_uchar unused[17], bus, device, function;
} amd_topology;

const char *anycl_device_class_name(anycl_device_class device_class) {
    static const char *const names[] = {"discrete", "integrated", "accelerator", "cpu"};
    return (size_t)device_class < ANYCL_COUNT_OF(names) ? names[device_class] : "unknown";
}

const char *anycl_environment(const anycl_options *options, const char *name) {
    const char *value = options->ignore_environment ? NULL : getenv(name);
    return value && *value ? value : NULL;
}

bool anycl_has_extension(const anycl_device_info *info, const char *extension) {
    size_t length = strlen(extension);
    for (const char *at = info->extensions; length && (at = strcasestr(at, extension)); at += length)
        if ((at == info->extensions || at[-1] == ' ') && (at[length] == ' ' || !at[length])) return true;
    return false;
}

cl_int anycl_device_query(const anycl_device *device, bool of_platform, cl_uint name, size_t size, void *value,
                          size_t *needed) {
    return of_platform ? clGetPlatformInfo(device->platform, name, size, value, needed)
                       : clGetDeviceInfo(device->id, name, size, value, needed);
}

static void query(const anycl_device *device, cl_device_info name, size_t size, void *value, anycl_error *err) {
    if (!err->code)
        anycl_check_status(anycl_device_query(device, false, name, size, value, NULL), "describing a device", err);
}

static char *query_string(const anycl_device *device, bool of_platform, cl_uint name, anycl_error *err) {
    size_t size = 0;
    if (err->code) return NULL;
    anycl_check_status(anycl_device_query(device, of_platform, name, 0, NULL, &size), "describing a device", err);
    char *text = anycl_allocate(size + 1, 1, err);
    if (!text) return NULL;
    anycl_check_status(anycl_device_query(device, of_platform, name, size, text, NULL), "describing a device", err);
    /* Some drivers pad their names with spaces. */
    size_t start = strspn(text, " "), end = strlen(text);
    while (end > start && text[end - 1] == ' ') end--;
    text[end] = '\0';
    return memmove(text, text + start, end - start + 1);
}

static bool is_rocm(const anycl_device *device) {
    return strcmp(device->info.platform, "AMD Accelerated Parallel Processing") == 0;
}

/* ROCm names a device by its instruction set, so the card's own name is put first: "Radeon RX 7900 XTX (gfx1100)". */
static void add_board_name(anycl_device *device, anycl_error *err) {
    char board[128] = "", whole[256];
    if (err->code || !is_rocm(device)) return;
    anycl_device_query(device, false, QUERY_AMD_BOARD_NAME, sizeof board - 1, board, NULL);
    if (!*board) return;
    snprintf(whole, sizeof whole, "%s (%.100s)", board, device->info.name);
    free((void *)device->info.name);
    device->info.name = anycl_duplicate(whole, err);
}

static void describe_address(anycl_device *device, anycl_error *err) {
    char uuid[40] = "", pci[40] = "";
    if (err->code) return;
    if (anycl_has_extension(&device->info, "cl_khr_device_uuid")) {
        cl_uchar bytes[16] = {0};
        query(device, QUERY_UUID, sizeof bytes, bytes, err);
        for (size_t i = 0, at = 0; i < sizeof bytes; i++)
            at += (size_t)snprintf(uuid + at, 4, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes[i]);
    }
    if (anycl_has_extension(&device->info, "cl_khr_pci_bus_info")) {
        cl_uint place[4] = {0};
        query(device, QUERY_PCI_BUS, sizeof place, place, err);
        snprintf(pci, sizeof pci, "%04x:%02x:%02x.%x", place[0], place[1], place[2], place[3]);
    } else if (is_rocm(device)) {
        amd_topology place = {0};
        anycl_device_query(device, false, QUERY_AMD_TOPOLOGY, sizeof place, &place, NULL);
        if (place.type == AMD_TOPOLOGY_IS_PCI)
            snprintf(pci, sizeof pci, "0000:%02x:%02x.%x", place.bus, place.device, place.function);
    }
    device->info.uuid = anycl_duplicate(uuid, err);
    device->info.pci = anycl_duplicate(pci, err);
}

static void describe_identity(anycl_device *device, anycl_error *err) {
    anycl_device_info *info = &device->info;
    query(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &device->platform, err);
    info->name = query_string(device, false, CL_DEVICE_NAME, err);
    info->vendor = query_string(device, false, CL_DEVICE_VENDOR, err);
    info->platform = query_string(device, true, CL_PLATFORM_NAME, err);
    info->platform_version = query_string(device, true, CL_PLATFORM_VERSION, err);
    info->driver_version = query_string(device, false, CL_DRIVER_VERSION, err);
    info->opencl_version = query_string(device, false, CL_DEVICE_VERSION, err);
    info->extensions = query_string(device, false, CL_DEVICE_EXTENSIONS, err);
    query(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof info->compute_units, &info->compute_units, err);
    query(device, CL_DEVICE_MAX_CLOCK_FREQUENCY, sizeof info->clock_mhz, &info->clock_mhz, err);
    query(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, sizeof info->cache_bytes, &info->cache_bytes, err);
    if (!info->compute_units) info->compute_units = 1;
    add_board_name(device, err);
    describe_address(device, err);
}

/* Why the device cannot run the built-in kernels, or "" if it can. */
static const char *find_problem(const anycl_device *device, anycl_error *err) {
    cl_bool available = CL_FALSE, compiles = CL_FALSE;
    query(device, CL_DEVICE_AVAILABLE, sizeof available, &available, err);
    query(device, CL_DEVICE_COMPILER_AVAILABLE, sizeof compiles, &compiles, err);
    char *language = query_string(device, false, CL_DEVICE_OPENCL_C_VERSION, err);
    char *profile = query_string(device, false, CL_DEVICE_PROFILE, err);
    const char *problem = "";
    if (!available)
        problem = "its driver says that it is not available";
    else if (!compiles)
        problem = "its driver has no compiler";
    else if (language && (strstr(language, "OpenCL C 1.0") || strstr(language, "OpenCL C 1.1")))
        problem = "its compiler is older than OpenCL C 1.2";
    else if (profile && strcmp(profile, "EMBEDDED_PROFILE") == 0 &&
             !anycl_has_extension(&device->info, "cles_khr_int64"))
        problem = "it has no 64-bit integers";
    free(language);
    free(profile);
    return problem;
}

static anycl_device_class classify(cl_device_type type, bool unified) {
    /* CPU comes first because simulators claim every type at once. */
    if (type & CL_DEVICE_TYPE_CPU) return ANYCL_CPU;
    if (type & CL_DEVICE_TYPE_GPU) return unified ? ANYCL_INTEGRATED : ANYCL_DISCRETE;
    return ANYCL_ACCELERATOR;
}

static void describe_limits(anycl_device *device, anycl_error *err) {
    anycl_traits *traits = &device->traits;
    cl_device_type type = 0;
    cl_bool unified = 0, images = 0;
    cl_uint alignment_bits = 0;
    cl_device_fp_config single = 0;
    size_t max_group = 0, max_items[16] = {0};
    query(device, CL_DEVICE_TYPE, sizeof type, &type, err);
    query(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, err);
    query(device, CL_DEVICE_IMAGE_SUPPORT, sizeof images, &images, err);
    query(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof alignment_bits, &alignment_bits, err);
    query(device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof single, &single, err);
    query(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof max_group, &max_group, err);
    query(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof max_items, max_items, err);
    query(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof traits->local_mem, &traits->local_mem, err);
    query(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof traits->max_alloc, &traits->max_alloc, err);
    query(device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof traits->global_mem, &traits->global_mem, err);
    query(device, CL_DEVICE_MAX_PARAMETER_SIZE, sizeof device->max_argument_bytes, &device->max_argument_bytes, err);
    if (err->code) return;
    device->flushes_denormals = !(single & CL_FP_DENORM);
    device->info.device_class = classify(type, unified);
    device->exact_f32_divide = (single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    memcpy(device->max_items, max_items, sizeof device->max_items);
    traits->shape = device->info.device_class == ANYCL_CPU ? ANYCL_SHAPE_CPU : ANYCL_SHAPE_GPU;
    traits->max_group = (uint32_t)anycl_max(1, anycl_min(anycl_min(max_group, max_items[0]), UINT32_MAX));
    traits->alignment = (uint32_t)anycl_max(1, alignment_bits / 8);
    traits->fp64 = anycl_has_extension(&device->info, "cl_khr_fp64");
    traits->images = images;
    cl_bitfield svm = 0; /* a driver for OpenCL 1.2 refuses the question */
    traits->svm = anycl_device_query(device, false, QUERY_SVM, sizeof svm, &svm, NULL) == CL_SUCCESS && svm;
    traits->unified = unified || device->info.device_class == ANYCL_CPU;
    anycl_traits_from_vendor(device);
}

anycl_hash anycl_device_fingerprint(const anycl_device *device) {
    static const char *const compiler_variables[] = {
        "POCL_EXTRA_BUILD_FLAGS",       "POCL_WORK_GROUP_METHOD",    "POCL_KERNELLIB_NAME",
        "POCL_LLVM_CPU_NAME",           "AMD_OCL_BUILD_OPTIONS",     "OCLGRIND_BUILD_OPTIONS",
        "AMD_OCL_BUILD_OPTIONS_APPEND", "CL_CONFIG_CPU_TARGET_ARCH", "RUSTICL_FEATURES",
        "POCL_PREGION_VALUE_REMAT"};
    const anycl_device_info *info = &device->info;
    const char *parts[] = {ANYCL_VERSION,          info->name,           info->vendor,         info->platform,
                           info->platform_version, info->driver_version, info->opencl_version, info->extensions};
    anycl_hash hash = {device->build_mark, 0};
    for (size_t i = 0; i < ANYCL_COUNT_OF(parts); i++) hash = anycl_hash_string(hash, parts[i]);
    for (size_t i = 0; i < ANYCL_COUNT_OF(compiler_variables); i++)
        hash = anycl_hash_string(hash, getenv(compiler_variables[i]));
    return hash;
}

void anycl_device_free(anycl_device *device) {
    if (!device) return;
    const anycl_device_info *info = &device->info;
    const char *strings[] = {info->name,
                             info->vendor,
                             info->platform,
                             info->platform_version,
                             info->driver_version,
                             info->opencl_version,
                             info->extensions,
                             info->uuid,
                             info->pci};
    for (size_t i = 0; i < ANYCL_COUNT_OF(strings); i++) free((void *)strings[i]);
    free(device);
}

anycl_device *anycl_device_describe(cl_device_id id, const anycl_options *options, anycl_error *err) {
    anycl_device *device = anycl_allocate(1, sizeof *device, err);
    if (!device) return NULL;
    device->id = id;
    device->info.traits = &device->traits;
    describe_identity(device, err);
    device->info.problem = find_problem(device, err);
    describe_limits(device, err);
    anycl_traits_override(device, anycl_environment(options, "ANYCL_TRAITS"), "ANYCL_TRAITS", err);
    anycl_traits_override(device, options->traits, "the traits option", err);
    if (!err->code) return device;
    anycl_device_free(device);
    return NULL;
}
