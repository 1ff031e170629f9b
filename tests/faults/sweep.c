/* The loop over faults, and what it requires of each run. */
#include "faults/sweep.h"
#include "base/error.h"
#include "base/random.h"
#include "faults/host.h"
#include "support/pose.h"
#include <CL/cl.h>
#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct fault_kind {
    const char *name;
    bool on_host;
    driver_fault fault;
} fault_kind;

/* anycl tries again after some statuses, and not after others. */
static const fault_kind kinds[] = {
    {"call", false, {DRIVER_CALLS, 0, false, CL_OUT_OF_RESOURCES}},
    {"call, out of memory,", false, {DRIVER_CALLS, 0, false, CL_MEM_OBJECT_ALLOCATION_FAILURE}},
    {"every call from", false, {DRIVER_CALLS, 0, true, CL_OUT_OF_HOST_MEMORY}},
    {"command", false, {DRIVER_COMMANDS, 0, false, CL_OUT_OF_RESOURCES}},
    {"command, out of memory,", false, {DRIVER_COMMANDS, 0, false, CL_MEM_OBJECT_ALLOCATION_FAILURE}},
    {"allocation", true, {.lasting = false}},
    {"every allocation from", true, {.lasting = true}},
};

static const driver_controls *driver;
static char place[256]; /* the fault in hand, for messages */

void expect_bytes(const fixture *run, const void *got, const void *expected, size_t bytes) {
    cr_assert(run->err->code || memcmp(got, expected, bytes) == 0, "%s: a wrong result, and no error", place);
}

void expect_buffer(const fixture *run, anycl_buffer *buffer, const void *expected, uint64_t count) {
    uint64_t got[NUMBER_COUNT];
    anycl_read(buffer, got, count, run->err);
    expect_bytes(run, got, expected, count * anycl_buffer_element_size(buffer));
    anycl_buffer_free(buffer);
}

anycl_buffer *upload_numbers(const fixture *run) {
    return anycl_buffer_from(run->ctx, ANYCL_U32, run->numbers, NUMBER_COUNT, run->err);
}

static void empty_folder(const char *path) {
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder) closedir(folder);
}

static void open_fixture(fixture *run, const sweep_plan *plan) {
    static char cache[4096];
    snprintf(cache, sizeof cache, "%s/cache", test_folder());
    if (plan->cache == CACHE_COLD) empty_folder(cache);
    anycl_error err = {0};
    *run = (fixture){.options = ANYCL_OPTIONS_INIT};
    run->options.cache_dir = plan->cache == CACHE_NONE ? "" : cache;
    run->options.profile = plan->profile;
    run->options.threads = 2;
    run->options.pinned_limit = 1 << 20;
    anycl_scheduler_options options = ANYCL_SCHEDULER_OPTIONS_INIT;
    options.context = &run->options;
    options.chunk_bytes = sizeof run->numbers / 3;
    if (plan->scheduler)
        run->scheduler = anycl_scheduler_new(plan->scheduler, &options, &err);
    else
        run->ctx = anycl_open(NULL, &run->options, &err);
    ASSERT_OK(err);
}

static void close_fixture(fixture *run) {
    anycl_scheduler_free(run->scheduler);
    anycl_close(run->ctx);
}

static anycl_error attempt(fixture *run, const sweep_plan *plan) {
    static uint64_t random;
    for (size_t i = 0; i < NUMBER_COUNT; i++) run->numbers[i] = anycl_random(&random) % 1000;
    anycl_error err = {0};
    run->err = &err;
    plan->operation(run);
    run->err = NULL;
    return err;
}

static const char *inject(const fault_kind *kind, uint64_t nth) {
    driver_fault fault = kind->fault;
    fault.nth = nth;
    return kind->on_host ? host_inject(nth, fault.lasting) : driver->inject(fault);
}

static bool names_the_cause(const fault_kind *kind, const anycl_error *err) {
    if (kind->on_host)
        return strcasestr(err->message, "memory") && (err->code == ANYCL_ERROR_MEMORY || err->code == ANYCL_ERROR_IO);
    return err->code != ANYCL_ERROR_ARGUMENT && strstr(err->message, "failed with CL_");
}

/* False once the operation ends before the fault. */
static bool run_with_fault(const sweep_plan *plan, const fault_kind *kind, uint64_t nth, uint64_t *errors) {
    static fixture run;
    int64_t blocks = host_blocks();
    snprintf(place, sizeof place, "%s %" PRIu64, kind->name, nth);
    open_fixture(&run, plan);
    inject(kind, nth);
    anycl_error err = attempt(&run, plan);
    if (kind->fault.lasting) close_fixture(&run);
    const char *struck = inject(kind, 0);
    snprintf(place, sizeof place, "after %s %" PRIu64 " (%s)", kind->name, nth, struck ? struck : "not reached");
    cr_assert(!err.code || (struck && names_the_cause(kind, &err)), "%s: %s: %s", place, anycl_code_name(err.code),
              err.message);
    *errors += err.code != ANYCL_OK;
    if (!kind->fault.lasting) {
        /* What was queued before the error may still have a failure to report. */
        anycl_finish(run.ctx, NULL);
        err = attempt(&run, plan);
        cr_assert_eq(err.code, ANYCL_OK, "%s, a second try: %s", place, err.message);
        close_fixture(&run);
    }
    cr_assert_eq(driver->counts().references, 0, "%s: OpenCL objects are left", place);
    cr_assert_eq(host_blocks(), blocks, "%s: %" PRId64 " blocks are left", place, host_blocks() - blocks);
    return struck != NULL;
}

void sweep(const sweep_plan *plan) {
    enum { FIRST_FEW = 4 };
    driver = test_pose(plan->pose ? plan->pose : DISCRETE);
    uint64_t errors = 0, runs = 0, step = anycl_max(plan->step, 1);
    if (plan->scheduler) step *= anycl_max(test_setting("ANYCL_TEST_FAULT_STEP", 1), 1);
    run_with_fault(plan, &kinds[0], 0, &errors);
    for (const fault_kind *kind = kinds; kind < kinds + ANYCL_COUNT_OF(kinds); kind++)
        for (uint64_t nth = 1; run_with_fault(plan, kind, nth, &errors); runs++) nth += nth < FIRST_FEW ? 1 : step;
    cr_assert_gt(errors, 0, "no fault became an error");
    cr_log_info("%" PRIu64 " faults, of which %" PRIu64 " became errors", runs, errors);
}
