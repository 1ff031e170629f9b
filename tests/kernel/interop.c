/* Working on a caller's own queue and memory. */
#include "support/support.h"
#include <anycl/opencl.h>

static anycl_error err;

/* A context and a queue of the caller's own, on the device under test; NULL if it has no such queues. */
static cl_command_queue own_queue(cl_command_queue_properties properties, cl_context *context) {
    anycl_context *ctx = test_open(NULL);
    cl_device_id device = NULL;
    cr_assert_eq(clGetCommandQueueInfo(anycl_native_queue(ctx), CL_QUEUE_DEVICE, sizeof device, &device, NULL), 0);
    anycl_close(ctx);
    *context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cr_assert_not_null(*context);
    return clCreateCommandQueue(*context, device, properties, NULL);
}

Test(interop, kernels_run_in_order_on_adopted_memory_which_outlives_the_context) {
    cl_context context = NULL;
    cl_command_queue queue = own_queue(0, &context);
    int32_t data[] = {1, 2, 3, 4};
    cl_mem memory = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof data, NULL, NULL);
    cr_assert_eq(clEnqueueWriteBuffer(queue, memory, CL_FALSE, 0, sizeof data, data, 0, NULL, NULL), 0);

    anycl_options options = ANYCL_OPTIONS_INIT;
    options.cache_dir = "";
    anycl_context *ctx = anycl_adopt_queue(queue, &options, &err);
    cr_assert_eq(anycl_native_queue(ctx), queue);
    anycl_adopt_memory(ctx, memory, ANYCL_I32, 0, 5, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "do not fit");
    anycl_buffer *buffer = anycl_adopt_memory(ctx, memory, ANYCL_I32, 0, 3, &err);
    uint64_t offset = 0;
    cr_assert_eq(anycl_native_memory(anycl_buffer_view(buffer, 2, 1, &err), &offset), memory);
    cr_assert_eq(offset, 8);
    const char *source = "kernel void negate(global int *data) { data[get_global_id(0)] *= -1; }";
    anycl_kernel *kernel = anycl_kernel_new(anycl_program_from_text(ctx, source, NULL, &err), NULL, &err);
    anycl_bind_buffer(kernel, "data", buffer, &err);
    anycl_launch(kernel, 3, &err);
    cl_event done = anycl_native_event(anycl_fence_new(ctx, &err));
    ASSERT_OK(err);
    cr_assert_eq(clWaitForEvents(1, &done), 0);
    anycl_close(ctx);

    int32_t result[4];
    cr_assert_eq(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, sizeof result, result, 0, NULL, NULL), 0);
    cr_assert_arr_eq(result, ((int32_t[]){-1, -2, -3, 4}), sizeof result);
    anycl_context *other = test_open(NULL);
    anycl_adopt_memory(other, memory, ANYCL_I32, 0, 4, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "another OpenCL context");
    anycl_close(other);
    options.profile = true;
    anycl_adopt_queue(queue, &options, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "CL_QUEUE_PROFILING_ENABLE");
    cr_assert(!clReleaseMemObject(memory) && !clReleaseCommandQueue(queue) && !clReleaseContext(context));
}

Test(interop, an_out_of_order_queue_is_refused) {
    cl_context context = NULL;
    cl_command_queue queue = own_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &context);
    clReleaseContext(context);
    if (!queue) cr_skip_test("needs out-of-order queues");
    cr_assert_null(anycl_adopt_queue(queue, NULL, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "out of order");
    clReleaseCommandQueue(queue);
}
