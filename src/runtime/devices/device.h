/* Devices as the runtime sees them: their descriptions (device.c), the list of them (list.c), selectors (selector.c),
 * what is known of each driver (vendors.c), and overrides of traits (traits.c). */
#ifndef ANYCL_RUNTIME_DEVICES_DEVICE_H
#define ANYCL_RUNTIME_DEVICES_DEVICE_H

#include "base/hash.h"
#include "base/text.h"
#include "runtime/devices/tunables.h"
#include <CL/cl.h>
#include <anycl/device.h>

typedef struct anycl_device {
    anycl_device_info info;
    anycl_traits traits;
    anycl_tuning overrides; /* tunables named in a traits string */
    cl_platform_id platform;
    cl_device_id id;
    size_t max_items[3];       /* in a group, along each dimension */
    size_t max_global_size;    /* work-items along one dimension of a launch */
    size_t max_argument_bytes; /* for all of a kernel's arguments */
    uint32_t units;            /* that each run whole groups; launches are sized by this, not by the driver's count */
    uint32_t unit_width;       /* about how many floats each of the driver's compute units works on at once */
    uint32_t wrap_alignment;   /* it copies host memory unless its address and its size are multiples of this */
    bool wraps_only_writable;  /* it fails to use host memory that is mapped read-only */
    bool refuses_null_buffers; /* as the arguments of a kernel */
    bool hides_addresses;      /* a kernel cannot turn a pointer into an integer, or compare two pointers */
    bool flushes_denormals;    /* its operations on floats, comparisons included, take a denormal for zero */
    bool understates_group;    /* a kernel runs at its required group size whatever limit the driver reports */
    bool reports_faults_late;  /* a failed kernel shows in the next wait, so launches need no event of their own */
    bool forgets_flushed_work; /* clFinish waits only if a command was queued since the last flush */
    bool single_threaded;      /* the driver crashes if two threads call it at once */
    bool reports_races;        /* it takes a plain read of a word that others update atomically for a fault */
    bool exact_f32_divide;     /* -cl-fp32-correctly-rounded-divide-sqrt is accepted */
    bool unlisted_halves;      /* it compiles code that enables cl_khr_fp16, which it neither lists nor defines */
    bool garbles_odd_structs;  /* it copies structs by words, and rounds local and private addresses down to one */
    bool garbles_lone_halves;  /* it accepts an image with one channel of halves, and gives wrong pixels */
    bool garbles_typedefs;     /* it passes an image or a sampler wrongly if the parameter's type is a typedef */
    bool races_on_sub_buffers; /* it crashes if its own thread frees one as a command on the parent is queued */
    bool binary_compiles_all;  /* it generates code at a launch, but for every kernel when asked for a binary */
    bool newer_builtins;       /* with no -cl-std it takes the built-in functions of OpenCL C 2.0 */
    bool newer_language;       /* and also its generic pointers and global variables */
    uint32_t sub_group_widths; /* those that its instructions offer, each a power of two, added together */
    uint32_t loop_limit;       /* if not 0, a work-item's loops end silently after this many iterations in all */
    uint32_t build_mark;       /* if not 0, it makes programs differ from those of the platform's other devices */
} anycl_device;

struct anycl_device_list {
    anycl_device **devices;
    size_t count;
    const char *advice; /* why a driver that is installed offers no device, where that is known; or NULL */
};

/* Describes one device, with the overrides of `options` and the environment applied. */
anycl_device *anycl_device_describe(cl_device_id id, const anycl_options *options, anycl_error *err);
void anycl_device_free(anycl_device *device);

/* clGetDeviceInfo, or clGetPlatformInfo for the device's platform. */
cl_int anycl_device_query(const anycl_device *device, bool of_platform, cl_uint name, size_t size, void *value,
                          size_t *needed);

/* A hash of all that can change a binary apart from its source and options: anycl's version, the device, the driver,
 * and the variables that steer drivers' compilers. Every key of the cache starts from this. */
anycl_hash anycl_device_fingerprint(const anycl_device *device);

/* The best device that the selector matches. The caller frees it. */
anycl_device *anycl_device_choose(const char *selector, const anycl_options *options, anycl_error *err);

/* Sets chosen[i] for each device of `list` that the selector chooses. No match is an error that lists them all. */
bool anycl_selector_apply(const char *selector, const anycl_device_list *list, bool *chosen, anycl_error *err);

bool anycl_has_extension(const anycl_device_info *info, const char *extension);

static inline bool anycl_is_sub_group_width(uint64_t lanes) {
    return lanes == 8 || lanes == 16 || lanes == 32 || lanes == 64;
}

/* Turns on what the vendor table promises for this device. */
void anycl_traits_from_vendor(anycl_device *device);

/* Applies a string such as "shape=gpu,max_group=64". `origin` says in an error where the string came from. */
bool anycl_traits_override(anycl_device *device, const char *overrides, const char *origin, anycl_error *err);

/* Appends the #define lines from which cl/prelude.cl learns the traits, which are the device's or fewer. */
void anycl_traits_define(const anycl_device *device, const anycl_traits *traits, anycl_text *source);

/* An ANYCL_* variable, or NULL if it is unset, empty or ignored. */
const char *anycl_environment(const anycl_options *options, const char *name);

#endif
