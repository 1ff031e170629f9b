/* The caller's functions that are waiting for queued work to end. They are found by polling rather than called by the
 * driver, so that they run on the caller's own threads, where any call into anycl or a language's runtime is safe. */
#ifndef ANYCL_RUNTIME_QUEUES_CALLBACKS_H
#define ANYCL_RUNTIME_QUEUES_CALLBACKS_H

#include "runtime/queues/queue.h"

typedef struct anycl_callback {
    void (*function)(void *user);
    void *user;
    cl_event after; /* NULL if there is nothing to wait for */
    struct anycl_callback *next;
} anycl_callback;

/* A list in the order of the queue. Start it as {0}. */
typedef struct anycl_callbacks {
    anycl_callback *first, *last;
} anycl_callbacks;

/* Takes over `callback`, which came from malloc. It becomes due when all that is now in the queue has ended. */
void anycl_callbacks_add(anycl_callbacks *waiting, anycl_queue *queue, anycl_callback *callback);

/* Removes the callbacks that are due, without waiting for the others, and returns them as a list. */
anycl_callback *anycl_callbacks_take_due(anycl_callbacks *waiting, anycl_queue *queue);

/* Calls and frees each callback of a list. No lock may be held. */
void anycl_callbacks_run(anycl_callback *list);

#endif
