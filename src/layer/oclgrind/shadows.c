/* Oclgrind keeps a shadow of each buffer that says which bytes are set. Two faults can give a shadow the wrong size,
 * and set bytes then seem unset. Any write from the host replaces the shadow with one the size of that write, and a new
 * buffer inherits the shadow of a freed one. Before its next launch, such a buffer is therefore copied away and back in
 * one piece, which marks all of it as set. */
#include "layer/launch.h"
#include "layer/oclgrind/oclgrind.h"

static cl_icd_dispatch next;
static _Atomic bool memory_was_freed;

/* A record's slot points to the record itself while its shadow is in doubt. */
static void **doubt_of(layer_object *owner) { return &owner->attached[LAYER_SLOT_OCLGRIND].data; }

static void add_doubt(layer_object *owner) {
    if (owner) __atomic_store_n(doubt_of(owner), owner, __ATOMIC_RELAXED);
}

static cl_int release_memory(cl_mem memory) {
    memory_was_freed = true;
    return next.clReleaseMemObject(memory);
}

/* A program's constants are buffers too, and go with its last kernel. */
static cl_int release_kernel(cl_kernel kernel) {
    memory_was_freed = true;
    return next.clReleaseKernel(kernel);
}

static cl_mem note_creation(cl_mem buffer) {
    if (memory_was_freed) add_doubt(layer_record(buffer, LAYER_MEMORY));
    return buffer;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host_pointer, cl_int *status) {
    return note_creation(next.clCreateBuffer(context, flags, size, host_pointer, status));
}

static cl_mem create_buffer_with_properties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                            size_t size, void *host_pointer, cl_int *status) {
    return note_creation(next.clCreateBufferWithProperties(context, properties, flags, size, host_pointer, status));
}

#define WATCH_CHANGE(name, changed, ...)                                                                               \
    static cl_int watch_##name(LAYER_PARAMETERS(__VA_ARGS__)) {                                                        \
        add_doubt(layer_memory_owner(layer_find(changed, LAYER_MEMORY)));                                              \
        return next.name(LAYER_ARGUMENTS(__VA_ARGS__));                                                                \
    }
LAYER_BUFFER_CHANGING_CALLS(WATCH_CHANGE)
WATCH_CHANGE(clEnqueueUnmapMemObject, argument5, cl_command_queue, cl_mem, void *, cl_uint, const cl_event *,
             cl_event *)

/* The program may write to its own memory at any time. */
static bool take_doubt(layer_object *owner) {
    return __atomic_exchange_n(doubt_of(owner), NULL, __ATOMIC_RELAXED) || owner->memory.host_pointer;
}

/* Returns the event of the copy back, or NULL. */
static cl_event rewrite(const layer_object *owner, const layer_launch *launch) {
    size_t size = owner->memory.size;
    cl_mem spare = next.clCreateBuffer(owner->context, 0, size, NULL, NULL);
    cl_event away = NULL, back = NULL;
    if (!spare) return NULL;
    next.clEnqueueCopyBuffer(launch->queue, owner->handle, spare, 0, 0, size, launch->wait_count, launch->waits, &away);
    if (away) next.clEnqueueCopyBuffer(launch->queue, spare, owner->handle, 0, 0, size, 1, &away, &back);
    if (away) next.clReleaseEvent(away);
    release_memory(spare);
    return back;
}

static cl_int mend_and_launch(layer_launch launch) {
    const layer_object *kernel = layer_launch_is_well_formed(&launch) ? layer_find(launch.kernel, LAYER_KERNEL) : NULL;
    cl_event last = NULL;
    for (cl_uint i = 0; kernel && i < kernel->kernel.argument_count; i++) {
        layer_object *owner = layer_memory_owner(layer_argument_memory(kernel, i));
        bool in_doubt = owner && owner->memory.type == CL_MEM_OBJECT_BUFFER && take_doubt(owner);
        cl_event rewritten = in_doubt ? rewrite(owner, &launch) : NULL;
        if (!rewritten) continue;
        if (last) next.clReleaseEvent(last);
        last = rewritten;
        launch.wait_count = 1;
        launch.waits = &last;
    }
    cl_int status = layer_send_launch(&next, &launch);
    if (last) next.clReleaseEvent(last);
    return status;
}

LAYER_DEFINE_LAUNCH_CALLS(mend_and_launch)

void oclgrind_install_shadows(cl_icd_dispatch *table) {
    layer_need_objects();
    next = *table;
#define WRAP(name, ...) table->name = watch_##name;
    LAYER_BUFFER_CHANGING_CALLS(WRAP)
    table->clEnqueueUnmapMemObject = watch_clEnqueueUnmapMemObject;
    table->clCreateBuffer = create_buffer;
    table->clCreateBufferWithProperties = create_buffer_with_properties;
    table->clReleaseMemObject = release_memory;
    table->clReleaseKernel = release_kernel;
    table->clEnqueueNDRangeKernel = enqueue_kernel;
    table->clEnqueueTask = enqueue_task;
}
