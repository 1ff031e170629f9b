/* When handles, contexts and wrapped memory go away: in any order, on any thread, and with nothing left behind. */
#include "faults/host.h"
#include "support/pose.h"
#include "support/support.h"
#include <anycl/opencl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { COUNT = 1024 };

static anycl_error err;

static const char increment[] = "kernel void increment(global int *x) { x[get_global_id(0)]++; }";

static void count_release(void *releases) { ++*(atomic_int *)releases; }

static anycl_buffer *wrap(anycl_context *ctx, int32_t *data, void (*release)(void *), void *user) {
    anycl_buffer_options options = ANYCL_BUFFER_OPTIONS_INIT;
    options.wrap = data;
    options.release = release;
    options.release_user = user;
    return anycl_buffer_create(ctx, ANYCL_I32, COUNT, &options, &err);
}

static anycl_kernel *increment_of(anycl_context *ctx, anycl_buffer *buffer) {
    anycl_program *program = anycl_program_from_text(ctx, increment, NULL, &err);
    anycl_kernel *kernel = anycl_kernel_new(program, NULL, &err);
    anycl_program_free(program);
    anycl_bind_buffer(kernel, "x", buffer, &err);
    return kernel;
}

static anycl_options deferring_options(void) {
    anycl_options options = ANYCL_OPTIONS_INIT;
    options.cache_dir = "";
    options.flags = ANYCL_DEFER_CLOSE;
    return options;
}

/* One object of every kind, as a binding would hold them. */
typedef struct objects {
    anycl_scheduler *scheduler; /* if this is set, it owns `ctx` */
    anycl_context *ctx;
    anycl_buffer *wrapped, *view;
    anycl_program *program;
    anycl_kernel *kernel;
    anycl_image *image;
    anycl_table *table;
    anycl_fence *fence;
    void *pinned;
    atomic_int releases;
    int32_t data[COUNT];
} objects;

enum { KINDS = 9 };

static void create_objects(objects *all, bool scheduled) {
    anycl_options options = deferring_options();
    anycl_scheduler_options scheduling = ANYCL_SCHEDULER_OPTIONS_INIT;
    scheduling.context = &options;
    all->scheduler = scheduled ? anycl_scheduler_new(NULL, &scheduling, &err) : NULL;
    all->ctx = scheduled ? anycl_scheduler_context(all->scheduler, &err) : anycl_open(NULL, &options, &err);
    all->wrapped = wrap(all->ctx, all->data, count_release, &all->releases);
    all->view = anycl_buffer_view(all->wrapped, 0, COUNT, &err);
    all->program = anycl_program_from_text(all->ctx, increment, NULL, &err);
    all->kernel = anycl_kernel_new(all->program, NULL, &err);
    all->image = anycl_image_new(all->ctx, &(anycl_image_shape){2, 2, .channels = 4, .type = ANYCL_F32}, NULL, &err);
    all->table = anycl_table_new(all->ctx, COUNT, &err);
    all->pinned = anycl_pinned_new(all->ctx, sizeof all->data, &err);
    anycl_table_add(all->table, "x", ANYCL_COLUMN_NUMBER, all->wrapped, NULL, &err);
    anycl_bind_buffer(all->kernel, "x", all->view, &err);
    anycl_launch(all->kernel, COUNT, &err);
    all->fence = anycl_read_async(all->view, all->pinned, COUNT, &err);
    ASSERT_OK(err);
}

typedef struct collection {
    objects *all;
    size_t kind;
} collection;

static void *collect(void *argument) {
    objects *all = ((collection *)argument)->all;
    switch (((collection *)argument)->kind) {
    case 0: all->scheduler ? anycl_scheduler_free(all->scheduler) : anycl_close(all->ctx); break;
    case 1: anycl_buffer_free(all->wrapped); break;
    case 2: anycl_buffer_free(all->view); break;
    case 3: anycl_program_free(all->program); break;
    case 4: anycl_kernel_free(all->kernel); break;
    case 5: anycl_image_free(all->image); break;
    case 6: anycl_table_free(all->table); break;
    case 7: anycl_fence_free(all->fence); break;
    default: anycl_pinned_free(all->ctx, all->pinned);
    }
    return NULL;
}

