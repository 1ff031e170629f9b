/* Getting under a program whose loader ignores layers, as the one in NVIDIA's CUDA packages does.
 *
 * Such a loader still opens the libraries of OCL_ICD_FILENAMES before any other, and the tool lists the layer first
 * there. The layer is no driver and says so, but first it opens the real ones. Every OpenCL object starts with a
 * pointer to its driver's table of functions, through which the loader makes each call. The layer keeps a copy of each
 * table as the bottom of the chain, and writes the top of the chain into the original. */
#include "layer/chain.h"
#include "layer/drivers.h"
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_PLATFORMS = 32 };

typedef struct platform {
    cl_platform_id handle;
    cl_icd_dispatch *table; /* the driver's own */
    cl_icd_dispatch original;
    size_t table_size;
    bool shown; /* by the top of the chain */
} platform;

static platform platforms[MAX_PLATFORMS];
static cl_uint platform_count;
static const cl_icd_dispatch *top;

/* The bottom of the chain, which does the loader's job of finding the driver */

static const cl_icd_dispatch *driver_of(const void *object) {
    static const cl_icd_dispatch none;
    if (!object) return &none;
    const cl_icd_dispatch *table = *(cl_icd_dispatch *const *)object;
    for (cl_uint i = 0; i < platform_count; i++)
        if (platforms[i].table == table) return &platforms[i].original;
    return table;
}

#define FORWARD_STATUS(name, ...)                                                                                      \
    static cl_int forward_##name(LAYER_PARAMETERS(__VA_ARGS__)) {                                                      \
        const cl_icd_dispatch *driver = driver_of(LAYER_FIRST_ARGUMENT(__VA_ARGS__));                                  \
        return driver->name ? driver->name(LAYER_ARGUMENTS(__VA_ARGS__)) : CL_INVALID_OPERATION;                       \
    }
LAYER_OBJECT_STATUS_CALLS(FORWARD_STATUS)

#define FORWARD_CREATION(type, name, ...)                                                                              \
    static type forward_##name(LAYER_PARAMETERS(__VA_ARGS__)) {                                                        \
        const cl_icd_dispatch *driver = driver_of(LAYER_FIRST_ARGUMENT(__VA_ARGS__));                                  \
        if (driver->name) return driver->name(LAYER_ARGUMENTS(__VA_ARGS__));                                           \
        if (LAYER_LAST_ARGUMENT) *LAYER_LAST_ARGUMENT = CL_INVALID_OPERATION;                                          \
        return NULL;                                                                                                   \
    }
LAYER_OBJECT_CREATING_CALLS(FORWARD_CREATION)

