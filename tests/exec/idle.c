/* Scenarios that launch no kernel, each for a reason of its own, and still exit with 0. */
#include "subject.h"
#include <unistd.h>

static cl_platform_id first_platform(void) {
    cl_platform_id platform = NULL;
    MUST(clGetPlatformIDs(1, &platform, NULL));
    return platform;
}

static void lists_platforms(char **arguments) {
    (void)arguments;
    first_platform();
}

static void wants_a_gpu(char **arguments) {
    (void)arguments;
    cl_device_id device = NULL;
    clGetDeviceIDs(first_platform(), CL_DEVICE_TYPE_GPU, 1, &device, NULL);
}

static void declines(char **arguments) {
    (void)arguments;
    cl_device_id device = NULL;
    MUST(clGetDeviceIDs(first_platform(), CL_DEVICE_TYPE_ALL, 1, &device, NULL));
}

static void opens(char **arguments) {
    (void)arguments;
    subject_open();
}

/* Its argument is the source. */
static void builds(char **arguments) {
    cl_program program = clCreateProgramWithSource(subject_open().context, 1, (const char **)arguments, NULL, NULL);
    clBuildProgram(program, 0, NULL, "-DWIDTH=3", NULL, NULL);
}

static void forgets_an_argument(char **arguments) {
    (void)arguments;
    subject opened = subject_open();
    cl_kernel kernel = subject_kernel(&opened, "kernel void clear(global int *out) { *out = 0; }", "clear");
    clEnqueueNDRangeKernel(opened.queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL);
}

/* Keeps the driver loaded for longer than `anycl exec` leaves between its looks at the program. */
static void lingers(char **arguments) {
    (void)arguments;
    first_platform();
    sleep(1);
}

int main(int argc, char **argv) {
    static const scenario scenarios[] = {{"lists_platforms", lists_platforms},
                                         {"wants_a_gpu", wants_a_gpu},
                                         {"declines", declines},
                                         {"opens", opens},
                                         {"builds", builds},
                                         {"forgets_an_argument", forgets_an_argument},
                                         {"lingers", lingers},
                                         {0}};
    return subject_main(argc, argv, scenarios);
}
