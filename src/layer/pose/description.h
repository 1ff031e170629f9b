/* A pose: what a device answers to OpenCL's queries, and the rules of its driver that no query reveals.
 *
 * This file, limits.h and language.h call nothing in OpenCL and know nothing of the layer, so the tool and the tests'
 * driver are built with them too. docs/poses.md describes the file that a pose is read from. */
#ifndef ANYCL_LAYER_POSE_DESCRIPTION_H
#define ANYCL_LAYER_POSE_DESCRIPTION_H

#include "base/error.h"
#include "base/text.h"
#include <CL/cl.h>

/* What a property holds, and what the program is told where the real device differs from the pose. */
typedef enum pose_type {
    POSE_TEXT,      /* the pose's own */
    POSE_NUMBER,    /* the pose's own */
    POSE_CHOICE,    /* a named number; the pose's own */
    POSE_LIMIT,     /* the smaller */
    POSE_AXES,      /* three limits */
    POSE_ALIGNMENT, /* the larger */
    POSE_BOOLEAN,   /* true if it is for both */
    POSE_FLAGS,     /* named bits; those that both have */
    POSE_NAMES,     /* text with spaces between the names; those that both have */
    POSE_VERSION    /* text such as "OpenCL 3.0 NEO"; the pose's own, with the lower of the two numbers */
} pose_type;

/* clang-format off */

