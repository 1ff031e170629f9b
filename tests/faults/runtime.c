/* Faults in opening devices, and in buffers, transfers, fences and profiles. */
#include "faults/sweep.h"
#include <anycl/opencl.h>

TestSuite(faults_runtime, .timeout = 600);

static void open_device(fixture *run) {
    anycl_device_list *list = anycl_devices("all", &run->options, run->err);
    anycl_device_list_free(list);
    run->options.traits = "max_group=32";
    anycl_context *ctx = anycl_open("discrete", &run->options, run->err);
    if (ctx) expect_bytes(run, anycl_context_device(ctx)->name, "Posed discrete", sizeof "Posed discrete");
    anycl_close(ctx);
}

Test(faults_runtime, listing_and_opening) { SWEEP(open_device, .profile = true, .cache = CACHE_COLD); }

static void fill_and_copy(fixture *run) {
    enum { RECORDS = 5, WORDS = 3, FILLED = RECORDS * WORDS };
    uint32_t expected[FILLED + 1] = {0};
    for (size_t i = 0; i < FILLED; i++) expected[i] = run->numbers[i % WORDS];
    anycl_buffer_options options = ANYCL_BUFFER_OPTIONS_INIT;
    options.record_size = WORDS * sizeof *expected;
    anycl_buffer *records = anycl_buffer_create(run->ctx, ANYCL_RECORD, RECORDS, &options, run->err);
    anycl_fill(records, run->numbers, run->err);
    expect_buffer(run, records, expected, RECORDS);

    anycl_buffer *numbers = upload_numbers(run), *zeros = anycl_buffer_new(run->ctx, ANYCL_U32, 4, run->err);
    anycl_copy(anycl_buffer_view(numbers, 7, 2, run->err), anycl_buffer_view(zeros, 1, 2, run->err), run->err);
    anycl_finish(run->ctx, run->err);
    expect_buffer(run, zeros, (uint32_t[]){0, run->numbers[7], run->numbers[8], 0}, 4);
}

Test(faults_runtime, filling_and_copying) {
    SWEEP(fill_and_copy);
    SWEEP(fill_and_copy, LATE_REPORTING);
}

/* `buffer` holds the numbers. */
static void map_and_unmap(fixture *run, anycl_buffer *buffer) {
    uint32_t *mapped = anycl_map(buffer, ANYCL_READ_WRITE, run->err);
    if (mapped) {
        expect_bytes(run, mapped, run->numbers, sizeof run->numbers);
        mapped[5] = run->numbers[5] = 1234;
    }
    /* An unmap that fails leaves the mapping, so that what the host wrote is not lost. */
    if (mapped && anycl_unmap(buffer, NULL)) anycl_unmap(buffer, run->err);
    anycl_buffer *copy = anycl_buffer_new(run->ctx, ANYCL_U32, NUMBER_COUNT, run->err);
    anycl_copy(buffer, copy, run->err);
    expect_buffer(run, copy, run->numbers, NUMBER_COUNT);
    anycl_map(buffer, ANYCL_READ, run->err);
    anycl_buffer_free(buffer);
}

/* What the host wrote reaches the view, or else the next wait says why not. */
static void free_while_mapped(fixture *run, anycl_buffer *buffer) {
    anycl_buffer *view = anycl_buffer_view(buffer, 0, 1, run->err);
    uint32_t *mapped = anycl_map(buffer, ANYCL_READ_WRITE, run->err), written = run->numbers[0] + 1;
    if (mapped) *mapped = written;
    anycl_buffer_free(buffer);
    expect_buffer(run, view, &written, 1);
}

static void map_both_kinds(fixture *run) {
    uint32_t lent[NUMBER_COUNT];
    memcpy(lent, run->numbers, sizeof lent);
    free_while_mapped(run, upload_numbers(run));
    free_while_mapped(run, anycl_buffer_wrap(run->ctx, ANYCL_U32, lent, NUMBER_COUNT, run->err));
    map_and_unmap(run, upload_numbers(run));
    memcpy(lent, run->numbers, sizeof lent);
    map_and_unmap(run, anycl_buffer_wrap(run->ctx, ANYCL_U32, lent, NUMBER_COUNT, run->err));
}

Test(faults_runtime, mapping_and_wrapping) {
    SWEEP(map_both_kinds);
    SWEEP(map_both_kinds, INTEGRATED, .profile = true);
    SWEEP(map_both_kinds, LATE_REPORTING);
}

