/* Each waiting callback has a marker in the queue. */
#include "runtime/queues/callbacks.h"
#include <stdlib.h>

void anycl_callbacks_add(anycl_callbacks *waiting, anycl_queue *queue, anycl_callback *callback) {
    bool busy = queue->begun != queue->retired;
    callback->after = busy ? anycl_queue_mark(queue, &(anycl_error){0}) : NULL;
    /* With no marker, only waiting shows that the work has ended. An idle queue is waited for too, since the caller
     * may have put commands of its own on it. */
    if (!callback->after) anycl_queue_settle(queue);
    callback->next = NULL;
    if (waiting->first)
        waiting->last->next = callback;
    else
        waiting->first = callback;
    waiting->last = callback;
}

static bool is_due(const anycl_callback *callback, anycl_queue *queue) {
    cl_int state = callback->after ? anycl_event_state(callback->after) : CL_COMPLETE;
    /* A marker that failed says nothing about the commands before it. */
    if (state < CL_COMPLETE) anycl_queue_settle(queue);
    return state <= CL_COMPLETE;
}

anycl_callback *anycl_callbacks_take_due(anycl_callbacks *waiting, anycl_queue *queue) {
    anycl_callback *due = NULL, **end = &due;
    while (waiting->first && is_due(waiting->first, queue)) {
        anycl_callback *callback = waiting->first;
        if (callback->after) clReleaseEvent(callback->after);
        waiting->first = callback->next;
        callback->next = NULL;
        *end = callback;
        end = &callback->next;
    }
    return due;
}

void anycl_callbacks_run(anycl_callback *list) {
    while (list) {
        anycl_callback callback = *list;
        free(list);
        callback.function(callback.user);
        list = callback.next;
    }
}
