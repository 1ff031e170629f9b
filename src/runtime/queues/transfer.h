/* Plain reads and writes between host memory and device memory, as commands on a queue. */
#ifndef ANYCL_RUNTIME_QUEUES_TRANSFER_H
#define ANYCL_RUNTIME_QUEUES_TRANSFER_H

#include "runtime/queues/queue.h"

typedef struct anycl_transfer {
    cl_mem memory;
    size_t offset; /* into `memory` */
    size_t bytes;
    char *host;
    bool upload;
} anycl_transfer;

/* The transfer as errors and profiles name it. */
anycl_operation anycl_transfer_operation(const anycl_transfer *transfer);

/* Queues the transfer without waiting and without tracking it, so any thread may call this. */
cl_int anycl_transfer_enqueue(cl_command_queue queue, const anycl_transfer *transfer, cl_event *event);

/* Queues the transfer as a tracked command. With `blocking_read`, the driver has ended a read when this returns. */
bool anycl_queue_transfer(anycl_queue *queue, const anycl_transfer *transfer, bool blocking_read, anycl_error *err);

#endif
