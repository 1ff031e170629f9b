/* Creating buffers between guard zones, and hiding that from the program.
 *
 * In general the program gets a sub-buffer of a larger buffer. pocl's sub-buffers cannot carry images and are not safe
 * to release at any moment, so on its CPU devices the program gets a buffer over the middle of a block of host memory.
 */
#include "layer/guard/guard.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL_ACCESS (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)
#define HOST_ACCESS (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)
#define ALLOCATION (CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)

enum { PATTERN_COUNT = 251, BLOCK_ALIGNMENT = 128, MOST_SPARE_BYTES = 1 << 20, MOST_STAGED_BYTES = 1 << 20 };
enum { MOST_DEVICES = 64 };

/* Buffers take the patterns in turn. They are never freed, so a queued write can read one at any time. */
static const unsigned char *next_pattern(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static unsigned char patterns[PATTERN_COUNT][2 * GUARD_BYTES];
    static uint64_t taken;
    pthread_mutex_lock(&lock);
    unsigned char *pattern = patterns[taken % PATTERN_COUNT];
    check_guarded layout = {.type = ANYCL_RECORD, .guard_bytes = GUARD_BYTES, .seed = taken};
    if (taken++ < PATTERN_COUNT) {
        check_guard_fill(&layout, CHECK_BEFORE, pattern);
        check_guard_fill(&layout, CHECK_AFTER, pattern + GUARD_BYTES);
    }
    pthread_mutex_unlock(&lock);
    return pattern;
}

/* Spare room follows the second guard, so that a kernel that overruns by some rows is reported before it crashes. */
static size_t padded_size(size_t size) { return size + 2 * GUARD_BYTES + anycl_min(size / 4, MOST_SPARE_BYTES); }

guard_buffer *guard_hold(guard_buffer *buffer) {
    buffer->holders++;
    return buffer;
}

void guard_drop(guard_buffer *buffer) {
    if (!buffer || --buffer->holders) return;
    if (buffer->whole) guard_next.clReleaseMemObject(buffer->whole);
    free(buffer->block);
    free(buffer);
}

/* The analyser cannot count holders, since they are atomic. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

static bool is_pocl_on_cpu(cl_device_id device) {
    cl_device_type type = 0;
    cl_platform_id platform = NULL;
    char name[64] = "";
    guard_next.clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    guard_next.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform, NULL);
    guard_next.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    return type & CL_DEVICE_TYPE_CPU && strcmp(name, "Portable Computing Language") == 0;
}

static void drop_with_handle(cl_mem handle, void *buffer) {
    (void)handle;
    guard_drop(buffer);
}

static void create_in_block(guard_buffer *buffer, const void *contents) {
    if (posix_memalign((void **)&buffer->block, BLOCK_ALIGNMENT, padded_size(buffer->size)) != 0) return;
    unsigned char *start = buffer->block + GUARD_BYTES;
    cl_mem_flags flags =
        (buffer->flags ? buffer->flags & ~(cl_mem_flags)ALLOCATION : CL_MEM_READ_WRITE) | CL_MEM_USE_HOST_PTR;
    buffer->handle = guard_next.clCreateBuffer(buffer->context, flags, buffer->size, start, NULL);
    if (!buffer->handle) return;
    guard_next.clSetMemObjectDestructorCallback(buffer->handle, drop_with_handle, guard_hold(buffer));
    memcpy(buffer->block, buffer->pattern, GUARD_BYTES);
    memcpy(start + buffer->size, buffer->pattern + GUARD_BYTES, GUARD_BYTES);
    if (contents) memcpy(start, contents, buffer->size);
}

/* Through a queue of its own, which costs less than a second copy of a large buffer. */
static bool upload(const guard_buffer *buffer, cl_device_id device, const void *contents) {
    cl_command_queue queue = guard_next.clCreateCommandQueue(buffer->context, device, 0, NULL);
    if (!queue) return false;
    cl_int status = guard_next.clEnqueueWriteBuffer(queue, buffer->whole, CL_FALSE, GUARD_BYTES, buffer->size, contents,
                                                    0, NULL, NULL);
    if (status == CL_SUCCESS) status = guard_next.clFinish(queue);
    guard_next.clReleaseCommandQueue(queue);
    return status == CL_SUCCESS;
}

