/* Adding operations to the journal's totals and timeline, and the list of commands whose times are not known yet.
 *
 * A command is counted when it is queued, so the report has it even if it crashes the program. Its time is read when
 * the program next waits, or when enough commands have gathered. The profile itself never waits, which would change
 * how the program's work overlaps, and could deadlock on a user event. */
#include "base/system.h"
#include "layer/profile/profile.h"
#include <stdio.h>
#include <stdlib.h>

enum {
    LEAST_BACKLOG = 256,
    /* After a wait, the commands that it covered come first, except for a few of other queues that still run. */
    PATIENCE_AFTER_WAIT = 64
};

typedef struct pending {
    struct pending *later;
    cl_event event;
    journal_entry *total;
    journal_span span;
} pending;

typedef struct pending_list {
    pending *first, *last;
    size_t count;
} pending_list;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pending_list backlog;
static size_t backlog_limit = LEAST_BACKLOG;
static bool wants_timeline;

static journal_entry *count_operation(const profile_place *place, const anycl_operation *operation) {
    char title[sizeof place->device + 128];
    snprintf(title, sizeof title, JOURNAL_TOTAL_FORMAT, (int)operation->phase, operation->zero_copy, operation->name,
             place->device);
    journal_entry *total = journal_entry_for(layer_journal(), JOURNAL_TOTAL, title, NULL);
    total->count++;
    total->bytes += operation->bytes;
    return total;
}

static void add_time(journal_entry *total, const journal_span *span) {
    total->timed_count++;
    total->timed_bytes += span->bytes;
    total->nanoseconds += (uint64_t)(span->elapsed_ms * 1e6 + 0.5);
    if (wants_timeline) journal_add_span(layer_journal(), total, span);
}

void profile_record_host(const profile_place *place, const anycl_operation *operation, double start_ms) {
    journal_span span = {operation->bytes, start_ms, anycl_now_ms() - start_ms, place->lane};
    add_time(count_operation(place, operation), &span);
}

static bool read_clock(cl_event event, cl_profiling_info moment, cl_ulong *nanoseconds) {
    return profile_next.clGetEventProfilingInfo(event, moment, sizeof *nanoseconds, nanoseconds, NULL) == CL_SUCCESS;
}

/* False if the command has not ended. One that failed, or whose timestamps are impossible, stays without a time. */
static bool settle(pending *command) {
    cl_int state = CL_COMPLETE;
    profile_next.clGetEventInfo(command->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    if (state > CL_COMPLETE) return false;
    cl_ulong queued = 0, start = 0, end = 0;
    if (state == CL_COMPLETE && read_clock(command->event, CL_PROFILING_COMMAND_QUEUED, &queued) &&
        read_clock(command->event, CL_PROFILING_COMMAND_START, &start) &&
        read_clock(command->event, CL_PROFILING_COMMAND_END, &end)) {
        anycl_event times = {.start_ms = command->span.start_ms};
        anycl_event_set_times(&times, queued, start, end, anycl_now_ms());
        command->span.start_ms = times.start_ms;
        command->span.elapsed_ms = times.elapsed_ms;
        if (!times.bad_time) add_time(command->total, &command->span);
    }
    profile_next.clReleaseEvent(command->event);
    return true;
}

static pending_list join(pending_list earlier, pending_list later) {
    if (!earlier.count || !later.count) return earlier.count ? earlier : later;
    earlier.last->later = later.first;
    return (pending_list){earlier.first, later.last, earlier.count + later.count};
}

/* Gives up after `patience` commands that have not ended. The list is taken out, so that no lock is held in the driver.
 * The next sweep by count comes when what remains has doubled, so a long backlog costs no more for each command. */
static void sweep(size_t patience) {
    pthread_mutex_lock(&lock);
    pending_list unseen = backlog, running = {0};
    backlog = (pending_list){0};
    pthread_mutex_unlock(&lock);
    if (!unseen.count) return;
    for (; unseen.count && running.count < patience; unseen.count--) {
        pending *command = unseen.first;
        unseen.first = command->later;
        if (settle(command))
            free(command);
        else
            running = join(running, (pending_list){command, command, 1});
    }
    pthread_mutex_lock(&lock);
    backlog = join(join(running, unseen), backlog);
    backlog_limit = anycl_max(LEAST_BACKLOG, 2 * backlog.count);
    pthread_mutex_unlock(&lock);
}

void profile_collect(void) { sweep(PATIENCE_AFTER_WAIT); }

static void collect_all(void) { sweep(SIZE_MAX); }

/* Handlers run in reverse order, so one that is added after the driver has started runs before the driver's own. */
static void collect_at_exit(void) { atexit(collect_all); }

void profile_record_command(const profile_place *place, const anycl_operation *operation, double start_ms,
                            cl_event event) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, collect_at_exit);
    journal_entry *total = count_operation(place, operation);
    pending *command = malloc(sizeof *command);
    if (!command) {
        profile_next.clReleaseEvent(event);
        return;
    }
    *command = (pending){NULL, event, total, {operation->bytes, start_ms, 0, place->lane}};
    pthread_mutex_lock(&lock);
    backlog = join(backlog, (pending_list){command, command, 1});
    bool full = backlog.count >= backlog_limit;
    pthread_mutex_unlock(&lock);
    if (full) collect_all();
}

/* The commands are the parent's to time, and a driver does not survive a fork. */
static void forget_in_child(void) {
    pthread_mutex_init(&lock, NULL);
    backlog = (pending_list){0};
}

void profile_start_recording(void) {
    wants_timeline = layer_setting("trace") != NULL;
    pthread_atfork(NULL, NULL, forget_in_child);
}
