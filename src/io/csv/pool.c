/* Reading the parts of a file on all cores.
 *
 * A thread cannot know whether its part starts inside quotes, so it assumes that the first line there starts a row. The
 * parts are taken in order. One that does not begin where the part before it ended, or that failed, is read again from
 * the right place, and only then is an error reported. */
#include "base/system.h"
#include "io/csv/reader.h"
#include <stdlib.h>

enum { MOST_THREADS = 32, SLOTS = 256, MOST_WAITING_BYTES = 48 << 20 };

struct csv_pool {
    const csv_table *table;
    csv_scanner scanner; /* of the thread that takes the parts */
    uint64_t next_row;
    bool has_ended;
    pthread_t threads[MOST_THREADS];
    size_t thread_count;

    pthread_mutex_t lock; /* of all that follows */
    pthread_cond_t part_ready, part_taken;
    uint64_t claimed, taken; /* parts */
    uint64_t ahead;          /* how many may be claimed but not yet taken */
    uint64_t waiting_bytes;
    bool stopping;
    struct slot {
        csv_part part;
        bool is_ready, has_failed;
    } slots[SLOTS];
};

static uint64_t start_of(const csv_pool *pool, uint64_t index) {
    return pool->table->start + index * pool->table->options.part_bytes;
}

static void *work(void *argument) {
    csv_pool *pool = argument;
    csv_scanner scanner = {pool->table->source, .splitter.delimiter = pool->table->options.delimiter,
                           .is_tentative = true};
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        if (pool->claimed >= pool->taken + pool->ahead || pool->waiting_bytes >= MOST_WAITING_BYTES) {
            pthread_cond_wait(&pool->part_taken, &pool->lock);
            continue;
        }
        uint64_t index = pool->claimed++;
        pthread_mutex_unlock(&pool->lock);
        anycl_error err = {0};
        csv_part part = {index ? io_csv_next_line(scanner.source, start_of(pool, index)) : start_of(pool, 0),
                         .until = start_of(pool, index + 1)};
        io_csv_read_part(pool->table, &scanner, &part, &err);
        pthread_mutex_lock(&pool->lock);
        pool->slots[index % SLOTS] = (struct slot){part, true, err.code != ANYCL_OK};
        pool->waiting_bytes += part.bytes;
        pool->stopping |= part.is_last;
        pthread_cond_signal(&pool->part_ready);
    }
    pthread_mutex_unlock(&pool->lock);
    io_csv_scanner_free(&scanner);
    return NULL;
}

csv_pool *io_csv_pool_start(const csv_table *table, bool eager, anycl_error *err) {
    csv_pool *pool = anycl_allocate(1, sizeof *pool, err);
    if (!pool) return NULL;
    pool->table = table;
    pool->scanner = (csv_scanner){table->source, .splitter.delimiter = table->options.delimiter};
    pool->next_row = table->start;
    pool->ahead = eager ? SLOTS : 0;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->part_ready, NULL);
    pthread_cond_init(&pool->part_taken, NULL);
    bool has_second_part = io_csv_source_read(table->source, start_of(pool, 1), &(char){0}, 1, &(anycl_error){0});
    size_t wanted = has_second_part ? anycl_min(anycl_core_count(), MOST_THREADS) : 0;
    while (pool->thread_count < wanted && anycl_start_thread(&pool->threads[pool->thread_count], work, pool))
        pool->thread_count++;
    return pool;
}

/* The slot is not ready if no thread had started on the part. */
static struct slot take_slot(csv_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    struct slot *slot = &pool->slots[pool->taken % SLOTS];
    while (pool->claimed > pool->taken && !slot->is_ready) pthread_cond_wait(&pool->part_ready, &pool->lock);
    struct slot taken = *slot;
    *slot = (struct slot){0};
    pool->waiting_bytes -= taken.part.bytes;
    pool->ahead = anycl_min(pool->ahead + pool->taken, SLOTS);
    pool->claimed = anycl_max(pool->claimed, ++pool->taken);
    pthread_cond_broadcast(&pool->part_taken);
    pthread_mutex_unlock(&pool->lock);
    return taken;
}

bool io_csv_pool_next(csv_pool *pool, csv_part *part, anycl_error *err) {
    *part = (csv_part){0};
    if (err->code || pool->has_ended) return false;
    struct slot slot = take_slot(pool);
    *part = slot.part;
    if (!slot.is_ready || slot.has_failed || part->begin != pool->next_row) {
        io_csv_part_free(part);
        *part = (csv_part){pool->next_row, .until = start_of(pool, pool->taken)};
        io_csv_read_part(pool->table, &pool->scanner, part, err);
    }
    pool->next_row = part->end;
    pool->has_ended = part->is_last;
    return !err->code;
}

void io_csv_pool_free(csv_pool *pool) {
    if (!pool) return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->part_taken);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->thread_count; i++) pthread_join(pool->threads[i], NULL);
    for (size_t i = 0; i < SLOTS; i++) io_csv_part_free(&pool->slots[i].part);
    io_csv_scanner_free(&pool->scanner);
    pthread_cond_destroy(&pool->part_ready);
    pthread_cond_destroy(&pool->part_taken);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}
