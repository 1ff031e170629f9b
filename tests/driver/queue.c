/* Queues and events: how a command fails, and how the host learns of it. */
#include "driver/objects.h"
#include <string.h>

static cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                     cl_int *result) {
    cl_int status = device == context->device ? STRIKE() : CL_INVALID_DEVICE;
    if (status) return refuse(status, result);
    cl_command_queue queue = create(sizeof *queue, context, NULL, result);
    queue->properties = properties;
    return queue;
}

static cl_int get_queue_info(cl_command_queue queue, cl_command_queue_info what, size_t room, void *out,
                             size_t *needed) {
    cl_int status = STRIKE();
    if (status) return status;
    switch (what) {
    case CL_QUEUE_CONTEXT: return ANSWER(cl_context, queue->base.context);
    case CL_QUEUE_DEVICE: return ANSWER(cl_device_id, device_of(queue));
    case CL_QUEUE_PROPERTIES: return ANSWER(cl_command_queue_properties, queue->properties);
    default: return CL_INVALID_VALUE;
    }
}

static void note_flush(cl_command_queue queue) {
    lock();
    queue->flushed = queue->queued;
    unlock();
}

static cl_int flush(cl_command_queue queue) {
    cl_int status = STRIKE();
    if (status) return status;
    note_flush(queue);
    return pocl.call->clFlush(pocl.queue);
}

/* A wait that fails once leaves the work running. When every call fails, the device has stopped. */
static cl_int fail_wait(cl_int status) {
    if (present_fault().lasting) pocl.call->clFinish(pocl.queue);
    return status;
}

static cl_int finish(cl_command_queue queue) {
    cl_int status = STRIKE();
    if (status) return fail_wait(status);
    note_flush(queue);
    status = pocl.call->clFinish(pocl.queue);
    cl_int failure = atomic_exchange(&queue->failure, CL_SUCCESS);
    return failure && device_of(queue)->late ? failure : status;
}

static cl_int await(cl_uint count, const cl_event *events) {
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < count; i++) {
        note_flush((cl_command_queue)events[i]->base.parent);
        if (pocl.call->clWaitForEvents(1, &events[i]->real) || events[i]->failure)
            status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
    return status;
}

static cl_int wait_for_events(cl_uint count, const cl_event *events) {
    cl_int status = STRIKE();
    return status ? fail_wait(status) : await(count, events);
}

bool begin_command(command *it, const char *call, cl_command_queue queue, cl_mem first, cl_mem second, cl_uint waits,
                   const cl_event *wait_list, cl_event *event) {
    *it = (command){.queue = queue, .event = event, .status = strike(DRIVER_CALLS, call)};
    if (!it->status && first) it->status = check_use(queue, first);
    if (!it->status && second) it->status = check_use(queue, second);
    if (it->status) return false;
    cl_device_id device = device_of(queue);
    it->failure = queue->failure ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : await(waits, wait_list);
    if (!it->failure) it->failure = strike(DRIVER_COMMANDS, call);
    if (!it->failure && device->fail_command && ++device->commands >= device->fail_command)
        it->failure = CL_OUT_OF_RESOURCES;
    if (it->failure && !queue->failure) queue->failure = it->failure;
    return !it->failure;
}

static void destroy_event(void *self) { pocl.call->clReleaseEvent(((cl_event)self)->real); }

cl_int end_command(command *it, cl_bool blocking) {
    /* What did not go to pocl still ends after the commands before it. */
    if (!it->status && !it->real) it->status = pocl.call->clEnqueueMarkerWithWaitList(pocl.queue, 0, NULL, &it->real);
    if (it->status) return it->status;
    cl_event event = create(sizeof *event, it->queue, destroy_event, NULL);
    event->real = it->real;
    event->number = ++it->queue->queued;
    event->failure = it->failure;
    cl_int status = blocking ? await(1, &event) : CL_SUCCESS;
    if (it->event && !status)
        *it->event = event;
    else
        release(event);
    return status;
}

static cl_int enqueue_marker(cl_command_queue queue, cl_uint waits, const cl_event *wait_list, cl_event *event) {
    command it;
    begin_command(&it, __func__, queue, NULL, NULL, waits, wait_list, event);
    return end_command(&it, CL_FALSE);
}

static cl_int get_event_info(cl_event event, cl_event_info what, size_t room, void *out, size_t *needed) {
    cl_int status = what == CL_EVENT_COMMAND_EXECUTION_STATUS ? STRIKE() : CL_INVALID_VALUE, state = CL_QUEUED;
    if (!status && event->number <= ((cl_command_queue)event->base.parent)->flushed)
        status = pocl.call->clGetEventInfo(event->real, what, sizeof state, &state, NULL);
    return status ? status : ANSWER(cl_int, state == CL_COMPLETE ? event->failure : state);
}

static cl_int get_event_profiling_info(cl_event event, cl_profiling_info what, size_t room, void *out, size_t *needed) {
    const char *times = device_of(event)->times;
    cl_ulong time = 0;
    bool timed = ((cl_command_queue)event->base.parent)->properties & CL_QUEUE_PROFILING_ENABLE;
    cl_int status =
        !timed || event->failure || strcmp(times, "missing") == 0 ? CL_PROFILING_INFO_NOT_AVAILABLE : STRIKE();
    if (!status) status = pocl.call->clGetEventProfilingInfo(event->real, what, sizeof time, &time, NULL);
    if (strcmp(times, "slow") == 0) time /= 40;
    if (strcmp(times, "zero") == 0) time = 0;
    if (strcmp(times, "backwards") == 0 && what == CL_PROFILING_COMMAND_END) time /= 2;
    if (strcmp(times, "huge") == 0 && what == CL_PROFILING_COMMAND_END) time += UINT64_C(1) << 62;
    return status ? status : ANSWER(cl_ulong, time);
}

static cl_int retain_queue(cl_command_queue queue) { return retain(queue, __func__); }
static cl_int release_queue(cl_command_queue queue) { return release(queue); }
static cl_int retain_event(cl_event event) { return retain(event, __func__); }
static cl_int release_event(cl_event event) { return release(event); }

void install_queues(void) {
    dispatch.clCreateCommandQueue = create_queue;
    dispatch.clGetCommandQueueInfo = get_queue_info;
    dispatch.clRetainCommandQueue = retain_queue;
    dispatch.clReleaseCommandQueue = release_queue;
    dispatch.clFlush = flush;
    dispatch.clFinish = finish;
    dispatch.clWaitForEvents = wait_for_events;
    dispatch.clEnqueueMarkerWithWaitList = enqueue_marker;
    dispatch.clGetEventInfo = get_event_info;
    dispatch.clGetEventProfilingInfo = get_event_profiling_info;
    dispatch.clRetainEvent = retain_event;
    dispatch.clReleaseEvent = release_event;
}
