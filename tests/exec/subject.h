/* What the programs in this folder share. Each is a table of scenarios, of which its first argument names one:
 *
 *     static void adds(char **arguments) { subject s = subject_open(); ... subject_close(&s); }
 *     int main(int argc, char **argv) { return subject_main(argc, argv, (scenario[]){{"adds", adds}, {0}}); }
 *
 * A test runs it through the `under` fixture of tests/python/conftest.py, as under("--profile", run="NAME adds"). */
#ifndef ANYCL_TESTS_EXEC_SUBJECT_H
#define ANYCL_TESTS_EXEC_SUBJECT_H

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The exit status after an OpenCL call that should have worked. */
enum { SUBJECT_FAILED = 9 };

#define MUST(status) subject_must(status, #status)

static inline void subject_must(cl_int status, const char *what) {
    if (status == CL_SUCCESS) return;
    printf("%s failed with %d\n", what, status);
    exit(SUBJECT_FAILED);
}

typedef struct subject {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} subject;

/* The first device of the first platform that has one, with an in-order queue that does not profile. */
static inline subject subject_open(void) {
    subject opened = {0};
    cl_platform_id platforms[16];
    cl_uint count = 0;
    cl_int status = CL_DEVICE_NOT_FOUND;
    MUST(clGetPlatformIDs(16, platforms, &count));
    for (cl_uint i = 0; i < count && i < 16 && status == CL_DEVICE_NOT_FOUND; i++)
        status = clGetDeviceIDs(opened.platform = platforms[i], CL_DEVICE_TYPE_ALL, 1, &opened.device, NULL);
    subject_must(status, "clGetDeviceIDs");
    opened.context = clCreateContext(NULL, 1, &opened.device, NULL, NULL, &status);
    subject_must(status, "clCreateContext");
    opened.queue = clCreateCommandQueue(opened.context, opened.device, 0, &status);
    subject_must(status, "clCreateCommandQueue");
    return opened;
}

static inline void subject_close(const subject *opened) {
    MUST(clFinish(opened->queue));
    MUST(clReleaseCommandQueue(opened->queue));
    MUST(clReleaseContext(opened->context));
}

static inline cl_kernel subject_kernel(const subject *opened, const char *source, const char *name) {
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(opened->context, 1, &source, NULL, &status);
    subject_must(status, "clCreateProgramWithSource");
    subject_must(clBuildProgram(program, 0, NULL, "", NULL, NULL), "clBuildProgram");
    cl_kernel kernel = clCreateKernel(program, name, &status);
    subject_must(status, "clCreateKernel");
    MUST(clReleaseProgram(program));
    return kernel;
}

static inline cl_mem subject_buffer(const subject *opened, cl_mem_flags flags, size_t size, void *host_pointer) {
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(opened->context, flags, size, host_pointer, &status);
    subject_must(status, "clCreateBuffer");
    return buffer;
}

static inline void subject_launch(const subject *opened, cl_kernel kernel, size_t items) {
    subject_must(clEnqueueNDRangeKernel(opened->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL),
                 "clEnqueueNDRangeKernel");
}

typedef struct scenario {
    const char *name;
    void (*run)(char **arguments); /* the words after the scenario's name, and then NULL */
} scenario;

static inline int subject_main(int argc, char **argv, const scenario *scenarios) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (; argc > 1 && scenarios->name; scenarios++)
        if (strcmp(scenarios->name, argv[1]) == 0) return scenarios->run(argv + 2), 0;
    fputs("there is no such scenario\n", stderr);
    return 2;
}

#endif
