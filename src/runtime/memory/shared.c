/* Coarse-grained shared virtual memory. Each block also has a memory object that uses it as its storage, so the rest of
 * the library reads, writes, maps and binds it as it does any other. */
#include "runtime/memory/shared.h"
#include "base/array.h"
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* From OpenCL 2.0, which the headers for 1.2 lack. */
enum { EXEC_INFO_SVM_POINTERS = 0x11B6 };

struct anycl_shared_blocks {
    anycl_owned owned;
    anycl_context *ctx;
    /* The first is a spare block, because not every driver accepts an empty list from a kernel. */
    ANYCL_ARRAY(void *) addresses;
    void *(CL_API_CALL *allocate)(cl_context, cl_bitfield flags, size_t bytes, cl_uint alignment);
    void(CL_API_CALL *release)(cl_context, void *address);
    cl_int(CL_API_CALL *set_exec_info)(cl_kernel, cl_uint name, size_t size, const void *value);
};

/* The functions are not linked, so that the library still loads beside a loader for OpenCL 1.2. */
static bool find_function(void *pointer_address, const char *name) {
    void *function = dlsym(RTLD_DEFAULT, name);
    memcpy(pointer_address, (const void *)&function, sizeof function);
    return function != NULL;
}

static void destroy_blocks(anycl_owned *owned) {
    struct anycl_shared_blocks *blocks = (struct anycl_shared_blocks *)owned;
    anycl_disown(owned);
    blocks->ctx->shared_blocks = NULL;
    if (blocks->addresses.count) blocks->release(blocks->ctx->cl, blocks->addresses.items[0]);
    free((void *)blocks->addresses.items);
    free(blocks);
}

bool anycl_require_svm(anycl_context *ctx, anycl_error *err) {
    if (ctx->shared_blocks) return !err->code;
    struct anycl_shared_blocks found = {.ctx = ctx};
    if (!ctx->traits->svm)
        return anycl_fail(err, ANYCL_ERROR_UNSUPPORTED,
                          "%s has no shared virtual memory; choose a device with the selector has=svm",
                          ctx->device->info.name);
    if (!find_function((void *)&found.allocate, "clSVMAlloc") || !find_function((void *)&found.release, "clSVMFree") ||
        !find_function((void *)&found.set_exec_info, "clSetKernelExecInfo"))
        return anycl_fail(err, ANYCL_ERROR_UNSUPPORTED, "shared virtual memory needs a loader for OpenCL 2.0 or later");
    ctx->shared_blocks = anycl_part_new(ctx, sizeof found, destroy_blocks, err);
    if (!ctx->shared_blocks) return false;
    found.owned = ctx->shared_blocks->owned;
    *ctx->shared_blocks = found;
    return true;
}

cl_mem anycl_shared_create(anycl_context *ctx, uint64_t bytes, void **address, cl_int *status) {
    struct anycl_shared_blocks *blocks = ctx->shared_blocks;
    anycl_error no_room = {0};
    *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (!ANYCL_RESERVE(&blocks->addresses, blocks->addresses.count + 2, &no_room)) return NULL;
    if (!blocks->addresses.count) {
        blocks->addresses.items[0] = blocks->allocate(ctx->cl, CL_MEM_READ_WRITE, 1, 0);
        if (!blocks->addresses.items[0]) return NULL;
        blocks->addresses.count = 1;
    }
    *address = blocks->allocate(ctx->cl, CL_MEM_READ_WRITE, (size_t)bytes, 0);
    if (!*address) return NULL;
    cl_mem memory = clCreateBuffer(ctx->cl, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, (size_t)bytes, *address, status);
    if (memory)
        blocks->addresses.items[blocks->addresses.count++] = *address;
    else
        blocks->release(ctx->cl, *address);
    return memory;
}

void anycl_shared_release(anycl_context *ctx, cl_mem memory, void *address) {
    struct anycl_shared_blocks *blocks = ctx->shared_blocks;
    anycl_queue_settle(ctx->queue);
    clReleaseMemObject(memory);
    blocks->release(ctx->cl, address);
    for (size_t i = 0; i < blocks->addresses.count; i++)
        if (blocks->addresses.items[i] == address)
            blocks->addresses.items[i] = blocks->addresses.items[--blocks->addresses.count];
}

bool anycl_shared_declare(const anycl_context *ctx, cl_kernel kernel, anycl_error *err) {
    const struct anycl_shared_blocks *blocks = ctx->shared_blocks;
    if (!blocks || !blocks->addresses.count) return true;
    size_t size = blocks->addresses.count * sizeof(void *);
    cl_int status = blocks->set_exec_info(kernel, EXEC_INFO_SVM_POINTERS, size, (const void *)blocks->addresses.items);
    return anycl_check_status(status, "declaring shared virtual memory", err);
}
