/* The host's side of memory: wrapping, mapping, pinning, the ring and asynchronous calls. Each test runs on the device
 * as it is, and again without unified memory. */
#include "support/support.h"
#include <anycl/opencl.h>

static anycl_error err;

static void on_both_kinds_of_memory(void (*check)(anycl_context *ctx)) {
    for (int split = 0; split < 2; split++) {
        anycl_context *ctx = test_open(split ? "unified=0" : NULL);
        check(ctx);
        ASSERT_OK(err);
        anycl_close(ctx);
    }
}

static void check_wrapping(anycl_context *ctx) {
    uint32_t host[] = {0, 1, 2, 3, 4, 5};
    anycl_buffer *wrapped = anycl_buffer_wrap(ctx, ANYCL_U32, host + 1, 4, &err);
    anycl_buffer *copy = anycl_buffer_new(ctx, ANYCL_U32, 4, &err), *tail = anycl_buffer_view(wrapped, 2, 2, &err);
    cr_assert_eq(anycl_map(tail, ANYCL_READ_WRITE, &err), host + 3, "%s", err.message);
    host[3] *= 10;
    anycl_unmap(tail, &err);
    anycl_copy(wrapped, copy, &err);
    anycl_fill(tail, &(uint32_t){9}, &err);
    anycl_buffer_free(tail);
    cr_assert_eq(anycl_map(wrapped, ANYCL_READ, &err), host + 1, "%s", err.message);
    anycl_buffer_free(wrapped);
    cr_assert_arr_eq(host, ((uint32_t[]){0, 1, 2, 9, 9, 5}), sizeof host);

    anycl_profile *profile = anycl_profile_take(ctx, &err);
    bool unified = anycl_context_device(ctx)->traits->unified;
    cr_assert_eq(anycl_profile_phase(profile, ANYCL_PHASE_UPLOAD)->bytes, unified ? 0 : 16 + 8);
    cr_assert_eq(anycl_profile_phase(profile, ANYCL_PHASE_DOWNLOAD)->bytes, unified ? 0 : 8 + 16);
    anycl_profile_free(profile);
    ASSERT_HOLDS(copy, ((uint32_t[]){1, 2, 30, 4}));
    cr_assert_null(anycl_buffer_wrap(ctx, ANYCL_U32, (char *)host + 1, 2, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "aligned to 4 bytes");
}

Test(host, wrapped_memory_is_kept_in_step_and_never_copied_where_it_is_unified) {
    on_both_kinds_of_memory(check_wrapping);
}

static void check_mapping(anycl_context *ctx) {
    anycl_buffer *whole = anycl_buffer_from(ctx, ANYCL_I16, (int16_t[]){1, 2, 3, 4}, 4, &err);
    anycl_buffer *view = anycl_buffer_view(whole, 1, 2, &err);
    int16_t *mapped = anycl_map(view, ANYCL_WRITE, &err);
    ASSERT_OK(err);
    mapped[0] = -2, mapped[1] = -3;
    anycl_fill(whole, mapped, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "call anycl_unmap first");
    cr_assert_null(anycl_map(view, ANYCL_READ, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "is mapped");
    anycl_unmap(whole, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "not mapped");
    anycl_buffer_free(view);
    cr_assert_null(anycl_map(whole, 0, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "ANYCL_READ_WRITE");
    mapped = anycl_map(whole, ANYCL_READ, &err);
    cr_assert_arr_eq(mapped, ((int16_t[]){1, -2, -3, 4}), 4 * sizeof *mapped);
}

Test(host, a_mapping_excludes_other_use_and_ends_with_its_buffer) { on_both_kinds_of_memory(check_mapping); }

/* The queue is held up by an event of the test's own, so a call that waited would never return. */
static void check_fences(anycl_context *ctx) {
    uint32_t *pinned = anycl_pinned_new(ctx, 4 * sizeof *pinned, &err);
    anycl_buffer *in = anycl_buffer_new(ctx, ANYCL_U32, 2, &err), *out = anycl_buffer_new(ctx, ANYCL_U32, 2, &err);
    ASSERT_OK(err);
    memcpy(pinned, (uint32_t[]){5, 6, 0, 0}, 4 * sizeof *pinned);
    cl_context native = NULL;
    clGetCommandQueueInfo(anycl_native_queue(ctx), CL_QUEUE_CONTEXT, sizeof(cl_context), &native, NULL);
    cl_event gate = clCreateUserEvent(native, NULL);
    bool held = !test_is_simulated(ctx); /* Oclgrind does the work within clFlush */
    if (held) cr_assert_eq(clEnqueueBarrierWithWaitList(anycl_native_queue(ctx), 1, &gate, NULL), CL_SUCCESS);

    anycl_fence *written = anycl_write_async(in, pinned, 2, &err);
    anycl_copy(in, out, &err);
    anycl_fence *read = anycl_read_async(out, pinned + 2, 2, &err);
    anycl_fence_free(anycl_fence_new(ctx, &err));
    bool early = held && (anycl_fence_reached(written) || anycl_fence_reached(read) || pinned[2]);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
    ASSERT_OK(err);
    cr_assert_not(early);
    while (!anycl_fence_reached(written)) continue;
    anycl_fence_wait(read, &err);
    cr_assert(anycl_fence_reached(read) && pinned[2] == 5 && pinned[3] == 6);
    anycl_fence_wait(read, &err);
    anycl_read_async(in, pinned, 2, &err);
    anycl_pinned_free(ctx, pinned);
}

Test(host, asynchronous_calls_return_at_once_and_their_fences_follow_the_queue, .timeout = 120) {
    on_both_kinds_of_memory(check_fences);
}

enum { RING_BYTES = (9 << 20) + 7 };

/* Sends bytes to an odd place in a buffer and back, and returns how much anycl pinned to do so. */
static uint64_t pinned_for_round_trip(uint32_t threads, uint64_t pinned_limit, bool from_pinned) {
    anycl_options options = ANYCL_OPTIONS_INIT;
    options.traits = "unified=0";
    options.profile = true;
    options.threads = threads;
    options.pinned_limit = pinned_limit;
    anycl_context *ctx = anycl_open(NULL, &options, &err);
    anycl_buffer *whole = anycl_buffer_new(ctx, ANYCL_U8, RING_BYTES + 2, &err);
    anycl_buffer *view = anycl_buffer_view(whole, 1, RING_BYTES, &err);
    uint8_t *sent = from_pinned ? anycl_pinned_new(ctx, RING_BYTES + 2, &err) : malloc(RING_BYTES + 2);
    uint8_t *received = from_pinned ? anycl_pinned_new(ctx, RING_BYTES + 2, &err) : malloc(RING_BYTES + 2);
    ASSERT_OK(err);
    for (uint32_t i = 0; i <= RING_BYTES; i++) sent[i] = (uint8_t)(i * 2654435761U >> 24);
    sent[RING_BYTES + 1] = 0;
    test_phase(ctx, ANYCL_PHASE_ALLOC);
    anycl_write(view, sent + 1, RING_BYTES, &err);
    anycl_read(whole, received, RING_BYTES + 2, &err);
    ASSERT_OK(err);
    cr_assert_eq(memcmp(sent, received, RING_BYTES + 2), 0);
    uint64_t pinned_bytes = test_phase(ctx, ANYCL_PHASE_ALLOC).bytes;
    /* The ring could put a piece in the wrong place both ways, so look without it too. */
    cr_assert_eq(memcmp(sent, anycl_map(whole, ANYCL_READ, &err), RING_BYTES + 2), 0);
    anycl_close(ctx);
    if (!from_pinned) free(sent), free(received);
    return pinned_bytes;
}

Test(host, ordinary_memory_goes_through_a_ring_within_the_options_bounds) {
    uint64_t pinned = pinned_for_round_trip(4, 1 << 20, false);
    anycl_context *ctx = test_open(NULL);
    bool simulated = test_is_simulated(ctx);
    anycl_close(ctx);
    if (simulated) {
        cr_assert_eq(pinned, 0, "Oclgrind crashes if several threads call it");
        return;
    }
    cr_assert(pinned > 0 && pinned <= 1 << 20);
    pinned = pinned_for_round_trip(1000, 400000, false);
    cr_assert(pinned > 0 && pinned <= 400000);
    cr_assert_eq(pinned_for_round_trip(4, 0, false), 0);
    cr_assert_eq(pinned_for_round_trip(1, 1 << 20, false), 0);
}

Test(host, pinned_memory_needs_no_ring) { cr_assert_eq(pinned_for_round_trip(4, 1 << 20, true), 0); }

Test(host, small_transfers_are_pinned_only_once_they_repeat) {
    enum { ROUNDS = 40 };
    anycl_options options = ANYCL_OPTIONS_INIT;
    options.traits = "unified=0";
    options.profile = true;
    anycl_context *ctx = anycl_open(NULL, &options, &err);
    anycl_buffer *numbers = anycl_buffer_new(ctx, ANYCL_U32, ROUNDS, &err);
    test_phase(ctx, ANYCL_PHASE_ALLOC);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        uint32_t square = round * round, back[ROUNDS + 1] = {0};
        back[round + 1] = 7;
        anycl_write(anycl_buffer_view(numbers, round, 1, &err), &square, 1, &err);
        anycl_read(numbers, back, round + 1, &err);
        ASSERT_OK(err);
        for (uint32_t i = 0; i <= round; i++) cr_assert_eq(back[i], i * i);
        cr_assert_eq(back[round + 1], 7);
        if (round == 2) cr_assert_eq(test_phase(ctx, ANYCL_PHASE_ALLOC).count, 0);
    }
    cr_assert_eq(test_phase(ctx, ANYCL_PHASE_ALLOC).count, 1);
    anycl_close(ctx);
}
