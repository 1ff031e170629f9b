/* Buffers, images and samplers, within the posed limits. */
#include "driver/objects.h"
#include <sched.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096, CACHE_LINE = 64, MOST_GARBAGE_BYTES = 4 << 20 };

/* clSetKernelArg does not say which of its values are handles, so the live ones are kept in a tree. */
static void *live;

static int by_address(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void set_live(void *handle, bool is_live) {
    lock();
    if (is_live)
        tsearch(handle, &live, by_address);
    else
        tdelete(handle, &live, by_address);
    unlock();
}

object *find_live(const void *handle) {
    lock();
    object **node = tfind(handle, &live, by_address), *found = node ? *node : NULL;
    unlock();
    return found;
}

cl_int check_use(cl_command_queue queue, cl_mem memory) {
    if (!find_live(memory)) broken_rule("a command uses memory that was released");
    if (memory->whole->mapping) broken_rule("a command uses a buffer that is mapped");
    return memory->base.context == queue->base.context ? CL_SUCCESS : CL_INVALID_CONTEXT;
}

void forget_mapping(cl_mem memory) {
    if (!memory->host) free(memory->mapping->host);
    free(memory->mapping);
    memory->mapping = NULL;
}

/* As anycl does where it can see that the driver is pocl, whose own thread must not be the one to free a sub-buffer. */
static void outlast_commands(cl_mem real) {
    pocl.call->clFinish(pocl.queue);
    for (cl_uint references = 2; references > 1; sched_yield())
        if (pocl.call->clGetMemObjectInfo(real, CL_MEM_REFERENCE_COUNT, sizeof references, &references, NULL)) break;
}

static void destroy_memory(void *self) {
    cl_mem memory = self;
    set_live(memory, false);
    if (memory->mapping && !fault_has_struck()) broken_rule("a buffer was released while it is mapped");
    if (memory->mapping || memory->on_destroy) pocl.call->clFinish(pocl.queue);
    if (memory->mapping) forget_mapping(memory);
    if (memory->whole != memory) outlast_commands(memory->real);
    pocl.call->clReleaseMemObject(memory->real);
    device_of(memory)->used_bytes -= memory->charged_bytes;
    if (memory->on_destroy) memory->on_destroy(memory, memory->on_destroy_data);
}

static cl_mem adopt(cl_mem real, void *parent, cl_int status, cl_int *result) {
    if (status) return refuse(status, result);
    cl_mem memory = create(sizeof *memory, parent, destroy_memory, result);
    memory->real = real;
    memory->whole = memory;
    set_live(memory, true);
    return memory;
}

static cl_mem create_real_buffer(size_t bytes, void *host, bool shared, cl_int *status) {
    void *garbage = !host && bytes <= MOST_GARBAGE_BYTES ? memset(allocate(bytes), GARBAGE, bytes) : NULL;
    cl_mem_flags flags = shared ? CL_MEM_USE_HOST_PTR : host || garbage ? CL_MEM_COPY_HOST_PTR : 0;
    cl_mem real = pocl.call->clCreateBuffer(pocl.context, flags, bytes, host ? host : garbage, status);
    free(garbage);
    return real;
}

typedef struct host_range {
    cl_context context;
    uintptr_t start, end;
} host_range;

static void refuse_overlap(const void *node, VISIT visit, void *wanted) {
    const host_range *range = wanted;
    cl_mem other = *(const cl_mem *)node;
    if (visit == preorder || visit == endorder || is_sampler(&other->base) || other->base.context != range->context)
        return;
    if (other->host && (uintptr_t)other->host < range->end && range->start < (uintptr_t)other->host + other->bytes)
        broken_rule("two buffers borrow the same host memory");
}

static void check_overlap(cl_context context, const char *host, size_t bytes) {
    if (context->device->pose.values[POSE_DEVICE_TYPE] == CL_DEVICE_TYPE_CPU) return;
    lock();
    twalk_r(live, refuse_overlap, &(host_range){context, (uintptr_t)host, (uintptr_t)host + bytes});
    unlock();
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host, cl_int *result) {
    cl_device_id device = context->device;
    bool borrows = flags & CL_MEM_USE_HOST_PTR;
    bool shared = borrows && pose_allows(&device->pose, POSE_DEVICE_HOST_UNIFIED_MEMORY) &&
                  (uintptr_t)host % anycl_min(pose_limit(&device->pose, POSE_ZERO_COPY_ALIGNMENT), PAGE) == 0 &&
                  bytes % CACHE_LINE == 0;
    if (borrows) check_overlap(context, host, bytes);
    size_t charged = shared || flags & CL_MEM_ALLOC_HOST_PTR ? 0 : bytes;
    pose_reason why;
    cl_int status = bytes ? pose_check_buffer(&device->pose, flags, bytes, host, &why) : CL_INVALID_BUFFER_SIZE;
    if (!status) status = STRIKE();
    if (!status) status = pose_take_memory(&device->pose, &device->used_bytes, charged, &why);
    if (status) return refuse(status, result);
    cl_mem real = create_real_buffer(bytes, host, shared, &status), memory = adopt(real, context, status, result);
    if (!memory) device->used_bytes -= charged;
    if (!memory) return NULL;
    memory->host = borrows ? host : NULL;
    memory->shared = shared;
    memory->bytes = bytes;
    memory->charged_bytes = charged;
    return memory;
}

static cl_mem create_sub_buffer(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type, const void *region,
                                cl_int *result) {
    size_t origin = ((const cl_buffer_region *)region)->origin;
    cl_int status = pose_check_sub_buffer(&device_of(whole)->pose, origin, &(pose_reason){""});
    if (!status) status = STRIKE();
    cl_mem real = status ? NULL : pocl.call->clCreateSubBuffer(whole->real, flags, type, region, &status);
    cl_mem part = adopt(real, whole, status, result);
    if (part) part->whole = whole;
    return part;
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *description, void *host, cl_int *result) {
    cl_int status = pose_check_image(&context->device->pose, description, &(pose_reason){""});
    if (!status) status = STRIKE();
    cl_mem real = status ? NULL : pocl.call->clCreateImage(pocl.context, flags, format, description, host, &status);
    return adopt(real, context, status, result);
}

static cl_int get_memory_info(cl_mem memory, cl_mem_info what, size_t room, void *out, size_t *needed) {
    cl_int status = STRIKE();
    if (status) return status;
    switch (what) {
    case CL_MEM_CONTEXT: return ANSWER(cl_context, memory->base.context);
    case CL_MEM_REFERENCE_COUNT: return ANSWER(cl_uint, (cl_uint)memory->base.references);
    case CL_MEM_ASSOCIATED_MEMOBJECT: return ANSWER(cl_mem, memory->whole == memory ? NULL : memory->whole);
    default: return pocl.call->clGetMemObjectInfo(memory->real, what, room, out, needed);
    }
}

static cl_int set_destructor(cl_mem memory, void(CL_CALLBACK *callback)(cl_mem, void *), void *data) {
    cl_int status = memory->on_destroy ? CL_OUT_OF_RESOURCES : STRIKE();
    if (status) return status;
    memory->on_destroy = callback;
    memory->on_destroy_data = data;
    return CL_SUCCESS;
}

static void destroy_sampler(void *self) {
    set_live(self, false);
    pocl.call->clReleaseSampler(((cl_sampler)self)->real);
}

bool is_sampler(const object *found) { return found->destroy == destroy_sampler; }

static cl_sampler create_sampler(cl_context context, cl_bool normalized, cl_addressing_mode edge, cl_filter_mode filter,
                                 cl_int *result) {
    cl_int status = STRIKE();
    cl_sampler real = status ? NULL : pocl.call->clCreateSampler(pocl.context, normalized, edge, filter, &status);
    if (status) return refuse(status, result);
    cl_sampler sampler = create(sizeof *sampler, context, destroy_sampler, result);
    sampler->real = real;
    set_live(sampler, true);
    return sampler;
}

static cl_int retain_memory(cl_mem memory) { return retain(memory, __func__); }
static cl_int release_memory(cl_mem memory) { return release(memory); }
static cl_int release_sampler(cl_sampler sampler) { return release(sampler); }

void install_memory(void) {
    dispatch.clCreateBuffer = create_buffer;
    dispatch.clCreateSubBuffer = create_sub_buffer;
    dispatch.clCreateImage = create_image;
    dispatch.clGetMemObjectInfo = get_memory_info;
    dispatch.clSetMemObjectDestructorCallback = set_destructor;
    dispatch.clRetainMemObject = retain_memory;
    dispatch.clReleaseMemObject = release_memory;
    dispatch.clCreateSampler = create_sampler;
    dispatch.clReleaseSampler = release_sampler;
}
