/* Commands that move memory. A mapping is a read into a copy, and a write from it at the end. */
#include "driver/objects.h"
#include <stdlib.h>
#include <string.h>

#define WAITS cl_uint waits, const cl_event *wait_list, cl_event *event
#define BEGIN(first, second) begin_command(&it, __func__, queue, first, second, waits, wait_list, event)

static size_t count_moved(size_t bytes) {
    lock();
    counts.moved_bytes += bytes;
    unlock();
    return bytes;
}

static cl_int enqueue_read(cl_command_queue queue, cl_mem memory, cl_bool blocking, size_t offset, size_t bytes,
                           void *host, WAITS) {
    command it;
    if (BEGIN(memory, NULL))
        it.status = pocl.call->clEnqueueReadBuffer(pocl.queue, memory->real, CL_FALSE, offset, count_moved(bytes), host,
                                                   0, NULL, &it.real);
    return end_command(&it, blocking);
}

static cl_int enqueue_write(cl_command_queue queue, cl_mem memory, cl_bool blocking, size_t offset, size_t bytes,
                            const void *host, WAITS) {
    command it;
    if (BEGIN(memory, NULL))
        it.status = pocl.call->clEnqueueWriteBuffer(pocl.queue, memory->real, CL_FALSE, offset, count_moved(bytes),
                                                    host, 0, NULL, &it.real);
    return end_command(&it, blocking);
}

static cl_int enqueue_copy(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                           size_t bytes, WAITS) {
    command it;
    if (BEGIN(from, to))
        it.status = pocl.call->clEnqueueCopyBuffer(pocl.queue, from->real, to->real, from_offset, to_offset, bytes, 0,
                                                   NULL, &it.real);
    return end_command(&it, CL_FALSE);
}

static cl_int enqueue_fill(cl_command_queue queue, cl_mem memory, const void *pattern, size_t width, size_t offset,
                           size_t bytes, WAITS) {
    command it;
    if (BEGIN(memory, NULL))
        it.status =
            pocl.call->clEnqueueFillBuffer(pocl.queue, memory->real, pattern, width, offset, bytes, 0, NULL, &it.real);
    return end_command(&it, CL_FALSE);
}

static cl_int enqueue_read_image(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                                 const size_t *region, size_t row, size_t slice, void *host, WAITS) {
    command it;
    if (BEGIN(image, NULL))
        it.status = pocl.call->clEnqueueReadImage(pocl.queue, image->real, CL_FALSE, origin, region, row, slice, host,
                                                  0, NULL, &it.real);
    return end_command(&it, blocking);
}

static cl_int enqueue_write_image(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                                  const size_t *region, size_t row, size_t slice, const void *host, WAITS) {
    command it;
    if (BEGIN(image, NULL))
        it.status = pocl.call->clEnqueueWriteImage(pocl.queue, image->real, CL_FALSE, origin, region, row, slice, host,
                                                   0, NULL, &it.real);
    return end_command(&it, blocking);
}

static char *allocate_copy(size_t bytes) {
    void *pages = NULL;
    if (posix_memalign(&pages, 4096, bytes)) broken_rule("the host is out of memory");
    return pages;
}

/* A map whose command fails has still been made, and must be unmapped. */
static void *enqueue_map(cl_command_queue queue, cl_mem memory, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t bytes, WAITS, cl_int *result) {
    if (memory->whole != memory) return refuse(CL_MAP_FAILURE, result);
    command it;
    bool runs = BEGIN(memory, NULL), reads = runs && flags != CL_MAP_WRITE_INVALIDATE_REGION;
    if (it.status) return refuse(it.status, result);
    char *host = memory->host ? memory->host + offset : allocate_copy(bytes);
    if (!memory->shared) {
        pocl.call->clFinish(pocl.queue);
        memset(host, GARBAGE, bytes);
        if (reads)
            it.status = pocl.call->clEnqueueReadBuffer(pocl.queue, memory->real, CL_FALSE, offset, count_moved(bytes),
                                                       host, 0, NULL, &it.real);
    }
    cl_int status = end_command(&it, blocking);
    if (status && !memory->host) free(host);
    if (status) return refuse(status, result);
    mapping *made = allocate(sizeof *made);
    *made = (mapping){host, offset, bytes, flags != CL_MAP_READ};
    memory->mapping = made;
    if (result) *result = CL_SUCCESS;
    return host;
}

static cl_int enqueue_unmap(cl_command_queue queue, cl_mem memory, void *host, WAITS) {
    mapping *ended = memory->mapping;
    if (!ended || ended->host != host) broken_rule("an address was unmapped that is not mapped");
    command it;
    bool runs = BEGIN(NULL, NULL);
    if (it.status) return it.status;
    pocl.call->clFinish(pocl.queue);
    if (runs && ended->written && !memory->shared)
        it.status = pocl.call->clEnqueueWriteBuffer(pocl.queue, memory->real, CL_TRUE, ended->offset,
                                                    count_moved(ended->bytes), host, 0, NULL, &it.real);
    forget_mapping(memory);
    return end_command(&it, CL_FALSE);
}

void install_transfers(void) {
    dispatch.clEnqueueReadBuffer = enqueue_read;
    dispatch.clEnqueueWriteBuffer = enqueue_write;
    dispatch.clEnqueueCopyBuffer = enqueue_copy;
    dispatch.clEnqueueFillBuffer = enqueue_fill;
    dispatch.clEnqueueReadImage = enqueue_read_image;
    dispatch.clEnqueueWriteImage = enqueue_write_image;
    dispatch.clEnqueueMapBuffer = enqueue_map;
    dispatch.clEnqueueUnmapMemObject = enqueue_unmap;
}
