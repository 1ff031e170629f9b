/* Programs for the tests of --guard. Those that take a number write one element at that index, which may be outside. */
#include "subject.h"
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { COUNT = 1024, BYTES = COUNT * sizeof(int), THREADS = 4, ROUNDS = 200 };

static const char source[] = "kernel void poke(global const int *in, global int *out, int at) {\n"
                             "    int i = get_global_id(0);\n"
                             "    out[i ? i : at] = in[i] + 1;\n"
                             "}\n"
                             "kernel void add_one(global int *data) { data[get_global_id(0)]++; }\n"
                             "kernel void from_image(read_only image1d_buffer_t image, global int *out) {\n"
                             "    out[get_global_id(0)] = read_imagei(image, (int)get_global_id(0)).w;\n"
                             "}\n";

static int *numbers(size_t count) {
    static _Alignas(4096) int values[3 * COUNT];
    for (size_t i = 0; i < count; i++) values[i] = (int)i;
    return values;
}

static cl_mem counting_buffer(const subject *s, size_t count) {
    return subject_buffer(s, CL_MEM_COPY_HOST_PTR, count * sizeof(int), numbers(count));
}

static cl_mem part_of(cl_mem parent, size_t origin, size_t size) {
    cl_int status = CL_SUCCESS;
    cl_mem part =
        clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){origin, size}, &status);
    MUST(status);
    return part;
}

static void set_memory(cl_kernel kernel, cl_uint index, cl_mem memory) {
    MUST(clSetKernelArg(kernel, index, sizeof(cl_mem), (void *)&memory));
}

static cl_kernel poke_kernel(const subject *s, cl_mem in, cl_mem out, const char *at) {
    cl_kernel kernel = subject_kernel(s, source, "poke");
    set_memory(kernel, 0, in);
    set_memory(kernel, 1, out);
    MUST(clSetKernelArg(kernel, 2, sizeof(int), &(int){(int)strtol(at, NULL, 10)}));
    return kernel;
}

static long sum_of(const int *values, size_t count) {
    long sum = 0;
    for (size_t i = 0; i < count; i++) sum += values[i];
    return sum;
}

static void print_sum(const subject *s, cl_mem buffer, size_t count) {
    cl_int status = CL_SUCCESS;
    int *values =
        clEnqueueMapBuffer(s->queue, buffer, CL_TRUE, CL_MAP_READ, 0, count * sizeof(int), 0, NULL, NULL, &status);
    MUST(status);
    printf("%ld\n", sum_of(values, count));
    MUST(clEnqueueUnmapMemObject(s->queue, buffer, values, 0, NULL, NULL));
}

/* The faulty launch lies among many sound ones that have the same buffer. */
static void plain(char **arguments) {
    subject s = subject_open();
    cl_mem out = counting_buffer(&s, COUNT);
    cl_kernel poke = poke_kernel(&s, counting_buffer(&s, COUNT), out, arguments[0]);
    cl_kernel add_one = subject_kernel(&s, source, "add_one");
    set_memory(add_one, 0, out);
    for (int i = 0; i < 600; i++) subject_launch(&s, i == 300 ? poke : add_one, COUNT);
    print_sum(&s, out, COUNT);
    subject_close(&s);
}

/* The output is the middle third of a buffer. */
static void sub_buffer(char **arguments) {
    subject s = subject_open();
    cl_mem whole = counting_buffer(&s, 3 * COUNT);
    subject_launch(&s, poke_kernel(&s, counting_buffer(&s, COUNT), part_of(whole, BYTES, BYTES), arguments[0]), COUNT);
    print_sum(&s, whole, 3 * COUNT);
    subject_close(&s);
}

/* The input and the output are the two halves of a buffer. */
static void siblings(char **arguments) {
    subject s = subject_open();
    cl_mem whole = counting_buffer(&s, 2 * COUNT);
    subject_launch(&s, poke_kernel(&s, part_of(whole, 0, BYTES), part_of(whole, BYTES, BYTES), arguments[0]), COUNT);
    print_sum(&s, whole, 2 * COUNT);
    subject_close(&s);
}

/* It reads its own memory without mapping it, as programs do that were written for CPUs. */
static void host_pointer(char **arguments) {
    subject s = subject_open();
    int *values = numbers(3 * COUNT) + COUNT;
    cl_mem buffer = subject_buffer(&s, CL_MEM_USE_HOST_PTR, BYTES, values);
    cl_kernel kernel = poke_kernel(&s, buffer, buffer, arguments[0]);
    for (int i = 0; i < 2; i++) {
        cl_event done = NULL;
        MUST(clEnqueueNDRangeKernel(s.queue, kernel, 1, NULL, &(size_t){COUNT}, NULL, 0, NULL, &done));
        MUST(clWaitForEvents(1, &done));
        printf("%ld\n", sum_of(values, COUNT));
        values[5] = 1000;
    }
    print_sum(&s, buffer, COUNT);
    subject_close(&s);
}

static void set_flag(cl_event event, cl_int state, void *flag) {
    (void)event, (void)state;
    *(atomic_bool *)flag = true;
}

/* The launch waits for a user event, on a queue that runs out of order, and only a callback tells of its end. */
static void gated(char **arguments) {
    subject s = subject_open();
    cl_command_queue queue = clCreateCommandQueue(s.context, s.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    cl_kernel kernel = poke_kernel(&s, counting_buffer(&s, COUNT), counting_buffer(&s, COUNT), arguments[0]);
    cl_event gate = clCreateUserEvent(s.context, NULL), done = NULL;
    static atomic_bool ended;
    MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, NULL, 1, &gate, &done));
    MUST(clSetEventCallback(done, CL_COMPLETE, set_flag, &ended));
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    MUST(clFlush(queue));
    while (!ended) sched_yield();
    puts("ended");
}

