/* Finding the devices of every platform, and describing and ranking them. */
#include "runtime/devices/device.h"
#include "base/system.h"
#include "runtime/devices/status.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From OpenCL 2.0, cl_khr_device_uuid and cl_khr_pci_bus_info, which older headers lack. */
enum { QUERY_SVM = 0x1053, QUERY_UUID = 0x106A, QUERY_PCI_BUS = 0x410F };
enum { MAX_PLATFORMS = 64, MAX_PLATFORM_DEVICES = 256 };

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
    describe_address(device, err);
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
    if (err->code) return;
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
    describe_limits(device, err);
    anycl_traits_override(device, anycl_environment(options, "ANYCL_TRAITS"), "ANYCL_TRAITS", err);
    anycl_traits_override(device, options->traits, "the traits option", err);
    if (!err->code) return device;
    anycl_device_free(device);
    return NULL;
}

/* pocl offers no device, and gives no reason, when it cannot create the folder of its kernel cache. */
static void note_empty_platform(anycl_device_list *list, cl_platform_id platform) {
    char name[256] = "";
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    if (strcmp(name, "Portable Computing Language") == 0)
        list->advice = "pocl is installed but offers no device. Most often it cannot create its cache folder under "
                       "XDG_CACHE_HOME or HOME: set POCL_CACHE_DIR to a folder that can be written. Also check "
                       "POCL_DEVICES, if that is set";
}

/* A driver's failure hides only its own devices, and is kept in `broken` in case there are no others. */
static void add_platform(anycl_device_list *list, cl_platform_id platform, const anycl_options *options,
                         anycl_error *broken, anycl_error *err) {
    cl_device_id ids[MAX_PLATFORM_DEVICES];
    cl_uint count = 0;
    cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_PLATFORM_DEVICES, ids, &count);
    if (status != CL_SUCCESS || !count) note_empty_platform(list, platform);
    if (status == CL_DEVICE_NOT_FOUND || !anycl_check_status(status, "listing a platform's devices", broken)) return;
    for (cl_uint i = 0; i < count && i < MAX_PLATFORM_DEVICES && list->count < MAX_PLATFORM_DEVICES; i++) {
        anycl_error failure = {0};
        anycl_device *device = anycl_device_describe(ids[i], options, &failure);
        if (device) {
            device->info.index = list->count;
            list->devices[list->count++] = device;
        } else if (failure.cl_status) {
            *broken = failure;
        } else if (!err->code) {
            *err = failure;
        }
    }
}

static void enumerate(anycl_device_list *list, const anycl_options *options, anycl_error *err) {
    list->devices = anycl_allocate(MAX_PLATFORM_DEVICES, sizeof(anycl_device *), err);
    if (!anycl_driver_start_begin(err)) return;
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    anycl_error broken = {0};
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS) count = 0;
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) add_platform(list, platforms[i], options, &broken, err);
    anycl_driver_start_end();
    if (list->count) return;
    static const char install[] =
        "To run on the CPU, install pocl (Debian and Ubuntu: apt install pocl-opencl-icd). For "
        "a GPU, install its vendor's OpenCL driver, which puts an .icd file in "
        "/etc/OpenCL/vendors";
    anycl_fail(err, ANYCL_ERROR_NO_DEVICE, "no OpenCL device found%s%s%s. %s", broken.code ? " (" : "",
               broken.code ? broken.message : "", broken.code ? ")" : "", list->advice ? list->advice : install);
}

/* Enumeration order decides only between devices that look the same. */
static bool is_better(const anycl_device_info *a, const anycl_device_info *b) {
    if (a->device_class != b->device_class) return a->device_class < b->device_class;
    uint64_t a_speed = a->compute_units * anycl_max(a->clock_mhz, 1),
             b_speed = b->compute_units * anycl_max(b->clock_mhz, 1);
    if (a_speed != b_speed) return a_speed > b_speed;
    int by_name = strcmp(a->name, b->name);
    return by_name ? by_name < 0 : a->index < b->index;
}

static void rank(anycl_device_list *list) {
    for (size_t i = 0; i < list->count; i++)
        for (size_t other = 0; other < list->count; other++)
            list->devices[i]->info.rank += is_better(&list->devices[other]->info, &list->devices[i]->info);
}

anycl_device_list *anycl_devices(const char *selector, const anycl_options *given, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_options options = ANYCL_OPTIONS_INIT;
    anycl_take_options(&options, given, err);
    anycl_device_list *list = anycl_allocate(1, sizeof *list, err);
    if (!list) return NULL;
    enumerate(list, &options, err);
    rank(list);
    if (!selector || !*selector) selector = anycl_environment(&options, "ANYCL_DEVICE");
    bool chosen[MAX_PLATFORM_DEVICES] = {0};
    if (err->code || !anycl_selector_apply(selector, list, chosen, err)) {
        anycl_device_list_free(list);
        return NULL;
    }
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (chosen[i])
            list->devices[kept++] = list->devices[i];
        else
            anycl_device_free(list->devices[i]);
    }
    list->count = kept;
    return list;
}

anycl_device *anycl_device_choose(const char *selector, const anycl_options *options, anycl_error *err) {
    anycl_device_list *list = anycl_devices(selector, options, err);
    if (!list) return NULL;
    size_t best = 0;
    for (size_t i = 1; i < list->count; i++)
        if (list->devices[i]->info.rank < list->devices[best]->info.rank) best = i;
    anycl_device *device = list->devices[best];
    list->devices[best] = NULL;
    anycl_device_list_free(list);
    return device;
}

size_t anycl_device_count(const anycl_device_list *list) { return list ? list->count : 0; }

const anycl_device_info *anycl_device_at(const anycl_device_list *list, size_t position) {
    return position < anycl_device_count(list) ? &list->devices[position]->info : NULL;
}

void anycl_device_list_free(anycl_device_list *list) {
    if (!list) return;
    for (size_t i = 0; i < list->count; i++) anycl_device_free(list->devices[i]);
    free(list->devices);
    free(list);
}
