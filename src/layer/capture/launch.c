/* Choosing the launches to save, and the order of reading, launching and writing for one of them. */
#include "base/system.h"
#include "layer/blocking.h"
#include "layer/capture/capture.h"
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

cl_icd_dispatch capture_next;

/* Choosing */

/* The tool has turned each --capture-kernel into "FIRST LAST PATTERN". */
static bool is_named(const char *kernel, uint64_t number) {
    const char *choice = NULL;
    for (size_t i = 0; (choice = layer_setting_at("capture-choice", i)); i++) {
        char *rest = NULL;
        uint64_t first = strtoull(choice, &rest, 10), last = strtoull(rest, &rest, 10);
        if (first <= number && number <= last && fnmatch(rest + 1, kernel, 0) == 0) return true;
    }
    return false;
}

/* Launches are counted by the kernel's name where the user chose them. Otherwise a name counts anew in each program,
 * since libraries build one name for many types. The count is shared by all processes. */
static _Atomic uint64_t *launch_count(layer_object *kernel) {
    layer_attachment *kept = &kernel->attached[LAYER_SLOT_CAPTURE];
    if (kept->data) return kept->data;
    const capture_origin *origin = layer_setting("capture-choice") ? NULL : capture_origin_of(kernel->parent);
    kept->data = (void *)layer_counter("launches of %" PRIx64 " %s", origin ? origin->key.low : 0, kernel->kernel.name);
    return kept->data;
}

static bool is_chosen(layer_object *kernel) {
    uint64_t number = ++*launch_count(kernel);
    return layer_setting("capture-choice") ? is_named(kernel->kernel.name, number) : number == 1;
}

/* Saving */

enum { LONGEST_WAIT_AT_EXIT_MS = 5000 };

/* Snapshots that a callback of the driver will save. */
static _Atomic size_t arriving_count;

/* The program may exit as soon as its kernel has ended, before the results that follow it have been read. */
static void outlast_arrivals(void) {
    double deadline_ms = anycl_now_ms() + LONGEST_WAIT_AT_EXIT_MS;
    while (arriving_count && layer_may_block() && anycl_now_ms() < deadline_ms) anycl_yield();
}

static void wait_at_exit(void) { atexit(outlast_arrivals); }

static void warn(const char *kernel, const anycl_error *err) {
    if (err->code == ANYCL_ERROR_LIMIT)
        layer_note(JOURNAL_WARNING, err->message, "--capture had no room for a launch of kernel %s", kernel);
    else
        layer_note(JOURNAL_WARNING, NULL, "--capture could not save kernel %s: %s", kernel, err->message);
}

static bool wait_for(cl_event event, anycl_error *err) {
    if (event && capture_next.clWaitForEvents(1, &event) != CL_SUCCESS)
        return anycl_fail(err, ANYCL_ERROR_DEVICE, "a command failed on the device");
    return !err->code;
}

/* A launch that could not be waited for is saved by the driver's thread, once its results have arrived. */
static void save_on_arrival(cl_event event, cl_int state, void *data) {
    (void)event;
    capture_snapshot *snapshot = data;
    anycl_error err = {0};
    if (state != CL_COMPLETE) anycl_fail(&err, ANYCL_ERROR_DEVICE, "a command failed on the device");
    if (err.code || !capture_write_inputs(snapshot, &err) || !capture_write_results(snapshot, &err)) {
        warn(snapshot->kernel_name, &err);
        capture_remove_folder(snapshot);
    }
    capture_free(snapshot);
    arriving_count--;
}

static void free_on_arrival(cl_event event, cl_int state, void *snapshot) {
    (void)event, (void)state;
    capture_free(snapshot);
}

/* Reads may still be queued into the snapshot. */
static void abandon(capture_snapshot *snapshot, cl_event last) {
    if (snapshot) capture_remove_folder(snapshot);
    if (last)
        capture_next.clSetEventCallback(last, CL_COMPLETE, free_on_arrival, snapshot);
    else
        capture_free(snapshot);
}

