/* Oclgrind keeps a shadow of each buffer that says which bytes are set. Any write from the host replaces that shadow
 * with one the size of the write, so after a partial write, a fill, a copy or a mapping, set bytes seem unset. Before
 * the next launch, such a buffer is therefore copied away and back in one piece, which marks all of it as set. */
#include "layer/launch.h"
#include "layer/oclgrind/oclgrind.h"

static cl_icd_dispatch next;

/* A record's slot points to the record itself while its shadow is in doubt. */
static void **doubt_of(layer_object *owner) { return &owner->attached[LAYER_SLOT_OCLGRIND].data; }

static void note_change(cl_mem memory) {
    layer_object *owner = layer_memory_owner(layer_find(memory, LAYER_MEMORY));
    if (owner) __atomic_store_n(doubt_of(owner), owner, __ATOMIC_RELAXED);
}

#define WATCH_CHANGE(name, changed, ...)                                                                               \
    static cl_int watch_##name(LAYER_PARAMETERS(__VA_ARGS__)) {                                                        \
        note_change(changed);                                                                                          \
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
    next.clReleaseMemObject(spare);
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
    table->clEnqueueNDRangeKernel = enqueue_kernel;
    table->clEnqueueTask = enqueue_task;
}
