/* Transfers of 1 GiB against plain OpenCL calls, from pinned memory and from malloc's. With an argument, anycl's ring
 * may pin that many MiB. */
#include "base/random.h"
#include "harness/plain.h"
#include "runtime/memory/buffer.h"
#include <stdio.h>
#include <stdlib.h>

enum { BYTES = 1 << 30 };

typedef struct transfer {
    anycl_buffer *buffer;
    void *host;
    bool upload;
} transfer;

static void run_anycl(void *state) {
    transfer *job = state;
    anycl_error err = {0};
    if (job->upload)
        anycl_write(job->buffer, job->host, BYTES, &err);
    else
        anycl_read(job->buffer, job->host, BYTES, &err);
    bench_check(&err);
}

static void run_plain(void *state) {
    transfer *job = state;
    cl_command_queue queue = job->buffer->ctx->queue->cl;
    cl_mem memory = job->buffer->storage->memory;
    cl_int status = job->upload ? clEnqueueWriteBuffer(queue, memory, CL_TRUE, 0, BYTES, job->host, 0, NULL, NULL)
                                : clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, BYTES, job->host, 0, NULL, NULL);
    bench_require(status == CL_SUCCESS && clFinish(queue) == CL_SUCCESS, "a plain transfer");
}

/* Each side reads back what the other wrote. */
static void check_round_trips(anycl_buffer *buffer, void *host, const void *original) {
    for (int ours_writes = 0; ours_writes < 2; ours_writes++) {
        anycl_fill(buffer, &(uint8_t){0}, NULL);
        memcpy(host, original, BYTES);
        (ours_writes ? run_anycl : run_plain)(&(transfer){buffer, host, true});
        memset(host, 0, BYTES);
        (ours_writes ? run_plain : run_anycl)(&(transfer){buffer, host, false});
        bench_require(memcmp(host, original, BYTES) == 0, "the bytes come back as they went");
    }
}

static void race(const char *memory, anycl_buffer *buffer, void *ours, void *theirs, const void *original) {
    check_round_trips(buffer, ours, original);
    memcpy(theirs, original, BYTES);
    for (int upload = 1; upload >= 0; upload--) {
        transfer our_job = {buffer, ours, upload}, their_job = {buffer, theirs, upload};
        bench_entrant entrants[] = {{"anycl", run_anycl, &our_job, 0}, {"plain OpenCL", run_plain, &their_job, 0}};
        bench_race(entrants, 2);
        char title[64];
        snprintf(title, sizeof title, "%s %s, %.1f GB/s", upload ? "upload" : "download", memory,
                 BYTES / entrants[0].ms / 1e6);
        bench_report(title, entrants, 2);
    }
}

static void race_pinned(anycl_context *ctx, anycl_buffer *buffer, const void *original) {
    anycl_error err = {0};
    void *ours = anycl_pinned_new(ctx, BYTES, &err);
    bench_check(&err);
    cl_mem block = clCreateBuffer(ctx->cl, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, BYTES, NULL, NULL);
    void *theirs =
        clEnqueueMapBuffer(ctx->queue->cl, block, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, BYTES, 0, NULL, NULL, NULL);
    bench_require(theirs != NULL, "pinning through plain OpenCL");
    race("pinned", buffer, ours, theirs, original);
    clEnqueueUnmapMemObject(ctx->queue->cl, block, theirs, 0, NULL, NULL);
    clReleaseMemObject(block);
    anycl_pinned_free(ctx, ours);
}

/* That nothing is copied shows in a kernel's writes arriving in the caller's memory with no read and no map. */
static void show_zero_copy(anycl_context *ctx) {
    anycl_error err = {0};
    uint8_t *host = anycl_pinned_new(ctx, BYTES, &err);
    anycl_buffer *wrapped = anycl_buffer_wrap(ctx, ANYCL_U8, host, BYTES, &err);
    anycl_fill(wrapped, &(uint8_t){7}, &err);
    anycl_finish(ctx, &err);
    bench_check(&err);
    bench_require(host[0] == 7 && host[BYTES - 1] == 7 && anycl_map(wrapped, ANYCL_READ, NULL) == host,
                  "the device works in the wrapped memory");
    puts("pinned memory, wrapped: no copy");
    anycl_buffer_free(wrapped);
    anycl_pinned_free(ctx, host);
}

int main(int argc, char **argv) {
    anycl_context *ctx = bench_open();
    if (argc > 1) ctx->options.pinned_limit = strtoull(argv[1], NULL, 10) << 20;
    if (ctx->traits->unified) {
        show_zero_copy(ctx);
    } else {
        anycl_error err = {0};
        anycl_buffer *buffer = anycl_buffer_new(ctx, ANYCL_U8, BYTES, &err);
        bench_check(&err);
        void *original = bench_random_bytes(BYTES, 1), *ordinary = malloc(BYTES);
        bench_require(ordinary != NULL, "allocating");
        if (argc == 1) race_pinned(ctx, buffer, original);
        race("malloc", buffer, ordinary, ordinary, original);
        free(ordinary);
        free(original);
    }
    anycl_close(ctx);
    return 0;
}
