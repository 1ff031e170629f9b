/* The commands in flight, as a ring. When it is full, the next command first waits for the older half. */
#include "base/system.h"
#include "runtime/profiling/profile.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CAPACITY = 1024, HALF = CAPACITY / 2, NAMES_SHOWN = 8 };

typedef struct command {
    cl_event event; /* NULL where the driver is trusted to report a failure at the next wait */
    anycl_event record;
} command;

struct anycl_pending {
    uint64_t begun, retired; /* counts of commands since the context opened */
    anycl_error failure;     /* the first since the last wait */
    command commands[CAPACITY];
};

static command *command_at(const anycl_context *ctx, uint64_t number) {
    return &ctx->pending->commands[number % CAPACITY];
}

bool anycl_queue_create(anycl_context *ctx, anycl_error *err) {
    ctx->pending = anycl_allocate(1, sizeof *ctx->pending, err);
    return ctx->pending != NULL;
}

void anycl_queue_destroy(anycl_context *ctx) { free(ctx->pending); }

static void record_times(anycl_context *ctx, command *ended) {
    static const cl_profiling_info points[] = {CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_START,
                                               CL_PROFILING_COMMAND_END};
    cl_ulong times[3] = {0};
    bool timed = true;
    for (size_t i = 0; i < 3 && timed; i++)
        timed = clGetEventProfilingInfo(ended->event, points[i], sizeof times[i], &times[i], NULL) == CL_SUCCESS;
    if (timed)
        anycl_event_set_times(&ended->record, times[0], times[1], times[2], anycl_now_ms());
    else
        ended->record.bad_time = true;
    anycl_profile_add(ctx->profile, &ended->record);
}

/* CL_COMPLETE, a positive state on the way there, or an error. */
static cl_int state_of(cl_event event) {
    cl_int state = CL_COMPLETE;
    cl_int status = clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return status == CL_SUCCESS ? state : status;
}

static void note_failure(anycl_context *ctx, cl_int status, const char *names) {
    char action[NAMES_SHOWN * 70];
    snprintf(action, sizeof action, "the queued %s", names);
    anycl_check_status(status, action, &ctx->pending->failure);
    ctx->lookback_spoiled = true;
}

/* A wait failed and no event says why, so any of the commands in flight may be the cause. */
static void blame_all(anycl_context *ctx, cl_int status) {
    const char *seen[NAMES_SHOWN];
    char names[NAMES_SHOWN * 68] = "work";
    size_t count = 0, length = 0;
    for (uint64_t number = ctx->pending->retired; number < ctx->pending->begun && count < NAMES_SHOWN; number++) {
        const char *name = command_at(ctx, number)->record.name;
        size_t known = 0;
        while (known < count && strcmp(seen[known], name) != 0) known++;
        if (known < count) continue;
        length += (size_t)snprintf(names + length, sizeof names - length, "%s%s", count ? " or " : "", name);
        seen[count++] = name;
    }
    note_failure(ctx, status, names);
}

/* Forgets the commands before `end`, after a wait for them that gave `wait_status`. */
static void retire(anycl_context *ctx, uint64_t end, cl_int wait_status) {
    struct anycl_pending *pending = ctx->pending;
    bool all_have_events = true;
    for (uint64_t number = pending->retired; number < end; number++) {
        command *ended = command_at(ctx, number);
        all_have_events &= ended->event != NULL;
        if (!ended->event) continue;
        cl_int state = state_of(ended->event);
        if (state < 0 && all_have_events)
            note_failure(ctx, state, ended->record.name);
        else if (state < 0)
            wait_status = state;
        else if (ctx->profile)
            record_times(ctx, ended);
        clReleaseEvent(ended->event);
    }
    if (wait_status != CL_SUCCESS) blame_all(ctx, wait_status);
    pending->retired = end;
}

static bool report_failure(anycl_context *ctx, anycl_error *err) {
    anycl_error *failure = &ctx->pending->failure;
    if (failure->code && !err->code) {
        *err = *failure;
        failure->code = ANYCL_OK;
    }
    return !err->code;
}

cl_event *anycl_queue_begin(anycl_context *ctx, const anycl_operation *operation) {
    struct anycl_pending *pending = ctx->pending;
    if (pending->begun - pending->retired == CAPACITY) {
        uint64_t end = (pending->retired / HALF + 1) * HALF;
        retire(ctx, end, clWaitForEvents(1, &command_at(ctx, end - 1)->event));
    }
    command *next = command_at(ctx, pending->begun);
    next->event = NULL;
    next->record = anycl_event_of(ctx, operation, ctx->profile ? anycl_now_ms() : 0);
    /* The last command of each half always has an event, for the wait above. */
    bool needs_event = ctx->profile || !ctx->device->reports_faults_late || pending->begun % HALF == HALF - 1;
    return needs_event ? &next->event : NULL;
}

bool anycl_queue_end(anycl_context *ctx, cl_int status, anycl_error *err) {
    if (status == CL_SUCCESS) {
        ctx->pending->begun++;
        return true;
    }
    /* A command may be refused because an earlier one failed, which is then the cause to report. */
    char action[80];
    snprintf(action, sizeof action, "queueing %s", command_at(ctx, ctx->pending->begun)->record.name);
    return anycl_queue_wait(ctx, err) && anycl_check_status(status, action, err);
}

void anycl_queue_settle(anycl_context *ctx) {
    cl_int status = clFinish(ctx->queue);
    /* The caller's memory may be in use until the commands really end. */
    if (status != CL_SUCCESS) clFinish(ctx->queue);
    retire(ctx, ctx->pending->begun, status);
}

void anycl_queue_defer(anycl_context *ctx, const anycl_error *failure) {
    if (!ctx->pending->failure.code) ctx->pending->failure = *failure;
}

bool anycl_queue_wait(anycl_context *ctx, anycl_error *err) {
    anycl_queue_settle(ctx);
    return report_failure(ctx, err);
}

bool anycl_queue_poll(anycl_context *ctx, anycl_error *err) {
    uint64_t end = ctx->pending->retired;
    for (uint64_t number = end; number < ctx->pending->begun; number++) {
        cl_event event = command_at(ctx, number)->event;
        if (event && state_of(event) > CL_COMPLETE) break;
        if (event) end = number + 1;
    }
    retire(ctx, end, CL_SUCCESS);
    return report_failure(ctx, err);
}
