/* Scenarios for counting launches, and for how a program ends. */
#include "subject.h"

enum { ITEMS = 64 };

static const char source[] = "kernel void add_one(global int *numbers) { numbers[get_global_id(0)] += 1; }";

/* Launches as many times as its argument says, and prints the result, which is that number. */
static void add(char **arguments) {
    subject opened = subject_open();
    cl_int numbers[ITEMS] = {0};
    cl_kernel kernel = subject_kernel(&opened, source, "add_one");
    cl_mem buffer = subject_buffer(&opened, CL_MEM_READ_WRITE, sizeof numbers, NULL);
    MUST(clEnqueueWriteBuffer(opened.queue, buffer, CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL));
    MUST(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    for (long left = strtol(arguments[0], NULL, 10); left > 0; left--) subject_launch(&opened, kernel, ITEMS);
    MUST(clEnqueueReadBuffer(opened.queue, buffer, CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL));
    printf("%d\n", numbers[ITEMS - 1]);
    MUST(clReleaseMemObject(buffer));
    MUST(clReleaseKernel(kernel));
    subject_close(&opened);
}

int main(int argc, char **argv) { return subject_main(argc, argv, (scenario[]){{"add", add}, {0}}); }
