/* Eight threads share one context, with its program, table and query, and one scheduler. Each checks its own results.
 * Built with -fsanitize=thread, this also shows that the library has no data race. */
#include <anycl/anycl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 8, ROUNDS = 12, COUNT = 5000, RING_COUNT = 1 << 20 };

static anycl_context *ctx;
static anycl_program *program;
static anycl_buffer *ones;
static anycl_table *table;
static anycl_query *query;
static anycl_scheduler *scheduler;

typedef struct worker {
    pthread_t thread;
    uint32_t number; /* from 1 */
    uint32_t values[RING_COUNT];
    anycl_error err;
} worker;

static void expect(worker *self, bool holds, const char *what) {
    if (holds || self->err.code) return;
    self->err.code = ANYCL_ERROR_DEVICE;
    snprintf(self->err.message, sizeof self->err.message, "%s gave a wrong result", what);
}

static void expect_multiples(worker *self, const uint32_t *values, const char *what) {
    for (uint32_t i = 0; i < COUNT && !self->err.code; i++) expect(self, values[i] == (i + 1) * self->number, what);
}

static void launch_and_scan(worker *self) {
    anycl_error *err = &self->err;
    anycl_buffer *shared = anycl_buffer_view(ones, 0, COUNT, err), *own = anycl_buffer_new(ctx, ANYCL_U32, COUNT, err);
    anycl_kernel *kernel = anycl_kernel_new(program, NULL, err);
    anycl_bind_buffer(kernel, "in", shared, err);
    anycl_bind_buffer(kernel, "out", own, err);
    anycl_bind_u32(kernel, "factor", self->number, err);
    anycl_buffer_free(shared);
    anycl_launch(kernel, COUNT, err);
    anycl_kernel_free(kernel);
    anycl_scan(own, own, NULL, err);
    uint32_t *pinned = anycl_pinned_new(ctx, COUNT * sizeof *pinned, err);
    anycl_fence *fence = anycl_read_async(own, pinned, COUNT, err);
    anycl_fence_reached(fence);
    anycl_fence_wait(fence, err);
    expect_multiples(self, pinned, "an asynchronous read");
    anycl_fence_free(fence);
    anycl_pinned_free(ctx, pinned);
    expect_multiples(self, anycl_map(own, ANYCL_READ, err), "a mapping");
    anycl_unmap(own, err);
    anycl_buffer_free(own);
}

static void move_through_ring(worker *self) {
    self->values[0] = self->values[RING_COUNT - 1] = self->number;
    anycl_buffer *buffer = anycl_buffer_from(ctx, ANYCL_U32, self->values, RING_COUNT, &self->err);
    self->values[0] = self->values[RING_COUNT - 1] = 0;
    anycl_read(buffer, self->values, RING_COUNT, &self->err);
    expect(self, self->values[0] == self->number && self->values[RING_COUNT - 1] == self->number, "a large transfer");
    anycl_buffer_free(buffer);
}

static void run_query(worker *self) {
    int64_t sum = 0;
    anycl_table *result = anycl_query_run(query, table, &self->err);
    if (result) anycl_read(anycl_table_column(result, 0)->values, &sum, 1, &self->err);
    expect(self, sum == 3 * COUNT, "a query");
    anycl_table_free(result);
}

static void scan_on_host(worker *self) {
    for (size_t i = 0; i < COUNT; i++) self->values[i] = self->number;
    anycl_host_scan(scheduler, ANYCL_U32, self->values, self->values, COUNT, NULL, &self->err);
    expect_multiples(self, self->values, "a scheduled scan");
}

static void take_profile(worker *self) { anycl_profile_free(anycl_profile_take(ctx, &self->err)); }

static void refuse_a_call(worker *self) {
    anycl_error own = {0};
    anycl_buffer_view(ones, self->number, COUNT, &own);
    expect(self, own.code == ANYCL_ERROR_ARGUMENT && !*anycl_build_log(ctx), "a refused call");
}

static void open_another(worker *self) { anycl_close(anycl_open(NULL, NULL, &self->err)); }

static void *work(void *argument) {
    static void (*const jobs[])(worker *) = {launch_and_scan, move_through_ring, run_query,    scan_on_host,
                                             take_profile,    launch_and_scan,   refuse_a_call};
    enum { JOBS = sizeof jobs / sizeof *jobs };
    worker *self = argument;
    open_another(self);
    for (uint32_t step = 0; step < ROUNDS * JOBS && !self->err.code; step++) jobs[(step + self->number) % JOBS](self);
    return NULL;
}

static void share(const char *traits, anycl_error *err) {
    static const char source[] = "kernel void scale(global const uint *in, global uint *out, uint factor) {\n"
                                 "    out[get_global_id(0)] = in[get_global_id(0)] * factor;\n"
                                 "}\n";
    anycl_options options = ANYCL_OPTIONS_INIT;
    options.traits = traits;
    options.cache_dir = "";
    options.profile = true;
    options.threads = 4;
    options.pinned_limit = 1 << 20;
    anycl_scheduler_options chunked = ANYCL_SCHEDULER_OPTIONS_INIT;
    chunked.context = &options;
    chunked.chunk_bytes = COUNT / 2;
    scheduler = anycl_scheduler_new(NULL, &chunked, err);
    ctx = anycl_scheduler_context(scheduler, err);
    program = anycl_program_from_text(ctx, source, NULL, err);
    ones = anycl_buffer_new(ctx, ANYCL_U32, COUNT, err);
    anycl_fill(ones, &(uint32_t){1}, err);
    table = anycl_table_new(ctx, COUNT, err);
    anycl_table_add(table, "one", ANYCL_COLUMN_NUMBER, ones, NULL, err);
    query = anycl_query_new("SELECT sum(CAST(one AS BIGINT) * 3) FROM t", err);
}

static bool run_threads(const char *traits) {
    static worker workers[THREADS];
    anycl_error err = {0};
    share(traits, &err);
    for (uint32_t i = 0; i < THREADS; i++) {
        workers[i].number = i + 1;
        workers[i].err = err;
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0) abort();
    }
    for (uint32_t i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        if (!err.code) err = workers[i].err;
    }
    anycl_query_free(query);
    anycl_scheduler_free(scheduler);
    printf("%d threads, traits '%s': %s\n", THREADS, traits, err.code ? err.message : "right");
    return !err.code;
}

int main(void) { return !(run_threads("") && run_threads("unified=0")); }