/* A row is a query without its "CL_", its pose_type, its type in C, and the names of its values in description.c. */
#define POSE_QUERIES(QUERY)                                                                                            \
    QUERY(PLATFORM_NAME, TEXT, char, NULL)                                                                             \
    QUERY(PLATFORM_VENDOR, TEXT, char, NULL)                                                                           \
    QUERY(PLATFORM_VERSION, VERSION, char, NULL)                                                                       \
    QUERY(DEVICE_TYPE, CHOICE, cl_device_type, device_types)                                                           \
    QUERY(DEVICE_NAME, TEXT, char, NULL)                                                                               \
    QUERY(DEVICE_BOARD_NAME_AMD, TEXT, char, NULL)                                                                     \
    QUERY(DEVICE_VENDOR, TEXT, char, NULL)                                                                             \
    QUERY(DEVICE_VENDOR_ID, NUMBER, cl_uint, NULL)                                                                     \
    QUERY(DRIVER_VERSION, TEXT, char, NULL)                                                                            \
    QUERY(DEVICE_VERSION, VERSION, char, NULL)                                                                         \
    QUERY(DEVICE_OPENCL_C_VERSION, VERSION, char, NULL)                                                                \
    QUERY(DEVICE_PROFILE, TEXT, char, NULL)                                                                            \
    QUERY(DEVICE_AVAILABLE, BOOLEAN, cl_bool, NULL)                                                                    \
    QUERY(DEVICE_COMPILER_AVAILABLE, BOOLEAN, cl_bool, NULL)                                                           \
    QUERY(DEVICE_MAX_COMPUTE_UNITS, LIMIT, cl_uint, NULL)                                                              \
    QUERY(DEVICE_MAX_WORK_GROUP_SIZE, LIMIT, size_t, NULL)                                                             \
    QUERY(DEVICE_MAX_WORK_ITEM_SIZES, AXES, size_t, NULL)                                                              \
    QUERY(DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, BOOLEAN, cl_bool, NULL)                                               \
    QUERY(DEVICE_GLOBAL_MEM_SIZE, LIMIT, cl_ulong, NULL)                                                               \
    QUERY(DEVICE_GLOBAL_MEM_CACHE_SIZE, LIMIT, cl_ulong, NULL)                                                         \
    QUERY(DEVICE_MAX_MEM_ALLOC_SIZE, LIMIT, cl_ulong, NULL)                                                            \
    QUERY(DEVICE_MEM_BASE_ADDR_ALIGN, ALIGNMENT, cl_uint, NULL)                                                        \
    QUERY(DEVICE_HOST_UNIFIED_MEMORY, BOOLEAN, cl_bool, NULL)                                                          \
    QUERY(DEVICE_SVM_CAPABILITIES, FLAGS, cl_bitfield, svm_capabilities)                                               \
    QUERY(DEVICE_LOCAL_MEM_TYPE, CHOICE, cl_uint, local_memory_types)                                                  \
    QUERY(DEVICE_LOCAL_MEM_SIZE, LIMIT, cl_ulong, NULL)                                                                \
    QUERY(DEVICE_MAX_CONSTANT_BUFFER_SIZE, LIMIT, cl_ulong, NULL)                                                      \
    QUERY(DEVICE_MAX_CONSTANT_ARGS, LIMIT, cl_uint, NULL)                                                              \
    QUERY(DEVICE_MAX_PARAMETER_SIZE, LIMIT, size_t, NULL)                                                              \
    QUERY(DEVICE_QUEUE_PROPERTIES, FLAGS, cl_bitfield, queue_properties)                                               \
    QUERY(DEVICE_IMAGE_SUPPORT, BOOLEAN, cl_bool, NULL)                                                                \
    QUERY(DEVICE_IMAGE2D_MAX_WIDTH, LIMIT, size_t, NULL)                                                               \
    QUERY(DEVICE_IMAGE2D_MAX_HEIGHT, LIMIT, size_t, NULL)                                                              \
    QUERY(DEVICE_IMAGE3D_MAX_WIDTH, LIMIT, size_t, NULL)                                                               \
    QUERY(DEVICE_IMAGE3D_MAX_HEIGHT, LIMIT, size_t, NULL)                                                              \
    QUERY(DEVICE_IMAGE3D_MAX_DEPTH, LIMIT, size_t, NULL)                                                               \
    QUERY(DEVICE_IMAGE_MAX_BUFFER_SIZE, LIMIT, size_t, NULL)                                                           \
    QUERY(DEVICE_IMAGE_MAX_ARRAY_SIZE, LIMIT, size_t, NULL)                                                            \
    QUERY(DEVICE_MAX_READ_IMAGE_ARGS, LIMIT, cl_uint, NULL)                                                            \
    QUERY(DEVICE_MAX_WRITE_IMAGE_ARGS, LIMIT, cl_uint, NULL)                                                           \
    QUERY(DEVICE_MAX_SAMPLERS, LIMIT, cl_uint, NULL)                                                                   \
    QUERY(DEVICE_SINGLE_FP_CONFIG, FLAGS, cl_bitfield, float_capabilities)                                             \
    QUERY(DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, NUMBER, cl_uint, NULL)                                                   \
    QUERY(DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, NUMBER, cl_uint, NULL)                                                  \
    QUERY(DEVICE_PREFERRED_VECTOR_WIDTH_INT, NUMBER, cl_uint, NULL)                                                    \
    QUERY(DEVICE_PREFERRED_VECTOR_WIDTH_LONG, NUMBER, cl_uint, NULL)                                                   \
    QUERY(DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, NUMBER, cl_uint, NULL)                                                  \
    QUERY(DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, LIMIT, cl_uint, NULL)                                                  \
    QUERY(DEVICE_PREFERRED_VECTOR_WIDTH_HALF, LIMIT, cl_uint, NULL)                                                    \
    QUERY(DEVICE_WAVEFRONT_WIDTH_AMD, NUMBER, cl_uint, NULL)                                                           \
    QUERY(DEVICE_MAX_NUM_SUB_GROUPS, LIMIT, cl_uint, NULL)                                                             \
    QUERY(DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, BOOLEAN, cl_bool, NULL)                                       \
    QUERY(DEVICE_EXTENSIONS, NAMES, char, NULL)                                                                        \
    QUERY(DEVICE_OPENCL_C_FEATURES, NAMES, cl_name_version, NULL)

/* A row is a rule, its name in a file, its pose_type and the names of its values. docs/poses.md says what each does. */
#define POSE_RULES(RULE)                                                                                               \
    RULE(MAX_KERNEL_GROUP, "max_kernel_group", LIMIT, NULL)                                                            \
    RULE(MAX_REQUIRED_GROUP, "max_required_group", LIMIT, NULL)                                                        \
    RULE(GROUP_MULTIPLE, "group_multiple", NUMBER, NULL)                                                               \
    RULE(MAX_GLOBAL_SIZE, "max_global_size", LIMIT, NULL)                                                              \
    RULE(LOCAL_MEMORY_CHECKED_AT, "local_memory_checked_at", CHOICE, stages)                                           \
    RULE(FREE_MEMORY, "free_memory", LIMIT, NULL)                                                                      \
    RULE(ZERO_COPY_ALIGNMENT, "zero_copy_alignment", ALIGNMENT, NULL)                                                  \
    RULE(WRAPS_READ_ONLY_PAGES, "wraps_read_only_pages", BOOLEAN, NULL)                                                \
    RULE(TAKES_NULL_BUFFERS, "takes_null_buffers", BOOLEAN, NULL)