/* Each kind is freed first in some rounds and last in others, with and without a scheduler. */
static void free_in_many_orders(const char *pose, bool on_threads) {
    const driver_controls *driver = test_pose(pose);
    int64_t blocks = host_blocks();
    for (size_t round = 0; round < (size_t)2 * KINDS; round++) {
        objects all = {0};
        collection order[KINDS];
        pthread_t threads[KINDS];
        create_objects(&all, round % 2);
        size_t stride = round < KINDS ? 1 : KINDS - 2; /* neither has a factor in common with KINDS */
        for (size_t i = 0; i < KINDS; i++) {
            order[i] = (collection){&all, (round + i * stride) % KINDS};
            if (on_threads)
                cr_assert_eq(pthread_create(&threads[i], NULL, collect, &order[i]), 0);
            else
                collect(&order[i]);
        }
        for (size_t i = 0; on_threads && i < KINDS; i++) pthread_join(threads[i], NULL);
        cr_assert_eq(all.releases, 1, "round %zu", round);
        cr_assert_eq(driver->counts().references, 0, "round %zu", round);
        cr_assert_eq(host_blocks(), blocks, "round %zu", round);
    }
}

Test(lifetimes, with_a_deferred_close_any_order_of_freeing_leaves_nothing) { free_in_many_orders("discrete", false); }

Test(lifetimes, with_a_deferred_close_threads_may_free_all_at_once) { free_in_many_orders("integrated", true); }

Test(lifetimes, handles_still_work_after_their_scheduler_is_freed) {
    const driver_controls *driver = test_pose("discrete");
    anycl_options options = deferring_options();
    anycl_scheduler_options scheduling = ANYCL_SCHEDULER_OPTIONS_INIT;
    scheduling.context = &options;
    anycl_scheduler *scheduler = anycl_scheduler_new(NULL, &scheduling, &err);
    anycl_context *ctx = anycl_scheduler_context(scheduler, &err);
    int32_t numbers[] = {1, 2, 3};
    anycl_buffer *buffer = anycl_buffer_from(ctx, ANYCL_I32, numbers, 3, &err);
    anycl_program *program = anycl_program_from_text(ctx, increment, NULL, &err);
    anycl_host_argument argument = {"x", ANYCL_ROLE_UPDATE, ANYCL_I32, numbers, 0};
    anycl_host_launch(scheduler, program, "increment", &argument, 1, 3, &err);
    anycl_program_free(program);
    anycl_scheduler_free(scheduler);
    anycl_scan(buffer, buffer, NULL, &err);
    ASSERT_OK(err);
    ASSERT_HOLDS(buffer, ((int32_t[]){1, 3, 6}));
    anycl_buffer_free(buffer);
    cr_assert_eq(driver->counts().references, 0);
}

Test(lifetimes, options_of_the_first_release_close_at_once_whatever_follows_them) {
    const driver_controls *driver = test_pose("discrete");
    anycl_options options = deferring_options();
    options.struct_size = offsetof(anycl_options, flags);
    anycl_context *ctx = anycl_open(NULL, &options, &err);
    atomic_int releases = 0;
    int32_t data[COUNT] = {0};
    wrap(ctx, data, count_release, &releases);
    ASSERT_OK(err);
    anycl_close(ctx);
    cr_assert_eq(releases, 1);
    cr_assert_eq(driver->counts().references, 0);
}

Test(lifetimes, an_unknown_flag_is_refused) {
    anycl_options options = ANYCL_OPTIONS_INIT;
    options.flags = 2;
    cr_assert_null(anycl_open(NULL, &options, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "flag");
}

/* An event of the test's own holds the queue up, so that the kernel is certain to be waiting. */
Test(lifetimes, wrapped_memory_is_released_only_after_the_work_on_it_and_freeing_does_not_wait, .timeout = 300) {
    anycl_context *ctx = test_open(NULL);
    if (test_is_simulated(ctx)) cr_skip_test("the simulator runs commands only within calls that wait");
    atomic_int releases = 0;
    int32_t data[COUNT] = {0};
    anycl_buffer *buffer = wrap(ctx, data, count_release, &releases);
    anycl_kernel *kernel = increment_of(ctx, buffer);
    anycl_buffer_free(buffer);
    cl_context context = NULL;
    clGetCommandQueueInfo(anycl_native_queue(ctx), CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)&context, NULL);
    cl_event gate = clCreateUserEvent(context, NULL);
    cr_assert_eq(clEnqueueBarrierWithWaitList(anycl_native_queue(ctx), 1, &gate, NULL), CL_SUCCESS);
    anycl_launch(kernel, COUNT, &err);
    anycl_kernel_free(kernel);
    anycl_fence *fence = anycl_fence_new(ctx, &err);
    ASSERT_OK(err);
    cr_expect_eq(releases, 0);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
    anycl_fence_wait(fence, &err);
    ASSERT_OK(err);
    cr_assert_eq(releases, 1);
    if (anycl_context_device(ctx)->device_class == ANYCL_CPU) cr_assert_eq(data[COUNT - 1], 1);
    anycl_close(ctx);
    cr_assert_eq(releases, 1);
}