typedef struct worker {
    subject s;
    cl_kernel kernel;
    cl_mem part;
} worker;

static void *work(void *data) {
    const worker *self = data;
    for (int i = 0; i < ROUNDS; i++) {
        if (i == ROUNDS / 2)
            MUST(clEnqueueFillBuffer(self->s.queue, self->part, &i, sizeof i, 0, BYTES, 0, NULL, NULL));
        subject_launch(&self->s, self->kernel, COUNT);
    }
    MUST(clFinish(self->s.queue));
    return NULL;
}

/* Each thread has a queue and a part of one buffer. The last thread pokes. */
static void threads(char **arguments) {
    subject s = subject_open();
    cl_mem whole = subject_buffer(&s, CL_MEM_READ_WRITE, THREADS * BYTES, NULL);
    worker workers[THREADS];
    pthread_t running[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        worker *self = &workers[i];
        *self = (worker){s, .part = part_of(whole, i * BYTES, BYTES)};
        self->s.queue = clCreateCommandQueue(s.context, s.device, 0, NULL);
        if (i + 1 == THREADS)
            self->kernel = poke_kernel(&s, self->part, self->part, arguments[0]);
        else
            set_memory(self->kernel = subject_kernel(&s, source, "add_one"), 0, self->part);
    }
    for (size_t i = 0; i < THREADS; i++) pthread_create(&running[i], NULL, work, &workers[i]);
    for (size_t i = 0; i < THREADS; i++) pthread_join(running[i], NULL);
    for (size_t i = 0; i < THREADS; i++) print_sum(&s, workers[i].part, COUNT);
    subject_close(&s);
}

static void print_facts(cl_mem memory, cl_mem parent) {
    static const cl_mem_info questions[] = {CL_MEM_TYPE,   CL_MEM_FLAGS,    CL_MEM_SIZE,
                                            CL_MEM_OFFSET, CL_MEM_HOST_PTR, CL_MEM_MAP_COUNT};
    for (size_t i = 0; i < sizeof questions / sizeof *questions; i++) {
        cl_ulong answer = 0;
        MUST(clGetMemObjectInfo(memory, questions[i], sizeof answer, &answer, NULL));
        printf("%lu ", (unsigned long)answer);
    }
    cl_mem associated = NULL;
    MUST(clGetMemObjectInfo(memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), (void *)&associated, NULL));
    printf("%d\n", associated == parent);
}

static void print_refusals(const subject *s, cl_mem buffer) {
    cl_int status = CL_SUCCESS;
    clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){BYTES, BYTES + 1}, &status);
    printf("%d ", status);
    printf("%d ", clEnqueueReadBuffer(s->queue, buffer, CL_TRUE, 2 * BYTES, 4, &(int){0}, 0, NULL, NULL));
    printf("%d ", clEnqueueWriteBuffer(s->queue, buffer, CL_TRUE, 0, 4, &(int){0}, 0, NULL, NULL));
    clCreateBuffer(s->context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, BYTES, NULL, &status);
    printf("%d\n", status);
}

static void note_freed(cl_mem memory, void *flag) {
    (void)memory;
    *(atomic_bool *)flag = true;
}

static void queries(char **arguments) {
    (void)arguments;
    static const cl_mem_flags kinds[] = {0, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                         CL_MEM_WRITE_ONLY | CL_MEM_ALLOC_HOST_PTR | CL_MEM_HOST_READ_ONLY};
    subject s = subject_open();
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        cl_mem buffer =
            subject_buffer(&s, kinds[i], 2 * BYTES, kinds[i] & CL_MEM_COPY_HOST_PTR ? numbers(COUNT) : NULL);
        cl_mem part = part_of(buffer, BYTES, BYTES);
        print_facts(buffer, NULL);
        print_facts(part, buffer);
        print_refusals(&s, buffer);
    }
    cl_mem buffer = counting_buffer(&s, 2 * COUNT), part = part_of(buffer, BYTES, BYTES);
    static atomic_bool freed;
    MUST(clSetMemObjectDestructorCallback(buffer, note_freed, &freed));
    MUST(clReleaseMemObject(buffer));
    puts(freed ? "freed before its part" : "kept by its part");
    MUST(clReleaseMemObject(part));
    while (!freed) sched_yield();
    subject_close(&s);
}

static void image_over_buffer(char **arguments) {
    (void)arguments;
    subject s = subject_open();
    cl_mem buffer = counting_buffer(&s, COUNT), out = counting_buffer(&s, COUNT / 4);
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE1D_BUFFER, COUNT / 4, .buffer = buffer};
    cl_int status = CL_SUCCESS;
    cl_mem image =
        clCreateImage(s.context, CL_MEM_READ_ONLY, &(cl_image_format){CL_RGBA, CL_SIGNED_INT32}, &shape, NULL, &status);
    MUST(status);
    cl_kernel add_one = subject_kernel(&s, source, "add_one"), from_image = subject_kernel(&s, source, "from_image");
    set_memory(add_one, 0, buffer);
    subject_launch(&s, add_one, COUNT);
    set_memory(from_image, 0, image);
    set_memory(from_image, 1, out);
    subject_launch(&s, from_image, COUNT / 4);
    print_sum(&s, out, COUNT / 4);
    subject_close(&s);
}

int main(int argc, char **argv) {
    return subject_main(argc, argv,
                        (scenario[]){{"plain", plain},
                                     {"sub-buffer", sub_buffer},
                                     {"siblings", siblings},
                                     {"host-pointer", host_pointer},
                                     {"gated", gated},
                                     {"threads", threads},
                                     {"queries", queries},
                                     {"image", image_over_buffer},
                                     {0}});
}
