/* Queueing plain reads and writes. */
#include "runtime/queues/transfer.h"

anycl_operation anycl_transfer_operation(const anycl_transfer *transfer) {
    return (anycl_operation){.name = transfer->upload ? "write" : "read",
                             .phase = transfer->upload ? ANYCL_PHASE_UPLOAD : ANYCL_PHASE_DOWNLOAD,
                             .bytes = transfer->bytes};
}

cl_int anycl_transfer_enqueue(cl_command_queue queue, const anycl_transfer *transfer, cl_event *event) {
    if (transfer->upload)
        return clEnqueueWriteBuffer(queue, transfer->memory, CL_FALSE, transfer->offset, transfer->bytes,
                                    transfer->host, 0, NULL, event);
    return clEnqueueReadBuffer(queue, transfer->memory, CL_FALSE, transfer->offset, transfer->bytes, transfer->host, 0,
                               NULL, event);
}

bool anycl_queue_transfer(anycl_queue *queue, const anycl_transfer *transfer, bool blocking_read, anycl_error *err) {
    if (err->code || !transfer->bytes) return !err->code;
    anycl_operation operation = anycl_transfer_operation(transfer);
    cl_event *event = anycl_queue_begin(queue, &operation);
    cl_int status = blocking_read ? clEnqueueReadBuffer(queue->cl, transfer->memory, CL_TRUE, transfer->offset,
                                                        transfer->bytes, transfer->host, 0, NULL, event)
                                  : anycl_transfer_enqueue(queue->cl, transfer, event);
    return anycl_queue_end(queue, status, err);
}
