/* The machine's OpenCL devices, and what anycl knows of each. docs/devices.md gives the selector and trait strings. */
#ifndef ANYCL_DEVICE_H
#define ANYCL_DEVICE_H

#include <anycl/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In order of preference. */
typedef enum anycl_device_class { ANYCL_DISCRETE, ANYCL_INTEGRATED, ANYCL_ACCELERATOR, ANYCL_CPU } anycl_device_class;

typedef enum anycl_shape {
    ANYCL_SHAPE_GPU, /* work-groups share tiles through local memory */
    ANYCL_SHAPE_CPU  /* each work-item walks a cache-sized run with explicit vectors */
} anycl_shape;

/* What kernels are built for: the device's own limits and features, less what an override took away. */
typedef struct anycl_traits {
    anycl_shape shape;
    uint32_t max_group;  /* work-items in a group */
    uint32_t alignment;  /* bytes; where a view bound to a user's kernel may start */
    uint64_t local_mem;  /* bytes for one group */
    uint64_t max_alloc;  /* bytes in one buffer */
    uint64_t global_mem; /* bytes in all buffers */
    bool fp64;
    bool images;
    bool unified;       /* the device works on host memory, so wrapping copies nothing */
    bool lookback;      /* a running group may wait for one that started earlier, and sees its atomic writes */
    bool warps;         /* NVIDIA's warp instructions, through inline PTX */
    bool builtins;      /* Clang's vector and cache built-ins */
    bool watchdog;      /* a long kernel may be killed, so long work is sliced by default */
    bool svm;           /* buffers can be in shared virtual memory */
    bool sub_groups;    /* the prelude's sub-groups use the device's own instructions, and not local memory */
    uint32_t sub_group; /* work-items in one of them: 8, 16, 32 or 64 */
} anycl_traits;

/* Owned by the list or the context that it came from. Strings are never NULL; what a driver does not say is "". */
typedef struct anycl_device_info {
    size_t index; /* as a selector, this number names the device */
    size_t rank;  /* 0 for the best device of the machine */
    anycl_device_class device_class;
    const char *name;
    const char *vendor;
    const char *platform;
    const char *platform_version;
    const char *driver_version;
    const char *opencl_version;
    const char *extensions;
    const char *uuid;
    const char *pci;
    uint32_t compute_units;
    uint32_t clock_mhz;
    uint64_t cache_bytes;
    const anycl_traits *traits;
    const char *problem; /* why it cannot run the built-in kernels, or "" if it can; such devices rank last */
} anycl_device_info;

typedef struct anycl_device_list anycl_device_list;

/* The devices that a selector chooses, in index order: every one for "all", otherwise the best match alone. NULL
 * stands for ANYCL_DEVICE, or else the best device. No match is an error, so a list is never empty. */
ANYCL_API anycl_device_list *anycl_devices(const char *selector, const anycl_options *options, anycl_error *err);
ANYCL_API size_t anycl_device_count(const anycl_device_list *list);
/* NULL past the end. */
ANYCL_API const anycl_device_info *anycl_device_at(const anycl_device_list *list, size_t position);
ANYCL_API void anycl_device_list_free(anycl_device_list *list);

/* The device that a context runs on. */
ANYCL_API const anycl_device_info *anycl_context_device(const anycl_context *ctx);

/* "discrete", "integrated", "accelerator" or "cpu". */
ANYCL_API const char *anycl_device_class_name(anycl_device_class device_class);

#ifdef __cplusplus
}
#endif
#endif
