/* Starting workers, giving them orders, and deciding what their answers and their deaths mean. */
#include "cli/vary/pool.h"
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { POLL_MS = 20 };

/* Some compilers leak memory, so a worker is replaced after this many trials. */
enum { MOST_SERVED = 100 };

/* What a worker's driver may take of the device's memory for itself. */
enum { DRIVER_BYTES = 512 << 20 };

/* Without --timeout a variant has a minute, until one is right. It then has many times as long as the fastest took. */
enum { FIRST_LIMIT_SECONDS = 60, LEAST_LIMIT_SECONDS = 10, LIMIT_FACTOR = 20 };

static anycl_error *error_of(const vary_pool *pool) { return pool->space->call->err; }

static bool is_stopped(const vary_pool *pool) { return error_of(pool)->code || vary_pool_is_late(pool); }

static void describe_devices(void *selector, FILE *reply, anycl_error *err) {
    cli_child_doing("listing the devices");
    anycl_device_list *list = anycl_devices(selector, NULL, err);
    for (size_t position = 0; list && position < anycl_device_count(list); position++) {
        const anycl_device_info *info = anycl_device_at(list, position);
        vary_device device = {.identity = {info->compute_units, info->index}};
        snprintf(device.selector, sizeof device.selector, "%zu", info->index);
        snprintf(device.name, sizeof device.name, "%s", info->name);
        device.identity = anycl_hash_string(anycl_hash_string(device.identity, info->uuid), info->pci);
        device.memory_bytes = info->traits->global_mem;
        device.is_cpu = info->device_class == ANYCL_CPU;
        fwrite(&device, sizeof device, 1, reply);
    }
    anycl_device_list_free(list);
}

bool vary_pool_open(vary_pool *pool) {
    cli_call *call = pool->space->call;
    pool->reference_file = memfd_create("anycl reference", MFD_CLOEXEC);
    if (pool->reference_file < 0) anycl_fail(call->err, ANYCL_ERROR_IO, "cannot create a file: %s", strerror(errno));
    cli_child child;
    if (cli_child_run(&child, describe_devices, (void *)cli_value(call, "device"), 0, call->err) && child.error.code) {
        *call->err = child.error;
        call->misused = child.error.code == ANYCL_ERROR_ARGUMENT;
    }
    if (child.reply_size > sizeof pool->device) cli_misuse(call, "--vary tunes for one device, and several are chosen");
    if (!call->err->code) memcpy(&pool->device, child.reply, sizeof pool->device);
    cli_child_free(&child);
    pool->slots = anycl_allocate(pool->jobs, sizeof *pool->slots, call->err);
    return !call->err->code;
}

static void start_worker(vary_pool *pool, vary_slot *slot) {
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0) {
        anycl_fail(error_of(pool), ANYCL_ERROR_IO, "cannot start a child process: %s", strerror(errno));
        return;
    }
    vary_worker_input input = {pool->space, pool->device.selector, sockets[1], pool->reference_file};
    slot->is_started = cli_child_start(&slot->child, vary_work, &input, 0, error_of(pool));
    slot->socket = sockets[0];
    slot->served = 0;
    close(sockets[1]);
    if (!slot->is_started) close(sockets[0]);
}

static void stop_worker(vary_slot *slot) {
    if (!slot->is_started) return;
    cli_child_free(&slot->child);
    close(slot->socket);
    slot->is_started = slot->is_busy = false;
}

void vary_pool_close(vary_pool *pool) {
    /* A driver takes a while to let go of a process, so they all start on that first. */
    for (size_t i = 0; pool->slots && i < pool->jobs; i++) cli_child_kill(&pool->slots[i].child);
    for (size_t i = 0; pool->slots && i < pool->jobs; i++) stop_worker(&pool->slots[i]);
    free(pool->slots);
    if (pool->reference_file >= 0) close(pool->reference_file);
}

/* Each worker has the buffers on the device, and on the host as inputs and as results. They may take half of either. */
size_t vary_pool_width(const vary_pool *pool) {
    uint64_t host_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t on_device = pool->device.memory_bytes / 2 / (pool->bytes + (pool->device.is_cpu ? 1 : DRIVER_BYTES));
    uint64_t on_host = host_bytes / 2 / (3 * pool->bytes + DRIVER_BYTES);
    return anycl_max(anycl_min(pool->jobs, anycl_min(on_device, on_host)), 1);
}

