/* The inside of the test driver. Each OpenCL handle is an object of ours, most with one of pocl's behind it. */
#ifndef ANYCL_TESTS_DRIVER_OBJECTS_H
#define ANYCL_TESTS_DRIVER_OBJECTS_H

#include "driver/driver.h"
#include "layer/pose/limits.h"
#include <CL/cl_icd.h>
#include <stdatomic.h>

enum { MAX_PLATFORMS = 4, MAX_DEVICES = 4, NAME_LENGTH = 64, GARBAGE = 0xA5 };

/* Every posed device is pocl's first, with one context and one queue that last as long as the process. pocl 3.1 can
 * abort if two queues run the same kernel. */
typedef struct backend {
    const cl_icd_dispatch *call;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} backend;

extern backend pocl;
extern cl_icd_dispatch dispatch;

struct _cl_device_id {
    const cl_icd_dispatch *dispatch;
    cl_platform_id platform;
    cl_uint number;
    pose pose;
    bool mute;
    char times[NAME_LENGTH], binaries[NAME_LENGTH], skip_kernel[NAME_LENGTH];
    uint64_t fp64, fail_command, late, watchdog;
    _Atomic uint64_t used_bytes, commands;
};

struct _cl_platform_id {
    const cl_icd_dispatch *dispatch;
    char name[NAME_LENGTH];
    bool broken;
    cl_uint device_count;
    struct _cl_device_id devices[MAX_DEVICES];
};

/* The first member of whatever is retained and released. */
typedef struct object {
    const cl_icd_dispatch *dispatch;
    cl_context context;
    struct object *parent; /* kept alive by this one */
    atomic_int references; /* the caller's */
    atomic_int holds;      /* those, and one for each child */
    void (*destroy)(void *self);
} object;

struct _cl_context {
    object base;
    cl_device_id device;
};

struct _cl_command_queue {
    object base;
    cl_command_queue_properties properties;
    _Atomic uint64_t queued, flushed; /* counts of commands */
    atomic_int failure;               /* since the last clFinish */
};

struct _cl_event {
    object base; /* its parent is its queue */
    cl_event real;
    uint64_t number;
    cl_int failure;
};

typedef struct mapping {
    char *host;
    size_t offset, bytes;
    bool written;
} mapping;

struct _cl_mem {
    object base;
    cl_mem real;
    cl_mem whole; /* itself, unless it is a sub-buffer */
    char *host;   /* borrowed */
    bool shared;  /* the device works on `host` itself */
    size_t bytes, charged_bytes;
    mapping *mapping; /* anycl makes one at a time */
    void(CL_CALLBACK *on_destroy)(cl_mem, void *);
    void *on_destroy_data;
};

struct _cl_sampler {
    object base;
    cl_sampler real;
};

/* ---- objects.c ---- */

_Noreturn void broken_rule(const char *rule);
void *allocate(size_t bytes);

/* Guards the tree of live objects, the fault and the counts. */
void lock(void);
void unlock(void);

/* An object with one reference, and CL_SUCCESS in `*status` if that is not NULL. `parent` is NULL for a context. */
void *create(size_t bytes, void *parent, void (*destroy)(void *self), cl_int *status);
/* NULL, and `failure` in `*status` if that is not NULL. */
void *refuse(cl_int failure, cl_int *status);
cl_int retain(void *handle, const char *call);
cl_int release(void *handle);
cl_device_id device_of(const void *handle);

/* Ends a clGet*Info call. */
cl_int answer(const void *value, size_t bytes, size_t room, void *out, size_t *needed);
#define ANSWER(type, value) answer(&(type){value}, sizeof(type), room, out, needed)
#define ANSWER_TEXT(text) answer(text, strlen(text) + 1, room, out, needed)

/* ---- faults.c ---- */

extern driver_counts counts;

/* Counts a call or a command, and gives the status that it must fail with, or CL_SUCCESS. */
cl_int strike(driver_target target, const char *call);
#define STRIKE() strike(DRIVER_CALLS, __func__)
driver_fault present_fault(void);
bool fault_has_struck(void);

/* ---- pose.c ---- */

extern struct _cl_platform_id platforms[MAX_PLATFORMS];
void set_pose(const char *text);

/* ---- device.c ---- */

/* The device's pose lacks its extensions until pocl has started. This gives it them. */
const pose *with_extensions(cl_device_id device);

/* ---- memory.c ---- */

/* The buffer, image or sampler with this handle, or NULL; the handle may be any bits. */
object *find_live(const void *handle);
void forget_mapping(cl_mem memory);
bool is_sampler(const object *found);
/* Whether a command on `queue` may use the memory. */
cl_int check_use(cl_command_queue queue, cl_mem memory);

/* ---- queue.c ---- */

typedef struct command {
    cl_command_queue queue;
    cl_int status;  /* of the call */
    cl_int failure; /* of the command */
    cl_event real, *event;
} command;

/* True if the command is to go to pocl, with `&it->real` as its event and the result in `it->status`. It uses up to two
 * memory objects. Either way, the call then returns end_command. */
bool begin_command(command *it, const char *call, cl_command_queue queue, cl_mem first, cl_mem second, cl_uint waits,
                   const cl_event *wait_list, cl_event *event);
cl_int end_command(command *it, cl_bool blocking);

/* Each file puts its own calls in `dispatch`. */
void install_devices(void);
void install_queues(void);
void install_memory(void);
void install_transfers(void);
void install_programs(void);

#endif