/* clang-format on */

#define POSE_KEY(name, ...) POSE_##name,
typedef enum pose_key { POSE_QUERIES(POSE_KEY) POSE_RULES(POSE_KEY) POSE_KEY_COUNT } pose_key;
#undef POSE_KEY

/* The values of POSE_LOCAL_MEMORY_CHECKED_AT. */
enum { POSE_AT_BUILD, POSE_AT_KERNEL, POSE_AT_LAUNCH };

typedef enum pose_section { POSE_OF_PLATFORM, POSE_OF_DEVICE, POSE_OF_RULES } pose_section;

typedef struct pose_word {
    const char *name; /* NULL ends a list */
    uint64_t value;
} pose_word;

typedef struct pose_property {
    const char *name;
    pose_section section;
    pose_type type;
    cl_uint query; /* 0 for a rule */
    size_t size;   /* of a number in the query's answer */
    const pose_word *words;
} pose_property;

extern const pose_property pose_properties[POSE_KEY_COUNT];

/* It starts as {0}, which says nothing, and holds no pointers, so it can be copied to another process. */
typedef struct pose {
    bool has[POSE_KEY_COUNT];
    uint64_t values[POSE_KEY_COUNT]; /* for a text, where it starts in `texts` */
    size_t axes[3];
    size_t texts_length;
    char texts[16384];
} pose;

void pose_set(pose *self, pose_key key, uint64_t value);
void pose_set_axes(pose *self, const size_t axes[3]);
/* False if there is no room for it. */
bool pose_set_text(pose *self, pose_key key, const char *text);

/* What a pose leaves unsaid restricts nothing: a limit is then UINT64_MAX, a boolean true, and every flag is set. */
static inline uint64_t pose_limit(const pose *self, pose_key key) {
    return self->has[key] ? self->values[key] : UINT64_MAX;
}
static inline bool pose_allows(const pose *self, pose_key key) { return pose_limit(self, key) != 0; }
static inline uint64_t pose_axis_limit(const pose *self, size_t axis) {
    return self->has[POSE_DEVICE_MAX_WORK_ITEM_SIZES] ? self->axes[axis] : UINT64_MAX;
}

/* "" if it is unsaid. */
const char *pose_text(const pose *self, pose_key key);

/* Whether the pose has an extension or, if the name starts with "__", a feature of OpenCL C. An unsaid list has all. */
bool pose_offers(const pose *self, const char *name);

/* Takes the next name off a POSE_NAMES text. False after the last. */
enum { POSE_NAME_LENGTH = 128 };
bool pose_next_name(const char **rest, char name[POSE_NAME_LENGTH]);

/* The number in a POSE_VERSION, as 120 for 1.2; POSE_ANY_VERSION if it has none. */
enum { POSE_ANY_VERSION = 990 };
unsigned pose_version(const pose *self, pose_key key);
unsigned pose_version_in(const char *text);

/* Answers a query about `subject` as clGetPlatformInfo or clGetDeviceInfo would. */
typedef cl_int (*pose_source)(const void *subject, bool of_platform, cl_uint query, size_t room, void *answer,
                              size_t *size_out);

/* Describes a real device. What it does not answer stays unsaid, and so do the rules. */
void pose_measure(pose *self, pose_source source, const void *subject);

/* Takes out of a pose whatever the real device lacks. */
void pose_narrow(pose *self, const pose *real);

/* What a query returns. `bytes` points into the pose or at `narrow`. */
typedef struct pose_answer {
    const void *bytes;
    size_t size;
    cl_uint narrow;
} pose_answer;

/* False if the pose leaves the query to the real device. */
bool pose_find_answer(const pose *self, cl_uint query, pose_answer *found);

#endif
