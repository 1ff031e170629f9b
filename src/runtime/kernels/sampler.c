/* Samplers, which say how a kernel reads an image. */
#include "runtime/kernels/kernel.h"
#include <anycl/image.h>
#include <stdlib.h>

/* The context keeps each sampler until it closes: pocl reads one when a kernel runs, without having retained it. */
typedef struct kept_sampler {
    anycl_owned owned;
    cl_sampler cl;
    anycl_filter filter;
    anycl_edge edge;
    bool normalized;
} kept_sampler;

static void destroy_sampler(anycl_owned *owned) {
    anycl_disown(owned);
    clReleaseSampler(((kept_sampler *)owned)->cl);
    free(owned);
}

static const kept_sampler *get_sampler(anycl_context *ctx, kept_sampler wanted, anycl_error *err) {
    static const cl_addressing_mode edges[] = {CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT,
                                               CL_ADDRESS_MIRRORED_REPEAT};
    for (anycl_owned *owned = ctx->parts.next; owned != &ctx->parts; owned = owned->next) {
        const kept_sampler *kept = (const kept_sampler *)owned;
        if (owned->destroy == destroy_sampler && kept->filter == wanted.filter && kept->edge == wanted.edge &&
            kept->normalized == wanted.normalized)
            return kept;
    }
    kept_sampler *sampler = anycl_allocate(1, sizeof *sampler, err);
    if (!sampler) return NULL;
    *sampler = wanted;
    cl_int status = CL_SUCCESS;
    sampler->cl = clCreateSampler(ctx->cl, wanted.normalized, edges[wanted.edge],
                                  wanted.filter == ANYCL_FILTER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &status);
    if (!anycl_check_status(status, "creating a sampler", err)) {
        free(sampler);
        return NULL;
    }
    anycl_own(ctx, &sampler->owned, destroy_sampler);
    anycl_keep(ctx, &sampler->owned);
    return sampler;
}

static bool check_sampler(anycl_filter filter, anycl_edge edge, bool normalized, anycl_error *err) {
    if ((unsigned)filter > ANYCL_FILTER_LINEAR || (unsigned)edge > ANYCL_EDGE_MIRROR)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "a sampler's filter or edge is none of those in <anycl/image.h>");
    return edge < ANYCL_EDGE_REPEAT || normalized ||
           anycl_fail(err, ANYCL_ERROR_ARGUMENT, "a sampler that repeats or mirrors needs normalized coordinates");
}

anycl_code anycl_bind_sampler(anycl_kernel *kernel, const char *name, anycl_filter filter, anycl_edge edge,
                              bool normalized, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter_kernel(kernel, err)) return err->code;
    anycl_context *ctx = kernel->ctx;
    const anycl_parameter *parameter =
        anycl_find_parameter(kernel, name, 1U << ANYCL_PARAMETER_SAMPLER, "a sampler", err);
    const kept_sampler *sampler = NULL;
    if (parameter && anycl_require_images(ctx, err) && check_sampler(filter, edge, normalized, err))
        sampler = get_sampler(ctx, (kept_sampler){.filter = filter, .edge = edge, .normalized = normalized}, err);
    if (sampler)
        anycl_set_binding(kernel, parameter, (anycl_binding){0}, sizeof(cl_sampler), (const void *)&sampler->cl, err);
    return anycl_leave(ctx, err);
}
