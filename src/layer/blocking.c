/* Counting the user events that are not set yet, and knowing when a thread is in a callback. */
#include "layer/blocking.h"
#include <stdlib.h>

typedef struct callback {
    layer_event_callback function;
    void *data;
} callback;

static cl_icd_dispatch next;
static _Atomic size_t unset_events;
static _Thread_local unsigned callback_depth;

bool layer_commands_will_end(void) { return unset_events == 0; }

bool layer_is_in_callback(void) { return callback_depth > 0; }

static cl_event create_user_event(cl_context context, cl_int *status) {
    cl_event event = next.clCreateUserEvent(context, status);
    if (event) unset_events++;
    return event;
}

static cl_int set_user_event(cl_event event, cl_int state) {
    cl_int status = next.clSetUserEventStatus(event, state);
    if (status == CL_SUCCESS) unset_events--;
    return status;
}

static void call_back(cl_event event, cl_int state, void *data) {
    callback given = *(callback *)data;
    free(data);
    callback_depth++;
    given.function(event, state, given.data);
    callback_depth--;
}

static cl_int set_callback(cl_event event, cl_int state, layer_event_callback function, void *data) {
    callback *given = function ? malloc(sizeof *given) : NULL;
    if (!given) return next.clSetEventCallback(event, state, function, data);
    *given = (callback){function, data};
    cl_int status = next.clSetEventCallback(event, state, call_back, given);
    if (status != CL_SUCCESS) free(given);
    return status;
}

void layer_watch_blocking(cl_icd_dispatch *table) {
    if (next.clCreateUserEvent) return;
    next = *table;
    table->clCreateUserEvent = create_user_event;
    table->clSetUserEventStatus = set_user_event;
    table->clSetEventCallback = set_callback;
}