static void create_in_whole(guard_buffer *buffer, cl_device_id device, const void *contents) {
    size_t size = padded_size(buffer->size);
    cl_mem_flags flags = buffer->flags & (KERNEL_ACCESS | CL_MEM_ALLOC_HOST_PTR);
    unsigned char *staged = contents && size <= MOST_STAGED_BYTES ? calloc(size, 1) : NULL;
    if (staged) memcpy(staged + GUARD_BYTES, contents, buffer->size);
    buffer->whole =
        guard_next.clCreateBuffer(buffer->context, staged ? flags | CL_MEM_COPY_HOST_PTR : flags, size, staged, NULL);
    bool created = buffer->whole && (staged || !contents || upload(buffer, device, contents));
    free(staged);
    if (!created) return;
    cl_buffer_region region = {GUARD_BYTES, buffer->size};
    buffer->handle = guard_next.clCreateSubBuffer(buffer->whole, buffer->flags & (KERNEL_ACCESS | HOST_ACCESS),
                                                  CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    buffer->needs_pattern = true;
}

static guard_buffer *describe(cl_context context, cl_mem_flags flags, size_t size) {
    guard_buffer *buffer = malloc(sizeof *buffer);
    if (buffer) *buffer = (guard_buffer){.holders = 1, .context = context, .flags = flags, .size = size};
    return buffer;
}

guard_buffer *guard_create(cl_context context, cl_mem_flags flags, size_t size, void *contents) {
    cl_device_id devices[MOST_DEVICES];
    size_t listed = 0;
    if (guard_next.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, (void *)devices, &listed)) return NULL;
    guard_buffer *buffer = describe(context, flags, size);
    if (!buffer) return NULL;
    bool in_block = true;
    for (size_t i = 0; i < listed / sizeof(cl_device_id); i++) in_block &= is_pocl_on_cpu(devices[i]);
    buffer->pattern = next_pattern();
    if (in_block)
        create_in_block(buffer, contents);
    else
        create_in_whole(buffer, devices[0], contents);
    if (buffer->handle) return buffer;
    guard_drop(buffer);
    return NULL;
}

static void detach(void *data) {
    guard_attachment *attachment = data;
    if (attachment->kept_parent) guard_next.clReleaseMemObject(attachment->kept_parent);
    if (attachment->stand_in) guard_next.clReleaseMemObject(attachment->stand_in->handle);
    guard_drop(attachment->stand_in);
    guard_drop(attachment->buffer);
    free(attachment);
}

guard_attachment *guard_attach(layer_object *memory) {
    if (!memory) return NULL;
    layer_attachment *slot = &memory->attached[LAYER_SLOT_GUARD];
    if (!slot->data && (slot->data = calloc(1, sizeof(guard_attachment)))) slot->release = detach;
    return slot->data;
}

guard_buffer *guard_owner(layer_object *memory) {
    const guard_attachment *attachment = memory ? layer_memory_owner(memory)->attached[LAYER_SLOT_GUARD].data : NULL;
    return attachment ? attachment->buffer : NULL;
}

/* The program's calls */

/* Requests that are invalid, or that use an extension, go to the driver as they are. */
static guard_buffer *try_guarded(cl_context context, cl_mem_flags flags, size_t size, void *host_pointer) {
    bool plain = !(flags & ~(cl_mem_flags)(KERNEL_ACCESS | HOST_ACCESS | ALLOCATION));
    bool valid = size && size < SIZE_MAX / 2 && !host_pointer == !(flags & CL_MEM_COPY_HOST_PTR);
    return plain && valid ? guard_create(context, flags, size, host_pointer) : NULL;
}

/* `buffer` is NULL for one that the driver made with no guards. */
static cl_mem hand_over(cl_mem handle, guard_buffer *buffer, cl_context context, cl_mem_flags flags, size_t size) {
    guard_attachment *attachment = guard_attach(layer_record(handle, LAYER_MEMORY));
    if (!attachment) return guard_drop(buffer), handle;
    attachment->buffer = buffer ? buffer : describe(context, flags, size);
    if (attachment->buffer) attachment->buffer->handle = handle;
    return handle;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host_pointer, cl_int *status) {
    guard_buffer *buffer = try_guarded(context, flags, size, host_pointer);
    *status = CL_SUCCESS;
    cl_mem handle = buffer ? buffer->handle : guard_next.clCreateBuffer(context, flags, size, host_pointer, status);
    return hand_over(handle, buffer, context, flags, size);
}