static double limit_seconds(const vary_pool *pool) {
    if (pool->timeout_seconds > 0) return pool->timeout_seconds;
    if (pool->best_run_ms == 0) return FIRST_LIMIT_SECONDS;
    return fmax(LEAST_LIMIT_SECONDS, ceil(LIMIT_FACTOR * pool->best_run_ms / 1e3));
}

static void give_order(vary_pool *pool, vary_slot *slot, vary_step last) {
    if (!slot->is_started) start_worker(pool, slot);
    if (!slot->is_started) return;
    slot->order.last = last;
    slot->order.is_first = !pool->has_first;
    slot->order.best_ms = pool->best_ms;
    slot->order.limit_seconds = limit_seconds(pool);
    slot->served += slot->order.first <= VARY_BUILD && last >= VARY_BUILD;
    slot->is_busy = true;
    send(slot->socket, &slot->order, sizeof slot->order, MSG_NOSIGNAL); /* if it has died, listening finds out */
}

static void take_death(vary_pool *pool, vary_slot *slot) {
    const cli_child *child = &slot->child;
    if (child->end == CLI_CHILD_RETURNED)
        anycl_fail(error_of(pool), child->error.code ? child->error.code : ANYCL_ERROR_IO, "%s%s",
                   child->error.code ? child->error.message : "a child process stopped listening",
                   slot > pool->slots ? "; if only one process may use the device, add --jobs 1" : "");
    slot->answer.error = child->error;
    slot->answer.trial.verdict = child->end == CLI_CHILD_TIMED_OUT ? VARY_TIMED_OUT
                                 : slot->order.last == VARY_BUILD  ? VARY_NOT_BUILT
                                                                   : VARY_FAILED;
    slot->has_died = true;
    stop_worker(slot);
}

static void listen_to(vary_pool *pool, vary_slot *slot) {
    if (recv(slot->socket, &slot->answer, sizeof slot->answer, MSG_DONTWAIT) == sizeof slot->answer) {
        slot->is_busy = false;
        if (vary_spoils_worker(&slot->answer)) stop_worker(slot);
    } else if (cli_child_has_ended(&slot->child, error_of(pool))) {
        take_death(pool, slot);
    }
    if (slot->is_busy) return;
    slot->is_pending = !slot->answer.error.code && !slot->answer.is_timed;
    slot->order.first = (vary_step)anycl_min(slot->order.last + 1, VARY_TIME);
}

/* Takes the trials that are pending up to and through the step `last`, all at once. */
static void advance(vary_pool *pool, vary_slot *slots, size_t count, vary_step last) {
    for (vary_slot *slot = slots; slot < slots + count && !is_stopped(pool); slot++)
        if (slot->is_pending) give_order(pool, slot, last);
    while (!is_stopped(pool)) {
        struct pollfd watches[VARY_MOST_WORKERS];
        nfds_t busy_count = 0;
        for (size_t i = 0; i < count; i++)
            if (slots[i].is_busy) watches[busy_count++] = (struct pollfd){slots[i].socket, POLLIN, 0};
        if (!busy_count) return;
        poll(watches, busy_count, POLL_MS);
        for (size_t i = 0; i < count; i++)
            if (slots[i].is_busy) listen_to(pool, &slots[i]);
    }
}

static void begin_trial(vary_slot *slot, vary_variant variant, bool is_finalist) {
    if (slot->served >= MOST_SERVED) stop_worker(slot);
    slot->order = (vary_order){.variant = variant, .is_finalist = is_finalist};
    slot->answer = (vary_answer){.trial.variant = variant};
    slot->is_pending = true;
    slot->has_died = slot->had_company = false;
}

/* Other variants may have used up its time or its memory, or an earlier one may have damaged the process. */
static bool may_be_blameless(const vary_slot *slot) {
    if (slot->has_died && slot->answer.trial.verdict != VARY_TIMED_OUT && slot->served > 1) return true;
    return slot->had_company && (slot->has_died || vary_spoils_worker(&slot->answer));
}

