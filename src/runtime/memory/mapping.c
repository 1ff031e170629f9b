/* The driver maps most blocks. Wrapped memory on a device with memory of its own is mirrored instead: anycl copies the
 * range to the wrapped address, and copies it back when the mapping ends. */
#include "runtime/memory/mapping.h"
#include "runtime/memory/staging.h"

/* OpenCL cannot map an empty range, so that is mirrored too. */
static bool is_mirrored(const anycl_storage *storage, const anycl_mapping *mapping) {
    return !mapping->bytes || (storage->wrapped && !storage->zero_copy);
}

static char *map_mirror(anycl_context *ctx, anycl_storage *storage, const anycl_mapping *mapping, anycl_error *err) {
    /* An empty buffer still maps to something other than NULL. */
    char *host = storage->wrapped ? storage->wrapped + mapping->offset : (char *)storage;
    uint64_t bytes = mapping->access & ANYCL_READ ? mapping->bytes : 0;
    anycl_transfer_run(ctx, &(anycl_transfer){storage->memory, mapping->offset, bytes, host, false}, true, err);
    return host;
}

static char *map_through_driver(anycl_context *ctx, const anycl_storage *storage, const anycl_mapping *mapping,
                                anycl_error *err) {
    cl_map_flags flags = mapping->access == ANYCL_WRITE ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ;
    if (mapping->access == ANYCL_READ_WRITE) flags |= CL_MAP_WRITE;
    anycl_operation operation = {"map", ANYCL_PHASE_DOWNLOAD, mapping->access & ANYCL_READ ? mapping->bytes : 0,
                                 ctx->traits->unified};
    cl_int status = CL_SUCCESS;
    cl_event *event = anycl_queue_begin(ctx->queue, &operation);
    void *host = clEnqueueMapBuffer(ctx->queue->cl, storage->memory, CL_FALSE, flags, mapping->offset, mapping->bytes,
                                    0, NULL, event, &status);
    if (anycl_queue_end(ctx->queue, status, err) && !anycl_queue_wait(ctx->queue, err))
        clEnqueueUnmapMemObject(ctx->queue->cl, storage->memory, host, 0, NULL, NULL);
    return host;
}

void *anycl_mapping_begin(anycl_context *ctx, anycl_storage *storage, anycl_mapping mapping, anycl_error *err) {
    mapping.host = is_mirrored(storage, &mapping) ? map_mirror(ctx, storage, &mapping, err)
                                                  : map_through_driver(ctx, storage, &mapping, err);
    if (err->code) return NULL;
    storage->mapping = mapping;
    return mapping.host;
}

bool anycl_mapping_end(anycl_context *ctx, anycl_storage *storage, bool write_back, anycl_error *err) {
    anycl_mapping *mapping = &storage->mapping;
    bool written = mapping->access & ANYCL_WRITE;
    if (!is_mirrored(storage, mapping)) {
        anycl_operation operation = {"unmap", ANYCL_PHASE_UPLOAD, written ? mapping->bytes : 0, ctx->traits->unified};
        cl_event *event = anycl_queue_begin(ctx->queue, &operation);
        cl_int status = clEnqueueUnmapMemObject(ctx->queue->cl, storage->memory, mapping->host, 0, NULL, event);
        anycl_queue_end(ctx->queue, status, err);
    } else if (written && write_back) {
        anycl_transfer upload = {storage->memory, mapping->offset, mapping->bytes, mapping->host, true};
        anycl_transfer_run(ctx, &upload, true, err);
    }
    if (!err->code) mapping->by = NULL;
    return !err->code;
}