static cl_mem create_buffer_with_properties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                            size_t size, void *host_pointer, cl_int *status) {
    if (!properties || !*properties) return create_buffer(context, flags, size, host_pointer, status);
    cl_mem handle = guard_next.clCreateBufferWithProperties(context, properties, flags, size, host_pointer, status);
    return hand_over(handle, NULL, context, flags, size);
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */

/* The checks that the driver would make against the program's buffer, and cannot make against `whole`. */
static cl_int check_part(const guard_buffer *buffer, cl_mem_flags flags, const cl_buffer_region *region) {
    cl_mem_flags allowed = buffer->flags & HOST_ACCESS, wanted = flags & HOST_ACCESS;
    if (allowed && wanted && wanted != allowed && wanted != CL_MEM_HOST_NO_ACCESS) return CL_INVALID_VALUE;
    return region->origin <= buffer->size && region->size <= buffer->size - region->origin ? CL_SUCCESS
                                                                                           : CL_INVALID_VALUE;
}

/* OpenCL has no sub-buffer of a sub-buffer. */
static cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *info,
                                cl_int *status) {
    const guard_buffer *buffer = guard_owner(layer_find(parent, LAYER_MEMORY));
    if (!buffer || !buffer->whole || buffer->handle != parent)
        return guard_next.clCreateSubBuffer(parent, flags, type, info, status);
    const cl_buffer_region *region = info;
    *status = region && type == CL_BUFFER_CREATE_TYPE_REGION ? check_part(buffer, flags, region) : CL_INVALID_VALUE;
    if (*status != CL_SUCCESS) return NULL;
    if (!(flags & HOST_ACCESS)) flags |= buffer->flags & HOST_ACCESS;
    cl_buffer_region moved = {GUARD_BYTES + region->origin, region->size};
    cl_mem part = guard_next.clCreateSubBuffer(buffer->whole, flags, type, &moved, status);
    guard_attachment *attachment = guard_attach(layer_record(part, LAYER_MEMORY));
    if (attachment && guard_next.clRetainMemObject(parent) == CL_SUCCESS) attachment->kept_parent = parent;
    return part;
}

/* Sub-buffers and images inherit the flags and the host pointer that the guards needed. */
static cl_int get_memory_info(cl_mem memory, cl_mem_info question, size_t room, void *answer, size_t *size_out) {
    cl_int status = guard_next.clGetMemObjectInfo(memory, question, room, answer, size_out);
    layer_object *object = status == CL_SUCCESS && answer ? layer_find(memory, LAYER_MEMORY) : NULL;
    const guard_buffer *buffer = guard_owner(object);
    if (!buffer || !buffer->pattern) return status;
    bool is_moved = buffer->whole && object->memory.type == CL_MEM_OBJECT_BUFFER;
    void *parent = object->parent ? object->parent->handle : NULL;
    if (question == CL_MEM_HOST_PTR) memset(answer, 0, sizeof(void *));
    if (question == CL_MEM_OFFSET && is_moved) memcpy(answer, &object->memory.origin, sizeof(size_t));
    if (question == CL_MEM_ASSOCIATED_MEMOBJECT && is_moved) memcpy(answer, (void *)&parent, sizeof parent);
    if (question == CL_MEM_FLAGS) {
        cl_mem_flags flags = 0;
        memcpy(&flags, answer, sizeof flags);
        flags = (flags & ~(cl_mem_flags)(CL_MEM_USE_HOST_PTR | ALLOCATION)) | (buffer->flags & ALLOCATION);
        memcpy(answer, !parent && buffer->flags ? &buffer->flags : &flags, sizeof flags);
    }
    return status;
}

void guard_install_allocation(cl_icd_dispatch *table) {
    table->clCreateBuffer = create_buffer;
    table->clCreateBufferWithProperties = create_buffer_with_properties;
    table->clCreateSubBuffer = create_sub_buffer;
    table->clGetMemObjectInfo = get_memory_info;
}