/* Until a variant has run, a failure that is not the compiler's or the launch's would be every variant's. */
static bool is_fault_of_command(const vary_pool *pool, const vary_slot *slot) {
    const vary_answer *answer = &slot->answer;
    if (pool->has_first || slot->has_died || !answer->error.code) return false;
    if (answer->trial.verdict == VARY_NOT_BUILT) return answer->error.code != ANYCL_ERROR_BUILD;
    return answer->trial.verdict == VARY_FAILED && answer->step != VARY_RUN && answer->step != VARY_TIME;
}

void vary_pool_accept(vary_pool *pool, const vary_trial *trial) {
    if (trial->verdict == VARY_RIGHT) {
        double median_ms = vary_quantile_ms(trial, 0.5);
        if (pool->best_ms == 0 || median_ms < pool->best_ms) pool->best_ms = median_ms;
        if (pool->best_run_ms == 0 || trial->run_ms < pool->best_run_ms) pool->best_run_ms = trial->run_ms;
    }
    pool->record(trial, pool->user);
}

/* Takes a trial to its end while the other workers wait. Building is an order of its own, so that a crash in it can be
 * told from one in the kernel. */
static void advance_alone(vary_pool *pool, vary_slot *slot) {
    if (slot->order.first <= VARY_BUILD) advance(pool, slot, 1, VARY_BUILD);
    while (slot->is_pending && !is_stopped(pool)) advance(pool, slot, 1, VARY_TIME);
}

static void finish_trial(vary_pool *pool, vary_slot *slot) {
    advance_alone(pool, slot);
    if (!slot->is_pending && may_be_blameless(slot)) {
        begin_trial(slot, slot->order.variant, slot->order.is_finalist);
        advance_alone(pool, slot);
    }
    if (slot->is_pending || error_of(pool)->code) return;
    if (is_fault_of_command(pool, slot)) {
        *error_of(pool) = slot->answer.error;
        pool->space->call->misused = slot->answer.misused;
        return;
    }
    vary_trial *trial = &slot->answer.trial;
    if (trial->verdict != VARY_RIGHT) trial->sample_count = 0;
    snprintf(trial->reason, sizeof trial->reason, "%.*s", VARY_REASON_LENGTH - 1, slot->answer.error.message);
    if (!pool->has_first && trial->verdict <= VARY_WRONG) {
        pool->has_first = true;
        pool->first = *trial;
        pool->bytes = slot->answer.bytes;
    }
    vary_pool_accept(pool, trial);
}

/* The first launch goes with the building, since a CPU's driver compiles then. Finalists are timed in turns, so that
 * they share any drift in the device's speed. */
static void run_together(vary_pool *pool, vary_slot *slots, size_t count) {
    if (count > 1) advance(pool, slots, count, VARY_COMPARE);
    for (size_t i = 0; i < count; i++) slots[i].had_company = count > 1 && !slots[i].is_pending;
    for (size_t turn = 0; count > 1 && slots->order.is_finalist && turn < VARY_MOST_SAMPLES * count; turn++)
        advance(pool, &slots[turn % count], 1, VARY_TIME);
    for (size_t i = 0; i < count; i++) finish_trial(pool, &slots[i]);
}

/* Until a variant has run, nothing can be compared and the memory that each needs is unknown, so they run singly. If
 * it then turns out that they do not all fit, each group's workers are stopped to make room for the next. */
void vary_pool_round(vary_pool *pool, const vary_variant *variants, size_t count, bool are_finalists) {
    vary_slot *slots = pool->slots;
    for (size_t i = 0; i < count; i++) begin_trial(&slots[i], variants[i], are_finalists);
    if (!pool->has_first) advance(pool, slots, count, VARY_BUILD);
    size_t finished = 0;
    while (finished < count && !pool->has_first) finish_trial(pool, &slots[finished++]);
    for (size_t width = vary_pool_width(pool), group = 0; finished < count; finished += group) {
        for (size_t i = 0; count > width && i < finished; i++) stop_worker(&slots[i]);
        group = anycl_min(count - finished, width);
        run_together(pool, &slots[finished], group);
    }
    for (size_t i = vary_pool_width(pool); i < count; i++) stop_worker(&slots[i]);
}

anycl_hash vary_pool_identify(vary_pool *pool, vary_variant variant) {
    vary_slot *slot = &pool->slots[0];
    begin_trial(slot, variant, false);
    advance(pool, slot, 1, VARY_IDENTIFY);
    return slot->answer.trial.program;
}