static cl_int get_platforms(cl_uint room, cl_platform_id *handles, cl_uint *count_out) {
    for (cl_uint i = 0; handles && i < room && i < platform_count; i++) handles[i] = platforms[i].handle;
    if (count_out) *count_out = platform_count;
    return platform_count ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

/* The loader has refused an empty list, here and in the next function. */
static cl_int wait_for_events(cl_uint count, const cl_event *events) {
    return driver_of(events[0])->clWaitForEvents(count, events);
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 layer_context_callback callback, void *data, cl_int *status) {
    return driver_of(devices[0])->clCreateContext(properties, count, devices, callback, data, status);
}

/* With no platform among the properties, the loader has chosen the first that it knows. */
static cl_context create_context_from_type(const cl_context_properties *properties, cl_device_type type,
                                           layer_context_callback callback, void *data, cl_int *status) {
    cl_platform_id chosen = platforms[0].handle;
    for (cl_uint i = platform_count; i-- > 0;)
        if (platforms[i].shown) chosen = platforms[i].handle;
    for (const cl_context_properties *pair = properties; pair && pair[0]; pair += 2)
        if (pair[0] == CL_CONTEXT_PLATFORM && pair[1]) chosen = (cl_platform_id)pair[1];
    return driver_of(chosen)->clCreateContextFromType(properties, type, callback, data, status);
}

static void *allocate_shared(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    return driver_of(context)->clSVMAlloc(context, flags, size, alignment);
}

static void free_shared(cl_context context, void *pointer) { driver_of(context)->clSVMFree(context, pointer); }

static void *find_extension(cl_platform_id handle, const char *name) {
    return driver_of(handle)->clGetExtensionFunctionAddressForPlatform(handle, name);
}

#define STATUS_ROW(name, ...) .name = forward_##name,
#define CREATION_ROW(type, name, ...) .name = forward_##name,
static const cl_icd_dispatch bottom = {.clGetPlatformIDs = get_platforms,
                                       .clWaitForEvents = wait_for_events,
                                       .clCreateContext = create_context,
                                       .clCreateContextFromType = create_context_from_type,
                                       .clSVMAlloc = allocate_shared,
                                       .clSVMFree = free_shared,
                                       .clGetExtensionFunctionAddressForPlatform = find_extension,
                                       LAYER_OBJECT_STATUS_CALLS(STATUS_ROW) LAYER_OBJECT_CREATING_CALLS(CREATION_ROW)};

/* Taking over the drivers' tables */

/* A table ends with the last call of its driver's version of OpenCL. */
static size_t table_size(const platform *of) {
    char version[256] = "";
    of->table->clGetPlatformInfo(of->handle, CL_PLATFORM_VERSION, sizeof version - 1, version, NULL);
    if (strcmp(version, "OpenCL 3.0") >= 0) return sizeof(cl_icd_dispatch);
    if (strcmp(version, "OpenCL 2.2") >= 0) return offsetof(cl_icd_dispatch, clCreateBufferWithProperties);
    if (strcmp(version, "OpenCL 2.1") >= 0) return offsetof(cl_icd_dispatch, clSetProgramReleaseCallback);
    if (strcmp(version, "OpenCL 2.0") >= 0) return offsetof(cl_icd_dispatch, clCloneKernel);
    if (strcmp(version, "OpenCL 1.2") >= 0) return offsetof(cl_icd_dispatch, clCreateCommandQueueWithProperties);
    return offsetof(cl_icd_dispatch, clCreateSubDevicesEXT);
}

static void add_platform(cl_platform_id handle) {
    for (cl_uint i = 0; i < platform_count; i++)
        if (platforms[i].handle == handle) return;
    if (!handle || platform_count == MAX_PLATFORMS) return;
    platform *added = &platforms[platform_count++];
    added->handle = handle;
    added->table = *(cl_icd_dispatch **)handle;
    added->table_size = table_size(added);
    memcpy(&added->original, added->table, added->table_size);
}

/* The library stays open for good, since the chain points into it. */
static void open_driver(const char *library, void *unused) {
    (void)unused;
    void *opened = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    void *(*find)(const char *) = opened ? dlsym(opened, "clGetExtensionFunctionAddress") : NULL;
    clIcdGetPlatformIDsKHR_fn list = find ? find("clIcdGetPlatformIDsKHR") : NULL;
    cl_platform_id handles[MAX_PLATFORMS];
    cl_uint count = 0;
    if (!list || list(0, NULL, &count) || !count) return;
    count = (cl_uint)anycl_min(count, MAX_PLATFORMS);
    if (list(count, handles, NULL)) return;
    for (cl_uint i = 0; i < count; i++) add_platform(handles[i]);
}

/* The loader lists platforms without asking the chain, but it leaves out one that will not give its suffix. */
static cl_int get_platform_info(cl_platform_id handle, cl_platform_info question, size_t room, void *answer,
                                size_t *size_out) {
    if (question != CL_PLATFORM_ICD_SUFFIX_KHR) return top->clGetPlatformInfo(handle, question, room, answer, size_out);
    for (cl_uint i = 0; i < platform_count; i++)
        if (platforms[i].handle == handle && !platforms[i].shown) return CL_INVALID_PLATFORM;
    return bottom.clGetPlatformInfo(handle, question, room, answer, size_out);
}

static void redirect(const platform *of) {
    uintptr_t page = (uintptr_t)of->table & ~((uintptr_t)sysconf(_SC_PAGESIZE) - 1);
    if (mprotect((void *)page, (uintptr_t)of->table + of->table_size - page, PROT_READ | PROT_WRITE) != 0) {
        layer_note(JOURNAL_WARNING, NULL, "anycl could not get under a driver, whose table of calls is read-only");
        return;
    }
    void **own = (void **)of->table;
    void *const *above = (void *const *)top, *const *below = (void *const *)&bottom;
    /* The first entry is clGetPlatformIDs, which a loader does not call. */
    for (size_t i = 1; i < of->table_size / sizeof *own; i++)
        if (own[i] && below[i] && above[i] != below[i]) own[i] = above[i];
    of->table->clGetPlatformInfo = get_platform_info;
}

static void take_over_drivers(void) {
    layer_each_driver(open_driver, NULL);
    top = layer_chain(&bottom, LAYER_IN_DRIVERS);
    if (!top) {
        layer_note(JOURNAL_WARNING, NULL,
                   "anycl could not get under a second OpenCL loader in one process, which ignores layers");
        return;
    }
    cl_platform_id shown[MAX_PLATFORMS];
    cl_uint shown_count = 0;
    if (top->clGetPlatformIDs(MAX_PLATFORMS, shown, &shown_count) != CL_SUCCESS) shown_count = 0;
    for (cl_uint i = 0; i < platform_count; i++) {
        for (cl_uint j = 0; j < shown_count; j++) platforms[i].shown |= shown[j] == platforms[i].handle;
        redirect(&platforms[i]);
    }
}

/* Telling the two kinds of loader apart */

static bool segment_holds(const struct dl_phdr_info *file, const ElfW(Phdr) * segment, const void *address) {
    return segment->p_type == PT_LOAD && (uintptr_t)address - file->dlpi_addr - segment->p_vaddr < segment->p_memsz;
}

/* Returns 1 if this file holds `address` and, among its constants, the name of the variable that lists layers. */
static int reads_layers_variable(struct dl_phdr_info *file, size_t size, void *address) {
    static const char name[] = "OPENCL_LAYERS";
    (void)size;
    bool holds_address = false;
    for (size_t i = 0; i < file->dlpi_phnum; i++) holds_address |= segment_holds(file, &file->dlpi_phdr[i], address);
    for (const ElfW(Phdr) *segment = file->dlpi_phdr; holds_address && segment < file->dlpi_phdr + file->dlpi_phnum;
         segment++)
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R &&
            memmem((const void *)(file->dlpi_addr + segment->p_vaddr), segment->p_filesz, name, sizeof name))
            return 1;
    return 0;
}

/* A loader's first call to a library that it takes for a driver. It has not started its layers yet, and nothing in the
 * API says whether it will. */
LAYER_EXPORTED void *clGetExtensionFunctionAddress(const char *name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)name;
    layer_mend_driver_list();
    if (layer_is_wanted() && !dl_iterate_phdr(reads_layers_variable, __builtin_return_address(0)))
        pthread_once(&once, take_over_drivers);
    return NULL;
}