static void move_without_waiting(fixture *run) {
    uint32_t *pinned = anycl_pinned_new(run->ctx, sizeof run->numbers, run->err);
    anycl_buffer *buffer = anycl_buffer_new(run->ctx, ANYCL_U32, NUMBER_COUNT, run->err);
    anycl_fence *written = anycl_write_async(buffer, run->numbers, NUMBER_COUNT, run->err);
    anycl_fence *read = anycl_read_async(buffer, pinned, NUMBER_COUNT, run->err);
    anycl_fence_reached(read);
    anycl_fence_wait(read, run->err);
    if (pinned) expect_bytes(run, pinned, run->numbers, sizeof run->numbers);
    anycl_fence_wait(anycl_fence_new(run->ctx, run->err), run->err);
    anycl_fence_free(written);
    anycl_fence_free(read);
    anycl_pinned_free(run->ctx, pinned);
}

Test(faults_runtime, pinned_memory_and_fences) {
    SWEEP(move_without_waiting);
    SWEEP(move_without_waiting, INTEGRATED);
    SWEEP(move_without_waiting, LATE_REPORTING);
}

static void move_through_ring(fixture *run) {
    enum { BYTES = 4 << 20, PIECE = 64 << 10 };
    static char sent[BYTES], received[BYTES];
    for (size_t at = 0; at < BYTES; at += PIECE) memcpy(sent + at, &run->numbers[at / PIECE], 64);
    anycl_buffer *buffer = anycl_buffer_from(run->ctx, ANYCL_U8, sent, BYTES, run->err);
    anycl_read(buffer, received, BYTES, run->err);
    expect_bytes(run, received, sent, BYTES);
    anycl_buffer_free(buffer);
}

Test(faults_runtime, the_pinned_ring) { SWEEP(move_through_ring, .step = 4); }

static void allocate_own_pages(fixture *run) {
    anycl_buffer_options options = ANYCL_BUFFER_OPTIONS_INIT;
    options.uninitialized = true;
    anycl_buffer *buffer = anycl_buffer_create(run->ctx, ANYCL_U32, 2 << 20, &options, run->err);
    anycl_write(buffer, run->numbers, 1, run->err);
    expect_buffer(run, buffer, run->numbers, 1);
}

Test(faults_runtime, large_buffers_of_a_cpu) { SWEEP(allocate_own_pages, "cpu"); }

/* The failure of one command must outlast its place in the list of those in flight. */
static void queue_many(fixture *run) {
    enum { FILLS = 1100 };
    anycl_buffer *buffer = anycl_buffer_new(run->ctx, ANYCL_U32, FILLS, run->err);
    for (size_t i = 0; i < FILLS; i++) {
        anycl_buffer *one = anycl_buffer_view(buffer, i, 1, run->err);
        anycl_fill(one, &run->numbers[i], run->err);
        anycl_buffer_free(one);
    }
    expect_buffer(run, buffer, run->numbers, FILLS);
}

Test(faults_runtime, a_long_queue) {
    SWEEP(queue_many, .step = 509);
    SWEEP(queue_many, LATE_REPORTING, .step = 509);
}

static void take_profile(fixture *run) {
    anycl_profile_free(anycl_profile_take(run->ctx, run->err));
    anycl_buffer_free(upload_numbers(run));
    anycl_profile *profile = anycl_profile_take(run->ctx, run->err);
    uint64_t bytes = 0;
    const anycl_event *total = NULL;
    for (size_t i = 0; (total = anycl_profile_total(profile, i)); i++)
        if (total->phase == ANYCL_PHASE_UPLOAD) bytes += total->bytes;
    expect_bytes(run, &bytes, &(uint64_t){sizeof run->numbers}, sizeof bytes);
    anycl_profile_free(profile);
}

Test(faults_runtime, profiles) { SWEEP(take_profile, .profile = true); }

static void adopt(fixture *run) {
    anycl_buffer *own = upload_numbers(run);
    anycl_context *guest = anycl_adopt_queue(anycl_native_queue(run->ctx), &run->options, run->err);
    expect_buffer(run, anycl_adopt_memory(guest, anycl_native_memory(own, NULL), ANYCL_U32, 0, 9, run->err),
                  run->numbers, 9);
    anycl_close(guest);
}

Test(faults_runtime, adopting_a_queue_and_memory) { SWEEP(adopt); }
