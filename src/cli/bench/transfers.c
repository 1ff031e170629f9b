/* The limits suite: transfers by size, from ordinary and from pinned memory, and both ways at once. */
#include "cli/bench/runner.h"
#include "cli/internal.h"
#include <inttypes.h>
#include <stdlib.h>

enum { SMALLEST_BYTES = 4 << 10, LARGEST_BYTES = 256 << 20, QUICK_BYTES = 64 << 20, SIZE_STEP = 16 };

/* One direction. Each repetition moves the next piece of a large region, so that small ones do not stay in a cache. */
typedef struct direction {
    anycl_buffer *buffer;
    uint32_t *host;
    uint64_t region_words, words, moved;
    bool upload;
} direction;

typedef struct transfer_test {
    bench_runner *runner;
    uint64_t region_words;
    uint32_t *source, *readback; /* ordinary memory; `source` holds what every transfer should deliver */
    anycl_context *beside;       /* a second queue, for the other way */
    uint32_t *pinned, *pinned_beside;
    anycl_buffer *buffer, *buffer_beside;
    direction directions[2];
} transfer_test;

/* The first word of the next piece. */
static uint64_t next_piece(direction *way) { return way->moved++ % (way->region_words / way->words) * way->words; }

static void move_one_way(void *state, anycl_error *err) {
    direction *way = ((transfer_test *)state)->directions;
    uint64_t first = next_piece(way);
    internal_transfer(way->buffer, first, way->words, way->host + first, way->upload, err);
}

static void move_both_ways(void *state, anycl_error *err) {
    anycl_fence *fences[2];
    for (size_t i = 0; i < 2; i++) {
        direction *way = &((transfer_test *)state)->directions[i];
        uint64_t first = next_piece(way);
        fences[i] = internal_transfer_async(way->buffer, first, way->words, way->host + first, way->upload, err);
    }
    for (size_t i = 0; i < 2; i++) {
        anycl_fence_wait(fences[i], err);
        anycl_fence_free(fences[i]);
    }
}

static void check_directions(void *state, anycl_error *err) {
    transfer_test *test = state;
    for (const direction *way = test->directions; way < test->directions + 2 && way->buffer; way++) {
        uint64_t words = anycl_min(way->moved * way->words, way->region_words);
        if (way->upload) bench_spoil(test->readback, words);
        if (way->upload) anycl_read(way->buffer, test->readback, words, err);
        bench_expect_words(way->upload ? test->readback : way->host, test->source, words, err);
    }
}

/* Puts the data at the source, and spoils the destination. */
static direction open_direction(const transfer_test *test, anycl_buffer *buffer, uint32_t *host, uint64_t bytes,
                                bool upload, anycl_error *err) {
    if (err->code) return (direction){0};
    if (upload) {
        if (host != test->source) bench_fill(host, test->region_words, bench_array_word, test->source);
        bench_poison(buffer, err);
    } else {
        anycl_write(buffer, test->source, test->region_words, err);
        bench_spoil(host, test->region_words);
    }
    return (direction){buffer, host, test->region_words, bytes / 4, 0, upload};
}

void bench_grow_ring(bench_runner *runner, uint64_t bytes, anycl_error *err) {
    enum { LEAST_BYTES = 1 << 20, PIECE_BYTES = 32 << 20, PIECES = 32 };
    if (runner->ring_is_grown || runner->traits->unified || bytes < LEAST_BYTES) return;
    uint64_t piece_bytes = bench_fitting_bytes(runner, PIECE_BYTES, 8);
    void *zeros = anycl_allocate(piece_bytes, 1, err);
    anycl_buffer *buffer = bench_buffer(runner->ctx, ANYCL_U8, piece_bytes, err);
    for (int i = 0; i < PIECES; i++) anycl_write(buffer, zeros, piece_bytes, err);
    anycl_buffer_free(buffer);
    free(zeros);
    runner->ring_is_grown = !err->code;
}

static void set_up(transfer_test *test, bool pinned, bool two_way, anycl_error *err) {
    bench_runner *runner = test->runner;
    uint64_t words = test->region_words;
    if (!test->buffer) {
        test->source = bench_host_array(&runner->host, BENCH_INPUT, 4 * words, err);
        test->readback = bench_host_array(&runner->host, BENCH_OUTPUT, 4 * words, err);
        bench_fill(test->source, words, bench_random_word, NULL);
        test->buffer = bench_buffer(runner->ctx, ANYCL_U32, words, err);
    }
    if (pinned && !test->pinned) test->pinned = anycl_pinned_new(runner->ctx, 4 * words, err);
    if (!pinned) bench_grow_ring(runner, 4 * words, err);
    if (!two_way) return;
    /* A context of its own would make some drivers switch between the two. */
    if (!test->beside) test->beside = internal_open_sibling(runner->ctx, err);
    if (!test->pinned_beside) test->pinned_beside = anycl_pinned_new(test->beside, 4 * words, err);
    if (!test->buffer_beside) test->buffer_beside = bench_buffer(test->beside, ANYCL_U32, words, err);
}

