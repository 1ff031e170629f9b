/* Each call starts threads of its own, and runs the last part on the calling thread. */
#include "base/parallel.h"
#include "base/error.h"
#include "base/system.h"

typedef struct loop_part {
    anycl_loop_body *body;
    void *state;
    size_t number;
    uint64_t first, end;
    pthread_t thread;
    bool has_thread;
} loop_part;

static void *run_part(void *argument) {
    const loop_part *part = argument;
    part->body(part->state, part->number, part->first, part->end);
    return NULL;
}

size_t anycl_parallel_for(uint64_t count, uint64_t least_per_part, anycl_loop_body *body, void *state) {
    size_t most_parts = anycl_min(anycl_core_count(), ANYCL_MAX_PARTS);
    size_t part_count = anycl_max(1, anycl_min(most_parts, count / anycl_max(least_per_part, 1)));
    loop_part parts[ANYCL_MAX_PARTS];
    uint64_t first = 0;
    for (size_t i = 0; i < part_count; i++) {
        uint64_t end = first + (count - first) / (part_count - i);
        parts[i] = (loop_part){.body = body, .state = state, .number = i, .first = first, .end = end};
        parts[i].has_thread = i + 1 < part_count && anycl_start_thread(&parts[i].thread, run_part, &parts[i]);
        if (!parts[i].has_thread) run_part(&parts[i]);
        first = end;
    }
    for (size_t i = 0; i < part_count; i++)
        if (parts[i].has_thread) pthread_join(parts[i].thread, NULL);
    return part_count;
}