static void free_buffer(void *buffer) { anycl_buffer_free(buffer); }

Test(lifetimes, a_release_callback_may_free_the_last_handle_of_a_closed_context) {
    const driver_controls *driver = test_pose("integrated");
    anycl_options options = deferring_options();
    anycl_context *ctx = anycl_open(NULL, &options, &err);
    int32_t data[COUNT] = {0};
    anycl_buffer *last = anycl_buffer_new(ctx, ANYCL_I32, 1, &err), *wrapped = wrap(ctx, data, free_buffer, last);
    anycl_finish(ctx, &err);
    ASSERT_OK(err);
    anycl_close(ctx);
    anycl_buffer_free(wrapped);
    cr_assert_eq(driver->counts().references, 0);
}

Test(lifetimes, a_buffer_that_could_not_be_created_is_not_released) {
    anycl_context *ctx = test_open("max_alloc=1K");
    atomic_int releases = 0;
    int32_t data[COUNT];
    cr_assert_null(wrap(ctx, data, count_release, &releases));
    ASSERT_FAILED(err, ANYCL_ERROR_LIMIT, "largest allocation");
    anycl_close(ctx);
    cr_assert_eq(releases, 0);
}

Test(lifetimes, a_table_keeps_wrapped_memory_borrowed_and_waits_for_the_work_on_it_when_freed) {
    anycl_context *ctx = test_open(NULL);
    int32_t *data = calloc(COUNT, sizeof *data);
    anycl_buffer *wrapped = anycl_buffer_wrap(ctx, ANYCL_I32, data, COUNT, &err);
    anycl_table *table = anycl_table_new(ctx, COUNT, &err);
    anycl_table_add(table, "x", ANYCL_COLUMN_NUMBER, wrapped, NULL, &err);
    anycl_buffer_free(wrapped);
    anycl_kernel *kernel = increment_of(ctx, anycl_table_column(table, 0)->values);
    anycl_launch(kernel, COUNT, &err);
    anycl_fence *fence = anycl_fence_new(ctx, &err);
    ASSERT_OK(err);
    anycl_table_free(table);
    if (anycl_context_device(ctx)->traits->unified) cr_assert(anycl_fence_reached(fence));
    free(data);
    anycl_launch(kernel, COUNT, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "was freed");
    anycl_close(ctx);
}

Test(lifetimes, freeing_a_table_ends_the_mapping_of_its_column) {
    anycl_context *ctx = test_open(NULL);
    anycl_table *table = anycl_table_new(ctx, 3, &err);
    anycl_buffer *numbers = anycl_buffer_from(ctx, ANYCL_I32, (int32_t[]){1, 2, 3}, 3, &err);
    anycl_table_add(table, "a", ANYCL_COLUMN_NUMBER, numbers, NULL, &err);
    anycl_query *query = anycl_query_new("SELECT a + 1, a FROM t", &err);
    for (size_t round = 0; round < 4; round++) {
        anycl_table *result = anycl_query_run(query, table, &err);
        ASSERT_OK(err);
        const int32_t *values = anycl_map(anycl_table_column(result, round % 2)->values, ANYCL_READ, &err);
        ASSERT_OK(err);
        cr_assert_eq(values[2], round % 2 ? 3 : 4);
        anycl_table_free(result);
    }
    anycl_query_free(query);
    anycl_close(ctx);
}
