/* Choosing the zones to inspect for a launch, and queueing it with the commands that go before and after it. */
#include "layer/blocking.h"
#include "layer/guard/guard.h"
#include <stdlib.h>

cl_icd_dispatch guard_next;

/* An argument that is a buffer. */
typedef struct operand {
    cl_uint index;
    layer_object *memory;
    guard_buffer *owner;
    size_t start, end; /* in the owner */
    bool is_repeat;    /* an earlier argument is the same object */
    bool is_watched, has_stand_in;
} operand;

typedef struct watched_launch {
    layer_launch launch;
    layer_object *kernel;
    const layer_object *queue;
    operand *operands;
    size_t operand_count;
    cl_event *waits; /* the program's, and room for one for each operand and one more */
    cl_uint wait_count;
    cl_event last; /* of the feature's own commands, each of which waits for the one before */
    guard_inspection *inspection;
    bool has_stand_ins;
} watched_launch;

static void warn(const watched_launch *job, const operand *argument, const char *what) {
    layer_note(JOURNAL_WARNING, NULL, "--guard cannot always watch argument %u of kernel %s: %s", argument->index,
               job->kernel->kernel.name, what);
}

static void warn_unwatched(const watched_launch *job) {
    layer_note(JOURNAL_WARNING, NULL, "--guard could not watch a launch of kernel %s", job->kernel->kernel.name);
}

static void list_operands(watched_launch *job) {
    for (cl_uint i = 0; i < job->kernel->kernel.argument_count; i++) {
        layer_object *memory = layer_argument_memory(job->kernel, i);
        guard_buffer *owner = guard_owner(memory);
        if (!owner || memory->memory.type != CL_MEM_OBJECT_BUFFER) continue;
        operand found = {i, memory, owner, memory->memory.origin, .end = memory->memory.origin + memory->memory.size};
        for (size_t j = 0; j < job->operand_count; j++) found.is_repeat |= job->operands[j].memory == memory;
        job->operands[job->operand_count++] = found;
        guard_note_writer(owner, job->queue);
    }
}

static bool overlaps_another(const watched_launch *job, const operand *argument) {
    for (const operand *other = job->operands; other < job->operands + job->operand_count; other++)
        if (other->owner == argument->owner && other->memory != argument->memory && other->start < argument->end &&
            argument->start < other->end)
            return true;
    return false;
}

static void choose_stand_in(watched_launch *job, operand *argument) {
    if ((argument->memory->memory.flags | argument->owner->flags) & CL_MEM_READ_ONLY) return;
    if (!guard_is_undisturbed(argument->owner) || overlaps_another(job, argument) || !layer_may_block())
        warn(job, argument, "it has no guards, and was in other use during a launch");
    else if (!guard_stand_in(argument->memory))
        warn(job, argument, "the device has no room for it between guards");
    else
        argument->is_watched = argument->has_stand_in = job->has_stand_ins = true;
}

/* Launches that share a buffer take turns, or damage could not be laid to one of them. False if waiting for the last
 * one is not safe. */