static const struct transfer_kind {
    const char *variant;
    bool pinned, upload, two_way;
} kinds[] = {
    {"pageable_upload", false, true, false}, {"pageable_download", false, false, false},
    {"pinned_upload", true, true, false},    {"pinned_download", true, false, false},
    {"two_way", true, true, true},
};

static void measure(transfer_test *test, bench_row *row, const struct transfer_kind *kind) {
    uint64_t bytes = row->key.size;
    if (bytes > 4 * test->region_words) {
        bench_skip(row, "there is room for transfers of %" PRIu64 " bytes at most", 4 * test->region_words);
        return;
    }
    anycl_error err = {0};
    set_up(test, kind->pinned, kind->two_way, &err);
    uint32_t *ordinary = kind->upload ? test->source : test->readback;
    test->directions[0] =
        open_direction(test, test->buffer, kind->pinned ? test->pinned : ordinary, bytes, kind->upload, &err);
    test->directions[1] = kind->two_way
                              ? open_direction(test, test->buffer_beside, test->pinned_beside, bytes, false, &err)
                              : (direction){0};
    row->unit = BENCH_BYTES;
    row->amount = (double)(kind->two_way ? 2 * bytes : bytes);
    bench_task task = {test->runner->ctx, test, NULL, kind->two_way ? move_both_ways : move_one_way,
                       .check = check_directions};
    bench_measure(test->runner, row, &task, &err);
}

static void change_hands(void *state, anycl_error *err) {
    transfer_test *test = state;
    const void *mapped = anycl_map(test->buffer, ANYCL_READ_WRITE, err);
    if (mapped && mapped != test->source) anycl_fail(err, ANYCL_ERROR_DEVICE, "wrong result: the mapping is a copy");
    anycl_unmap(test->buffer, err);
}

static void check_wrapped(void *state, anycl_error *err) {
    transfer_test *test = state;
    bench_spoil(test->readback, test->region_words);
    anycl_read(test->buffer, test->readback, test->region_words, err);
    bench_expect_rule(test->readback, test->region_words, 1, bench_random_word, NULL, err);
}

/* Nothing moves, so this has a time and no rate. */
static void run_zero_copy(bench_runner *runner, uint64_t words) {
    bench_row *row = bench_claim(runner, (bench_key){BENCH_LIMITS, "transfer", "zero_copy", 0});
    if (!row) return;
    if (!runner->traits->unified) {
        bench_skip(row, "the device does not share the host's memory");
        return;
    }
    anycl_error err = {0};
    transfer_test test = {.region_words = words,
                          .source = bench_host_array(&runner->host, BENCH_INPUT, 4 * words, &err),
                          .readback = bench_host_array(&runner->host, BENCH_OUTPUT, 4 * words, &err)};
    bench_fill(test.source, words, bench_random_word, NULL);
    test.buffer = anycl_buffer_wrap(runner->ctx, ANYCL_U32, test.source, words, &err);
    bench_measure(runner, row, &(bench_task){runner->ctx, &test, NULL, change_hands, .check = check_wrapped}, &err);
    anycl_buffer_free(test.buffer);
}

void bench_run_transfers(bench_runner *runner) {
    uint64_t largest = runner->plan->quick ? QUICK_BYTES / 4 : LARGEST_BYTES;
    uint64_t region_bytes = bench_fitting_bytes(runner, runner->plan->quick ? QUICK_BYTES : LARGEST_BYTES, 2);
    transfer_test test = {.runner = runner, .region_words = region_bytes / 4};
    for (const struct transfer_kind *kind = kinds; kind < kinds + ANYCL_COUNT_OF(kinds); kind++) {
        for (uint64_t bytes = SMALLEST_BYTES; bytes <= largest; bytes *= SIZE_STEP) {
            bench_key key = {BENCH_LIMITS, "transfer", kind->variant, bytes};
            bool is_top = bytes <= region_bytes && bytes * SIZE_STEP > anycl_min(largest, region_bytes);
            bool yardstick = is_top && kind->pinned && !kind->two_way && !runner->traits->unified;
            bench_row *row = yardstick ? bench_claim_yardstick(runner, key) : bench_claim(runner, key);
            if (row) measure(&test, row, kind);
        }
    }
    anycl_buffer_free(test.buffer);
    anycl_close(test.beside);
    if (test.pinned) anycl_pinned_free(runner->ctx, test.pinned);
    run_zero_copy(runner, region_bytes / 4);
}
