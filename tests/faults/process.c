/* anycl as a guest in a process: its memory over a long life, the program's signal handlers, and fork. */
#include "faults/host.h"
#include "support/pose.h"
#include "support/support.h"
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static anycl_error err;

static const char counting[] = "kernel void count(global uint *total) { ++*total; }";

static anycl_kernel *counter_on(anycl_context *ctx, const char *source, anycl_buffer **total) {
    anycl_kernel *kernel = anycl_kernel_new(anycl_program_from_text(ctx, source, NULL, &err), NULL, &err);
    *total = anycl_buffer_new(ctx, ANYCL_U32, 1, &err);
    anycl_bind_buffer(kernel, "total", *total, &err);
    return kernel;
}

/* The driver's bytes too. */
static int64_t heap_bytes(void) {
    struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
}

static void require_plain_heap(void) {
    enum { BYTES = 1 << 20 };
    int64_t before = heap_bytes();
    void *volatile block = malloc(BYTES);
    bool seen = heap_bytes() - before >= BYTES;
    free(block);
    if (!seen) cr_skip_test("needs the C library's own allocator, which a sanitizer replaces");
}

/* The first tenth fills the profile's list of events. Nothing waits until the end, so only anycl bounds the queue. */
static void launch_a_million(bool profile) {
    enum { LAUNCHES = 1000000, TENTH = LAUNCHES / 10, ALLOWED_BYTES = 4 << 20 };
    require_plain_heap();
    setenv("POCL_DEVICES", "basic", 0); /* the quickest of pocl's at tiny launches */
    anycl_options options = ANYCL_OPTIONS_INIT;
    options.cache_dir = "";
    options.profile = profile;
    anycl_context *ctx = anycl_open(NULL, &options, &err);
    anycl_buffer *total = NULL;
    anycl_kernel *kernel = counter_on(ctx, counting, &total);
    int64_t early = 0;
    for (uint32_t i = 0; i < LAUNCHES && !err.code; i++) {
        if (i == TENTH) early = heap_bytes();
        anycl_launch(kernel, 1, &err);
    }
    int64_t growth = heap_bytes() - early;
    uint32_t count = 0;
    anycl_read(total, &count, 1, &err);
    ASSERT_OK(err);
    cr_assert_eq(count, LAUNCHES);
    cr_log_info("the heap grew by %lld bytes", (long long)growth);
    cr_assert_lt(growth, ALLOWED_BYTES);
    anycl_close(ctx);
}

Test(faults_large, a_million_launches_leave_memory_flat) { launch_a_million(false); }
Test(faults_large, a_million_profiled_launches_leave_memory_flat) { launch_a_million(true); }

/* Nothing is freed but by anycl_close. */
Test(faults_large, a_thousand_opens_and_closes_leave_memory_flat) {
    enum { OPENS = 1000, TENTH = OPENS / 10, ALLOWED_BYTES = 8 << 10 };
    /* No worker threads: the C library keeps freed blocks for each, which would count as growth until all are full. */
    setenv("POCL_DEVICES", "basic", 1);
    const driver_controls *driver = test_pose("discrete");
    int64_t blocks = host_blocks(), early = 0;
    for (int i = 0; i < OPENS; i++) {
        if (i == TENTH) early = heap_bytes();
        anycl_context *ctx = test_open(NULL);
        anycl_buffer *total = NULL;
        anycl_launch(counter_on(ctx, counting, &total), 1, &err);
        anycl_read_async(total, anycl_pinned_new(ctx, 4, &err), 1, &err);
        ASSERT_OK(err);
        anycl_close(ctx);
    }
    cr_log_info("the heap grew by %lld bytes", (long long)(heap_bytes() - early));
    cr_assert_lt(heap_bytes() - early, ALLOWED_BYTES);
    cr_assert_eq(host_blocks(), blocks);
    cr_assert_eq(driver->counts().references, 0);
}

static void ignore(int number) { (void)number; }

Test(faults_process, signal_handlers_are_put_back) {
    enum { SIGNALS = 32 };
    signal(SIGINT, ignore);
    signal(SIGUSR1, ignore);
    struct sigaction before[SIGNALS], after;
    for (int number = 1; number < SIGNALS; number++) sigaction(number, NULL, &before[number]);
    /* With no cache of its own, the driver starts every stage of its compiler. */
    setenv("POCL_CACHE_DIR", test_folder(), 1);
    anycl_context *ctx = test_open(NULL);
    anycl_buffer *total = NULL;
    anycl_launch(counter_on(ctx, counting, &total), 1, &err);
    anycl_finish(ctx, &err);
    ASSERT_OK(err);
    for (int number = 1; number < SIGNALS; number++) {
        sigaction(number, NULL, &after);
        cr_expect(number == SIGFPE || after.sa_handler == before[number].sa_handler, "%s", strsignal(number));
    }
    anycl_close(ctx);
}

/* Returns how many calls did not fail with ANYCL_ERROR_FORKED. */
static int use_in_child(anycl_context *ctx, anycl_kernel *kernel, anycl_buffer *total, anycl_fence *fence,
                        anycl_scheduler *scheduler) {
    uint32_t word = 1;
    anycl_error opened = {0}, listed = {0}, scheduled = {0}, allocated = {0};
    anycl_open(NULL, NULL, &opened);
    anycl_devices(NULL, NULL, &listed);
    anycl_scheduler_new("auto", NULL, &scheduled);
    anycl_buffer_new(ctx, ANYCL_U8, 1, &allocated);
    const anycl_code codes[] = {opened.code,
                                listed.code,
                                scheduled.code,
                                allocated.code,
                                anycl_launch(kernel, 1, NULL),
                                anycl_read(total, &word, 1, NULL),
                                anycl_collatz(total, total, NULL),
                                anycl_finish(ctx, NULL),
                                anycl_fence_wait(fence, NULL),
                                anycl_host_collatz(scheduler, ANYCL_U32, &word, &word, 1, NULL)};
    int wrong = !anycl_fence_reached(fence);
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++) wrong += codes[i] != ANYCL_ERROR_FORKED;
    anycl_fence_free(fence);
    anycl_kernel_free(kernel);
    anycl_buffer_free(total);
    anycl_scheduler_free(scheduler);
    anycl_close(ctx);
    return wrong;
}

Test(faults_process, use_after_fork_is_an_error_and_the_parent_goes_on) {
    anycl_context *ctx = test_open(NULL);
    anycl_scheduler *scheduler = anycl_scheduler_new(NULL, NULL, &err);
    anycl_buffer *total = NULL;
    anycl_kernel *kernel = counter_on(ctx, counting, &total);
    anycl_fence *fence = anycl_fence_new(ctx, &err);
    ASSERT_OK(err);
    pid_t child = fork();
    if (child == 0) {
        alarm(120); /* ends a child that hangs */
        _exit(use_in_child(ctx, kernel, total, fence, scheduler));
    }
    int status = -1;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert_eq(status, 0, "the child's wait status is %#x", status);
    uint32_t count = 0;
    anycl_launch(kernel, 1, &err);
    anycl_read(total, &count, 1, &err);
    ASSERT_OK(err);
    cr_assert_eq(count, 1);
    anycl_scheduler_free(scheduler);
    anycl_close(ctx);
}
