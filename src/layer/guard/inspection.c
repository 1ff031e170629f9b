/* Reading the zones of a launch, and comparing them once they have arrived: at a later launch, or when the program has
 * waited for the device. */
#include "layer/blocking.h"
#include "layer/guard/guard.h"
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* With this many inspections waiting, a launch waits for the older half, which bounds their memory. */
enum { MOST_WAITING = 256 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static guard_inspection *oldest, **after_newest = &oldest;
static _Atomic size_t waiting_count;
static _Atomic bool is_exiting;
static pid_t submitter;

/* Reading */

static const unsigned char *expected_bytes(const guard_zone *zone) {
    return zone->is_guard ? zone->buffer->pattern + zone->side * GUARD_BYTES : zone->before;
}

typedef struct block_reading {
    guard_inspection *inspection;
    bool after;
} block_reading;

/* A native kernel. It copies a zone only if that has changed, and mends a guard at once. */
static void read_blocks(void *data) {
    const block_reading *reading = data;
    for (size_t i = 0; i < reading->inspection->zone_count; i++) {
        guard_zone *zone = &reading->inspection->zones[i];
        unsigned char *bytes = zone->buffer->block + GUARD_BYTES + zone->start;
        if (!reading->after && !zone->is_guard) memcpy(zone->before, bytes, zone->bytes);
        zone->is_intact = reading->after && memcmp(bytes, expected_bytes(zone), zone->bytes) == 0;
        if (!reading->after || zone->is_intact) continue;
        memcpy(zone->after, bytes, zone->bytes);
        if (zone->is_guard) memcpy(bytes, expected_bytes(zone), zone->bytes);
    }
}

/* Queues one command that reads the zone at `first`, and sets how many zones it covers. A command costs more than its
 * bytes, so a buffer's two guards are read as two rows of a rectangle where the driver accepts that. */
static cl_int read_some(guard_inspection *inspection, size_t first, bool after, cl_command_queue queue,
                        const cl_event *waits, cl_event *read, size_t *covered) {
    guard_zone *zone = &inspection->zones[first];
    const guard_buffer *buffer = zone->buffer;
    cl_uint wait_count = waits != NULL;
    /* All the buffers of a context are of one kind. */
    *covered = inspection->zone_count - first;
    if (buffer->block)
        return guard_next.clEnqueueNativeKernel(queue, read_blocks, &(block_reading){inspection, after},
                                                sizeof(block_reading), 0, NULL, NULL, wait_count, waits, read);
    bool is_pair = after && *covered > 1 && zone->start < 0 && zone[1].is_guard && zone[1].buffer == buffer;
    *covered = 2;
    if (is_pair &&
        guard_next.clEnqueueReadBufferRect(queue, buffer->whole, CL_FALSE, (size_t[3]){0}, (size_t[3]){0},
                                           (size_t[3]){GUARD_BYTES, 2, 1}, GUARD_BYTES + buffer->size, 0, sizeof *zone,
                                           0, zone->after, wait_count, waits, read) == CL_SUCCESS)
        return CL_SUCCESS;
    *covered = 1;
    return guard_next.clEnqueueReadBuffer(queue, buffer->whole, CL_FALSE, (size_t)(zone->start + GUARD_BYTES),
                                          zone->bytes, after ? zone->after : zone->before, wait_count, waits, read);
}

cl_int guard_read_zones(guard_inspection *inspection, bool after, cl_command_queue queue, cl_event *last) {
    for (size_t i = 0, covered = 1; i < inspection->zone_count; i += covered) {
        covered = 1;
        if (!after && inspection->zones[i].is_guard) continue;
        cl_event read = NULL;
        cl_int status = read_some(inspection, i, after, queue, *last ? last : NULL, &read, &covered);
        if (status != CL_SUCCESS) return status;
        if (*last) guard_next.clReleaseEvent(*last);
        *last = read;
    }
    return CL_SUCCESS;
}

/* Comparing */

/* Launches that were queued before a guard in device memory could be mended find the same damage again. */
static bool is_new_damage(const guard_zone *zone) {
    guard_buffer *buffer = zone->buffer;
    if (!zone->is_guard) return !buffer->other_writers;
    if (!buffer->whole) return true;
    anycl_hash damage = anycl_hash_bytes((anycl_hash){zone->pattern_count, 0}, zone->after, zone->bytes);
    guard_lock(buffer->context);
    bool is_new = !anycl_hash_equal(damage, buffer->reported[zone->side]);
    buffer->reported[zone->side] = damage;
    buffer->needs_pattern |= zone->pattern_count == buffer->pattern_count;
    guard_unlock(buffer->context);
    return is_new;
}

static void report(const guard_inspection *inspection, const guard_zone *zone) {
    size_t first = 0, last = zone->bytes - 1;
    while (zone->after[first] == expected_bytes(zone)[first]) first++;
    while (zone->after[last] == expected_bytes(zone)[last]) last--;
    int64_t start = zone->start - (int64_t)zone->argument_origin;
    char name[GUARD_NAME_LENGTH], argument[GUARD_NAME_LENGTH + 32], detail[256];
    guard_parameter_name(inspection->kernel, inspection->device, zone->argument, !is_exiting, name);
    if (*name)
        snprintf(argument, sizeof argument, "'%s' (argument %u)", name, zone->argument);
    else
        snprintf(argument, sizeof argument, "argument %u", zone->argument);
    snprintf(detail, sizeof detail, "it changed bytes %" PRId64 " to %" PRId64 " of a %s of %zu bytes; %s",
             start + (int64_t)first, start + (int64_t)last,
             zone->argument_size < zone->buffer->size ? "sub-buffer" : "buffer", zone->argument_size,
             "--check finds the line");
    layer_note(JOURNAL_FINDING, detail, "kernel %s wrote out of bounds, %s %s", inspection->kernel->kernel.name,
               zone->side == CHECK_BEFORE ? "before the start of" : "past the end of", argument);
}

/* CL_COMPLETE, negative after an error, and otherwise positive. */
static cl_int state_of(cl_event event) {
    cl_int state = CL_COMPLETE;
    if (event) guard_next.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return state;
}

static void compare_and_free(guard_inspection *inspection) {
    if (state_of(inspection->arrived) > CL_COMPLETE) guard_next.clWaitForEvents(1, &inspection->arrived);
    bool was_read = inspection->is_whole && state_of(inspection->arrived) == CL_COMPLETE;
    for (const guard_zone *zone = inspection->zones; zone < inspection->zones + inspection->zone_count; zone++) {
        if (was_read && !zone->is_intact && memcmp(zone->after, expected_bytes(zone), zone->bytes) != 0 &&
            is_new_damage(zone))
            report(inspection, zone);
        guard_lock(zone->buffer->context);
        if (zone->buffer->last_inspection == inspection->arrived) zone->buffer->last_inspection = NULL;
        guard_unlock(zone->buffer->context);
        guard_drop(zone->buffer);
    }
    if (inspection->launched) guard_next.clReleaseEvent(inspection->launched);
    if (inspection->arrived) guard_next.clReleaseEvent(inspection->arrived);
    guard_next.clReleaseKernel(inspection->kernel->handle);
    layer_drop(inspection->kernel);
    free(inspection);
}

/* The inspections that wait */

/* Damage is laid to the first inspection that shows it, so one that is passed over holds back the later inspections of
 * its buffers. `scan` numbers the pass over the list. */
static bool is_held_back(const guard_inspection *inspection, uint64_t scan) {
    for (size_t i = 0; i < inspection->zone_count; i++)
        if (inspection->zones[i].buffer->passed_over == scan) return true;
    return false;
}

/* With `thorough`, it takes all whose launches have ended. Otherwise it stops at the first that has not arrived. */
static guard_inspection *take_ready(bool thorough) {
    static uint64_t scan;
    guard_inspection *taken = NULL, **after_taken = &taken;
    pthread_mutex_lock(&lock);
    scan++;
    bool may_wait = layer_commands_will_end(), crowded = may_wait && waiting_count >= MOST_WAITING;
    for (guard_inspection **link = &oldest, *inspection; (inspection = *link);) {
        bool ready = state_of(thorough && may_wait ? inspection->launched : inspection->arrived) <= CL_COMPLETE;
        if ((!ready || is_held_back(inspection, scan)) && !(crowded && waiting_count > MOST_WAITING / 2)) {
            if (!thorough) break;
            for (size_t i = 0; i < inspection->zone_count; i++) inspection->zones[i].buffer->passed_over = scan;
            link = &inspection->later;
            continue;
        }
        if (!(*link = inspection->later)) after_newest = link;
        waiting_count--;
        inspection->later = NULL;
        *after_taken = inspection;
        after_taken = &inspection->later;
    }
    pthread_mutex_unlock(&lock);
    return taken;
}

/* One thread compares at a time, which keeps the order. Another leaves the work to a later call, unless none may come
 * or too much is waiting. */
static void collect(bool thorough) {
    static pthread_mutex_t comparing = PTHREAD_MUTEX_INITIALIZER;
    static _Thread_local bool is_comparing; /* a release can call the program back */
    if (!waiting_count || is_comparing || layer_is_in_callback()) return;
    bool urgent = is_exiting || waiting_count >= MOST_WAITING;
    if ((urgent ? pthread_mutex_lock(&comparing) : pthread_mutex_trylock(&comparing)) != 0) return;
    is_comparing = true;
    for (guard_inspection *taken = take_ready(thorough), *later; taken; taken = later) {
        later = taken->later;
        compare_and_free(taken);
    }
    is_comparing = false;
    pthread_mutex_unlock(&comparing);
}

void guard_collect_oldest(void) { collect(false); }

/* For a program that learns of its last launch's end from a callback. A forked child has no working driver. */
static void collect_at_exit(void) {
    is_exiting = true;
    if (getpid() == submitter) collect(true);
}

void guard_submit(guard_inspection *inspection) {
    pthread_mutex_lock(&lock);
    if (!submitter && (submitter = getpid())) atexit(collect_at_exit);
    *after_newest = inspection;
    after_newest = &inspection->later;
    waiting_count++;
    pthread_mutex_unlock(&lock);
}

#define WAITING_CALLS(CALL)                                                                                            \
    CALL(clFinish, cl_command_queue)                                                                                   \
    CALL(clWaitForEvents, cl_uint, const cl_event *)                                                                   \
    CALL(clReleaseCommandQueue, cl_command_queue)                                                                      \
    CALL(clEnqueueReadBuffer, cl_command_queue, cl_mem, cl_bool, size_t, size_t, void *, cl_uint, const cl_event *,    \
         cl_event *)                                                                                                   \
    CALL(clEnqueueReadBufferRect, cl_command_queue, cl_mem, cl_bool, const size_t *, const size_t *, const size_t *,   \
         size_t, size_t, size_t, size_t, void *, cl_uint, const cl_event *, cl_event *)

#define COLLECT_AFTER(name, ...)                                                                                       \
    static cl_int collect_after_##name(LAYER_PARAMETERS(__VA_ARGS__)) {                                                \
        cl_int status = guard_next.name(LAYER_ARGUMENTS(__VA_ARGS__));                                                 \
        collect(true);                                                                                                 \
        return status;                                                                                                 \
    }
WAITING_CALLS(COLLECT_AFTER)

/* A program cannot be built again while an inspection retains one of its kernels. */
static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                            layer_program_callback callback, void *data) {
    collect(true);
    return guard_next.clBuildProgram(program, count, devices, options, callback, data);
}

void guard_collect_ended(void) { collect(true); }

void guard_install_inspection(cl_icd_dispatch *table) {
#define WRAP(name, ...) table->name = collect_after_##name;
    WAITING_CALLS(WRAP)
    table->clBuildProgram = build_program;
}
