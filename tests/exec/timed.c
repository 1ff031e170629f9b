/* Scenarios for the profile: work of known sizes, leaks, and what a program can see of its queues. */
#include "subject.h"
#include <pthread.h>
#include <signal.h>

enum { ITEMS = 1024, BYTES = ITEMS * sizeof(cl_int), THREADS = 4 };

static const char source[] = "kernel void quick(global int *numbers) { numbers[get_global_id(0)] += 1; }\n"
                             "kernel void slow(global uint *numbers) {\n"
                             "    uint x = numbers[get_global_id(0)];\n"
                             "    for (int i = 0; i < 20000; i++) x = x * x + i;\n"
                             "    numbers[get_global_id(0)] = x;\n"
                             "}\n";

static cl_int numbers[ITEMS];

static cl_kernel kernel_on(const subject *opened, const char *name, cl_mem buffer) {
    cl_kernel kernel = subject_kernel(opened, source, name);
    MUST(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    return kernel;
}

/* Each transfer has a size of its own, so that the test can tell them apart. */
static void transfers(char **arguments) {
    (void)arguments;
    subject opened = subject_open();
    cl_command_queue queue = opened.queue;
    cl_int status = CL_SUCCESS;
    cl_mem first = subject_buffer(&opened, CL_MEM_COPY_HOST_PTR, BYTES, numbers);
    cl_mem second = subject_buffer(&opened, CL_MEM_READ_WRITE, 3000, NULL);
    MUST(clEnqueueWriteBuffer(queue, first, CL_FALSE, 0, 100, numbers, 0, NULL, NULL));
    MUST(clEnqueueCopyBuffer(queue, first, second, 0, 0, 200, 0, NULL, NULL));
    MUST(clEnqueueFillBuffer(queue, second, &status, sizeof status, 0, 400, 0, NULL, NULL));
    MUST(clEnqueueReadBuffer(queue, second, CL_TRUE, 0, 300, numbers, 0, NULL, NULL));
    const size_t origin[3] = {0}, region[3] = {10, 5, 1};
    MUST(clEnqueueReadBufferRect(queue, first, CL_TRUE, origin, origin, region, 0, 0, 0, 0, numbers, 0, NULL, NULL));
    void *mapped = clEnqueueMapBuffer(queue, first, CL_TRUE, CL_MAP_READ, 0, 500, 0, NULL, NULL, NULL);
    MUST(clEnqueueUnmapMemObject(queue, first, mapped, 0, NULL, NULL));
    mapped = clEnqueueMapBuffer(queue, first, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, 600, 0, NULL, NULL, NULL);
    MUST(clEnqueueUnmapMemObject(queue, first, mapped, 0, NULL, NULL));
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 16, .image_height = 8};
    cl_mem image = clCreateImage(opened.context, 0, &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, &shape, NULL, &status);
    MUST(status);
    MUST(clEnqueueWriteImage(queue, image, CL_FALSE, origin, region, 0, 0, numbers, 0, NULL, NULL));
    MUST(clReleaseMemObject(image));
    MUST(clReleaseMemObject(first));
    MUST(clReleaseMemObject(second));
    subject_close(&opened);
}

/* Prints the nanoseconds of three slow launches by its own timestamps. Five quick ones go to the untimed queue. */
static void kernels(char **arguments) {
    (void)arguments;
    subject opened = subject_open();
    cl_command_queue timed = clCreateCommandQueue(opened.context, opened.device, CL_QUEUE_PROFILING_ENABLE, NULL);
    cl_mem buffer = subject_buffer(&opened, CL_MEM_COPY_HOST_PTR, BYTES, numbers);
    cl_kernel quick = kernel_on(&opened, "quick", buffer), slow = kernel_on(&opened, "slow", buffer);
    cl_ulong total = 0, start = 0, end = 0;
    for (int i = 0; i < 3; i++) {
        cl_event event = NULL;
        MUST(clEnqueueNDRangeKernel(timed, slow, 1, NULL, &(size_t){64}, NULL, 0, NULL, &event));
        MUST(clWaitForEvents(1, &event));
        MUST(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
        MUST(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
        MUST(clReleaseEvent(event));
        total += end - start;
    }
    for (int i = 0; i < 5; i++) subject_launch(&opened, quick, ITEMS);
    printf("%llu\n", (unsigned long long)total);
    subject_close(&opened);
}

static void show_queue(cl_command_queue queue, cl_mem buffer) {
    cl_command_queue_properties bits = 0;
    cl_queue_properties list[8] = {0};
    size_t list_bytes = 0;
    cl_event event = NULL;
    MUST(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof bits, &bits, NULL));
    clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &list_bytes);
    MUST(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, BYTES, numbers, 0, NULL, &event));
    cl_int timed = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(cl_ulong), &(cl_ulong){0}, NULL);
    printf("bits %d, list of %zu bytes with %d, timestamps %d\n", (int)bits, list_bytes, (int)list[1], timed);
}