/* Everything up to the launch. With `waits`, the inputs are on the disk when it returns. */
static capture_snapshot *prepare(const layer_launch *launch, const layer_object *kernel, bool waits, cl_event *last,
                                 anycl_error *err) {
    const layer_object *queue = layer_find(launch->queue, LAYER_QUEUE);
    if (!queue) return anycl_fail(err, ANYCL_ERROR_UNSUPPORTED, "its queue is an extension's"), NULL;
    if (!capture_origin_of(kernel->parent))
        return anycl_fail(err, ANYCL_ERROR_UNSUPPORTED, "its source is not known, as with SPIR-V or a cached binary"),
               NULL;
    capture_snapshot *snapshot = capture_plan(kernel, err);
    if (!capture_describe(snapshot, launch, kernel, queue->queue.device, err)) return snapshot;
    if (!capture_create_folder(snapshot, kernel, err)) return snapshot;
    if (launch->wait_count &&
        capture_next.clEnqueueMarkerWithWaitList(launch->queue, launch->wait_count, launch->waits, last))
        anycl_fail(err, ANYCL_ERROR_DEVICE, "the driver refused the events that it waits for");
    if (capture_read(snapshot, launch->queue, false, last, err) && waits && wait_for(*last, err))
        capture_write_inputs(snapshot, err);
    return snapshot;
}

/* `last` is the launch's event, and then that of the last read. */
static void finish(capture_snapshot *snapshot, cl_command_queue queue, bool waits, cl_event *last) {
    anycl_error err = {0};
    capture_read(snapshot, queue, true, last, &err);
    if (waits) {
        /* The inputs are worth keeping without the results. */
        if (!wait_for(*last, &err) || !capture_write_results(snapshot, &err))
            layer_note(JOURNAL_WARNING, NULL, "--capture has no results for kernel %s: %s", snapshot->kernel_name,
                       err.message);
        capture_free(snapshot);
    } else if (err.code) {
        warn(snapshot->kernel_name, &err);
        abandon(snapshot, *last);
    } else {
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, wait_at_exit);
        arriving_count++;
        capture_next.clSetEventCallback(*last, CL_COMPLETE, save_on_arrival, snapshot);
    }
}

static cl_int save_launch(layer_launch launch, layer_object *kernel) {
    anycl_error err = {0};
    bool waits = layer_may_block();
    cl_event last = NULL, launched = NULL, *event = launch.event;
    capture_snapshot *snapshot = prepare(&launch, kernel, waits, &last, &err);
    if (!err.code && last) {
        launch.wait_count = 1;
        launch.waits = &last;
    }
    launch.event = &launched;
    cl_int status = layer_send_launch(&capture_next, &launch);
    if (status == CL_SUCCESS && event) capture_next.clRetainEvent(*event = launched);
    if (status == CL_SUCCESS && err.code) warn(kernel->kernel.name, &err);
    if (status == CL_SUCCESS && !err.code)
        finish(snapshot, launch.queue, waits, &launched);
    else
        abandon(snapshot, last);
    if (last) capture_next.clReleaseEvent(last);
    if (status == CL_SUCCESS) capture_next.clReleaseEvent(launched);
    return status;
}

static cl_int watch_launch(layer_launch launch) {
    layer_object *kernel = layer_find(launch.kernel, LAYER_KERNEL);
    if (!kernel || !layer_launch_is_well_formed(&launch)) return layer_send_launch(&capture_next, &launch);
    cl_int status = is_chosen(kernel) ? save_launch(launch, kernel) : layer_send_launch(&capture_next, &launch);
    if (status != CL_SUCCESS) --*launch_count(kernel);
    return status;
}

LAYER_DEFINE_LAUNCH_CALLS(watch_launch)

void layer_install_capture(cl_icd_dispatch *table) {
    if (!layer_setting("capture")) return;
    layer_need_objects();
    capture_next = *table;
    capture_install_programs(table);
    table->clEnqueueNDRangeKernel = enqueue_kernel;
    table->clEnqueueTask = enqueue_task;
    layer_watch_blocking(table);
}