static bool wait_for_turn(watched_launch *job, const guard_buffer *buffer) {
    bool in_order = !(job->queue->queue.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    if (!buffer->last_inspection || (in_order && buffer->last_queue == job->launch.queue)) return true;
    if (!layer_commands_will_end()) return false;
    /* A queue that was released has been flushed already. */
    if (buffer->last_queue != job->launch.queue && layer_find(buffer->last_queue, LAYER_QUEUE))
        guard_next.clFlush(buffer->last_queue);
    job->waits[job->wait_count++] = buffer->last_inspection;
    return true;
}

static void add_zone(watched_launch *job, const operand *argument, check_side side, int64_t start, int64_t end) {
    if (start >= end) return;
    guard_buffer *buffer = argument->has_stand_in ? guard_stand_in(argument->memory) : argument->owner;
    guard_zone *zone = &job->inspection->zones[job->inspection->zone_count++];
    zone->buffer = guard_hold(buffer);
    zone->start = start;
    zone->bytes = (size_t)(end - start);
    zone->side = side;
    zone->argument = argument->index;
    zone->argument_origin = argument->has_stand_in ? 0 : argument->start;
    zone->argument_size = argument->end - argument->start;
    zone->is_guard = start < 0 || start >= (int64_t)buffer->size;
    zone->is_intact = false;
    zone->pattern_count = buffer->pattern_count + buffer->needs_pattern;
}

/* A guard is watched for the argument that lies nearest to it. A sub-buffer's neighbours are watched as far as the
 * next argument. */
static void add_zones(watched_launch *job, const operand *argument) {
    size_t size = argument->has_stand_in ? argument->end - argument->start : argument->owner->size;
    size_t low = argument->start - anycl_min(argument->start, GUARD_BYTES);
    size_t high = anycl_min(argument->end + GUARD_BYTES, size);
    bool is_first = true, is_last = true;
    for (const operand *other = job->operands; other < job->operands + job->operand_count; other++) {
        if (argument->has_stand_in || other->owner != argument->owner || other->memory == argument->memory) continue;
        is_first &= other->start > argument->start || (other->start == argument->start && other > argument);
        is_last &= other->end < argument->end || (other->end == argument->end && other > argument);
        if (other->start < argument->start) low = anycl_max(low, other->end);
        if (other->end > argument->end) high = anycl_min(high, other->start);
    }
    if (is_first) add_zone(job, argument, CHECK_BEFORE, -GUARD_BYTES, 0);
    if (is_last) add_zone(job, argument, CHECK_AFTER, (int64_t)size, (int64_t)size + GUARD_BYTES);
    if (argument->has_stand_in || (low >= argument->start && high <= argument->end)) return;
    if (!guard_is_undisturbed(argument->owner)) {
        warn(job, argument, "it is a sub-buffer, whose parent was in other use during a launch");
        return;
    }
    add_zone(job, argument, CHECK_BEFORE, (int64_t)low, (int64_t)argument->start);
    add_zone(job, argument, CHECK_AFTER, (int64_t)argument->end, (int64_t)high);
}

static bool plan(watched_launch *job) {
    size_t most_zones = 0;
    for (operand *argument = job->operands; argument < job->operands + job->operand_count; argument++) {
        if (!argument->owner->pattern)
            choose_stand_in(job, argument);
        else if (!(argument->is_watched = wait_for_turn(job, argument->owner)))
            warn(job, argument, "another launch had it while a user event was not set");
        if (argument->is_watched && !argument->is_repeat) most_zones += argument->memory->parent ? 4 : 2;
    }
    if (!most_zones || !(job->inspection = malloc(sizeof(guard_inspection) + most_zones * sizeof(guard_zone))))
        return false;
    *job->inspection = (guard_inspection){.kernel = layer_hold(job->kernel), .device = job->queue->queue.device};
    guard_next.clRetainKernel(job->launch.kernel);
    for (const operand *argument = job->operands; argument < job->operands + job->operand_count; argument++)
        if (argument->is_watched && !argument->is_repeat) add_zones(job, argument);
    return true;
}

static cl_int write_pattern(watched_launch *job, const guard_zone *zone) {
    cl_event written = NULL;
    cl_int status = guard_next.clEnqueueWriteBuffer(
        job->launch.queue, zone->buffer->whole, CL_FALSE, (size_t)(zone->start + GUARD_BYTES), GUARD_BYTES,
        zone->buffer->pattern + zone->side * GUARD_BYTES, job->last != NULL, job->last ? &job->last : NULL, &written);
    if (status != CL_SUCCESS) return status;
    if (job->last) guard_next.clReleaseEvent(job->last);
    job->last = written;
    return CL_SUCCESS;
}

static cl_int queue_preparations(watched_launch *job) {
    guard_inspection *inspection = job->inspection;
    cl_int status = CL_SUCCESS;
    bool needed = false;
    for (const guard_zone *zone = inspection->zones; zone < inspection->zones + inspection->zone_count; zone++)
        needed |= !zone->is_guard || zone->buffer->needs_pattern;
    if (needed && job->wait_count)
        status = guard_next.clEnqueueMarkerWithWaitList(job->launch.queue, job->wait_count, job->waits, &job->last);
    for (const guard_zone *zone = inspection->zones; zone < inspection->zones + inspection->zone_count; zone++)
        if (!status && zone->is_guard && zone->buffer->needs_pattern) status = write_pattern(job, zone);
    if (!status) status = guard_read_zones(inspection, false, job->launch.queue, &job->last);
    if (job->last) job->waits[job->wait_count++] = job->last;
    for (const operand *argument = job->operands; argument < job->operands + job->operand_count; argument++)
        if (!status && argument->has_stand_in)
            status = guard_swap_in(&job->launch, argument->index, argument->memory, !argument->is_repeat);
    return status;
}

static void restore_arguments(const watched_launch *job, bool launched) {
    for (const operand *argument = job->operands; argument < job->operands + job->operand_count; argument++)
        if (argument->has_stand_in)
            guard_swap_out(&job->launch, argument->index, argument->memory, launched && !argument->is_repeat);
}

static void note_inspection(guard_buffer *buffer, const watched_launch *job) {
    buffer->last_inspection = job->inspection->arrived;
    buffer->last_queue = job->launch.queue;
    buffer->pattern_count += buffer->needs_pattern;
    buffer->needs_pattern = false;
}

/* False if the launch was not queued. The inspection must still be submitted, to outlast any queued read. */
static bool queue_watched(watched_launch *job) {
    guard_inspection *inspection = job->inspection;
    layer_launch launch = job->launch;
    cl_int status = queue_preparations(job);
    launch.wait_count = job->wait_count;
    launch.waits = job->wait_count ? job->waits : NULL;
    launch.event = &inspection->launched;
    bool launched = status == CL_SUCCESS && layer_send_launch(&guard_next, &launch) == CL_SUCCESS;
    restore_arguments(job, launched);
    inspection->arrived = job->last;
    if (!launched) return inspection->launched = NULL, false;
    if (job->last) guard_next.clReleaseEvent(job->last);
    guard_next.clRetainEvent(inspection->arrived = inspection->launched);
    if (job->launch.event) guard_next.clRetainEvent(*job->launch.event = inspection->launched);
    inspection->is_whole = guard_read_zones(inspection, true, launch.queue, &inspection->arrived) == CL_SUCCESS;
    if (!inspection->is_whole) warn_unwatched(job);
    for (size_t i = 0; i < inspection->zone_count; i++) note_inspection(inspection->zones[i].buffer, job);
    return true;
}

/* The program may look at its own memory as soon as the launch's event is complete, which is before the stand-ins have
 * been copied back. So the launch does not return until they have. */
static void wait_for_stand_ins(const watched_launch *job) {
    cl_event copied = job->inspection->arrived;
    for (size_t i = 0; i < job->operand_count; i++)
        if (job->operands[i].has_stand_in) job->operands[i].owner->copied_back = copied;
    guard_unlock(job->queue->context);
    guard_next.clWaitForEvents(1, &copied);
    guard_lock(job->queue->context);
    for (size_t i = 0; i < job->operand_count; i++)
        if (job->operands[i].owner->copied_back == copied) job->operands[i].owner->copied_back = NULL;
}

static bool try_watched(watched_launch *job) {
    for (; job->wait_count < job->launch.wait_count; job->wait_count++)
        job->waits[job->wait_count] = job->launch.waits[job->wait_count];
    guard_lock(job->queue->context);
    list_operands(job);
    bool launched = plan(job) && queue_watched(job);
    if (launched && job->has_stand_ins) wait_for_stand_ins(job);
    if (job->inspection) guard_submit(job->inspection);
    guard_unlock(job->queue->context);
    return launched;
}

static cl_int watch_launch(layer_launch launch) {
    watched_launch job = {launch, layer_find(launch.kernel, LAYER_KERNEL),
                          .queue = layer_find(launch.queue, LAYER_QUEUE)};
    if (!job.kernel || !job.queue || !layer_launch_is_well_formed(&launch))
        return layer_send_launch(&guard_next, &launch);
    guard_collect_oldest();
    size_t count = job.kernel->kernel.argument_count;
    job.operands = malloc((count + 1) * sizeof(operand));
    job.waits = (cl_event *)malloc((launch.wait_count + count + 1) * sizeof(cl_event));
    bool launched = job.operands && job.waits && try_watched(&job);
    free(job.operands);
    free((void *)job.waits);
    if (launched) return CL_SUCCESS;
    /* If the launch is at fault, the driver now refuses it as it would have. */
    cl_int status = layer_send_launch(&guard_next, &launch);
    if (status == CL_SUCCESS && job.inspection) warn_unwatched(&job);
    return status;
}

LAYER_DEFINE_LAUNCH_CALLS(watch_launch)

void layer_install_guard(cl_icd_dispatch *table) {
    /* Oclgrind would take the guards for part of each buffer, and finds all that they would. */
    if (!layer_setting("guard") || layer_setting("check")) return;
    layer_need_objects();
    guard_next = *table;
    guard_install_allocation(table);
    guard_install_sharing(table);
    guard_install_inspection(table);
    table->clEnqueueNDRangeKernel = enqueue_kernel;
    table->clEnqueueTask = enqueue_task;
    layer_watch_blocking(table);
}