/* Prints what it can see of profiling, on queues made in each way. */
static void queues(char **arguments) {
    (void)arguments;
    subject opened = subject_open();
    cl_mem buffer = subject_buffer(&opened, CL_MEM_READ_WRITE, BYTES, NULL);
    const cl_queue_properties plain[] = {CL_QUEUE_PROPERTIES, 0, 0},
                              timed[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    const cl_queue_properties *lists[] = {NULL, plain, timed};
    show_queue(opened.queue, buffer);
    for (size_t i = 0; i < 3; i++)
        show_queue(clCreateCommandQueueWithProperties(opened.context, opened.device, lists[i], NULL), buffer);
}

/* Leaks two buffers, a kernel and three events, and asks twice for a buffer of no bytes. */
static void careless(char **arguments) {
    (void)arguments;
    subject opened = subject_open();
    cl_mem retained = subject_buffer(&opened, CL_MEM_READ_WRITE, BYTES, NULL);
    subject_buffer(&opened, CL_MEM_READ_WRITE, 4, NULL);
    MUST(clRetainMemObject(retained));
    cl_kernel kernel = kernel_on(&opened, "quick", retained);
    cl_event event = NULL;
    for (int i = 0; i < 4; i++)
        MUST(clEnqueueNDRangeKernel(opened.queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, &event));
    MUST(clReleaseEvent(event));
    for (int i = 0; i < 2; i++) clCreateBuffer(opened.context, 0, 0, NULL, NULL);
    MUST(clReleaseMemObject(retained));
    subject_close(&opened);
}

/* Lets go of its context and gets it back from the queue, as PyOpenCL does. */
static void borrows(char **arguments) {
    (void)arguments;
    subject opened = subject_open();
    MUST(clReleaseContext(opened.context));
    MUST(clGetCommandQueueInfo(opened.queue, CL_QUEUE_CONTEXT, sizeof opened.context, (void *)&opened.context, NULL));
    MUST(clRetainContext(opened.context));
    MUST(clReleaseKernel(subject_kernel(&opened, source, "quick")));
}

/* Two launches end, and a third still waits for a user event when the signal in its argument arrives. With 0 for the
 * signal, it sets the event and ends as usual. */
static void interrupted(char **arguments) {
    subject opened = subject_open();
    cl_kernel kernel = kernel_on(&opened, "quick", subject_buffer(&opened, CL_MEM_COPY_HOST_PTR, BYTES, numbers));
    for (int i = 0; i < 2; i++) subject_launch(&opened, kernel, ITEMS);
    MUST(clFinish(opened.queue));
    cl_event gate = clCreateUserEvent(opened.context, NULL);
    MUST(clEnqueueNDRangeKernel(opened.queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 1, &gate, NULL));
    int number = (int)strtol(arguments[0], NULL, 10);
    signal(number, SIG_DFL);
    raise(number);
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    subject_close(&opened);
}

static long launches_per_thread;

static void *launch_many(void *shared) {
    subject own = *(const subject *)shared;
    own.queue = clCreateCommandQueue(own.context, own.device, 0, NULL);
    cl_mem buffer = subject_buffer(&own, CL_MEM_COPY_HOST_PTR, BYTES, numbers);
    cl_kernel kernel = kernel_on(&own, "quick", buffer);
    for (long i = 1; i <= launches_per_thread; i++) {
        cl_event event = NULL;
        MUST(clEnqueueNDRangeKernel(own.queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, i % 2 ? &event : NULL));
        if (event) MUST(clReleaseEvent(event));
        if (i % 100 == 0) MUST(clFinish(own.queue));
    }
    MUST(clFinish(own.queue));
    MUST(clReleaseKernel(kernel));
    MUST(clReleaseMemObject(buffer));
    MUST(clReleaseCommandQueue(own.queue));
    return NULL;
}

/* Four threads each launch as often as the argument says, on a queue of their own. */
static void threads(char **arguments) {
    subject opened = subject_open();
    launches_per_thread = strtol(arguments[0], NULL, 10);
    pthread_t started[THREADS];
    for (int i = 0; i < THREADS; i++) MUST(pthread_create(&started[i], NULL, launch_many, &opened));
    for (int i = 0; i < THREADS; i++) pthread_join(started[i], NULL);
    subject_close(&opened);
}

int main(int argc, char **argv) {
    static const scenario scenarios[] = {
        {"transfers", transfers}, {"kernels", kernels},         {"queues", queues},   {"careless", careless},
        {"borrows", borrows},     {"interrupted", interrupted}, {"threads", threads}, {0}};
    return subject_main(argc, argv, scenarios);
}
