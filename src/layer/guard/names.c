/* The names of parameters, for findings. Most drivers give them only for a program that was built with
 * -cl-kernel-arg-info. Adding that to the program's builds would show, so a private copy is built when a name is
 * needed.
 */
#include "base/text.h"
#include "layer/guard/guard.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 64, REMEMBERED_NAMES = 256 };

/* A faulty kernel is often launched many times. */
static struct {
    anycl_hash key;
    char name[GUARD_NAME_LENGTH];
} remembered[REMEMBERED_NAMES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool ask(cl_kernel kernel, cl_uint index, char name[GUARD_NAME_LENGTH]) {
    return guard_next.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_NAME, GUARD_NAME_LENGTH - 1, name, NULL) == 0;
}

static cl_program copy_binary(const layer_object *program, cl_device_id device) {
    cl_device_id devices[MOST_DEVICES] = {0};
    size_t sizes[MOST_DEVICES] = {0}, listed = 0;
    unsigned char *binaries[MOST_DEVICES] = {0};
    guard_next.clGetProgramInfo(program->handle, CL_PROGRAM_DEVICES, sizeof devices, (void *)devices, &listed);
    size_t count = anycl_min(listed / sizeof(cl_device_id), MOST_DEVICES);
    guard_next.clGetProgramInfo(program->handle, CL_PROGRAM_BINARY_SIZES, count * sizeof(size_t), sizes, NULL);
    bool allocated = true;
    for (size_t i = 0; i < count; i++) allocated &= (binaries[i] = malloc(sizes[i] + 1)) != NULL;
    bool read = allocated && !guard_next.clGetProgramInfo(program->handle, CL_PROGRAM_BINARIES, count * sizeof(void *),
                                                          (void *)binaries, NULL);
    cl_program copy = NULL;
    for (size_t i = 0; i < count; i++) {
        if (read && !copy && devices[i] == device)
            copy = guard_next.clCreateProgramWithBinary(program->context, 1, &device, &sizes[i],
                                                        (const unsigned char **)&binaries[i], NULL, NULL);
        free(binaries[i]);
    }
    return copy;
}

static void ask_a_copy(const layer_object *kernel, cl_device_id device, cl_uint index, char name[GUARD_NAME_LENGTH]) {
    const layer_object *program = kernel->parent;
    const char *source = program->program.source;
    cl_program copy = source ? guard_next.clCreateProgramWithSource(program->context, 1, &source, NULL, NULL)
                             : copy_binary(program, device);
    if (!copy) return;
    anycl_text options = {0};
    anycl_text_print(&options, "-w -cl-kernel-arg-info %s",
                     source && program->program.options ? program->program.options : "");
    bool built = !options.failed && !guard_next.clBuildProgram(copy, 1, &device, options.data, NULL, NULL);
    cl_kernel twin = built ? guard_next.clCreateKernel(copy, kernel->kernel.name, NULL) : NULL;
    if (twin) {
        ask(twin, index, name);
        guard_next.clReleaseKernel(twin);
    }
    guard_next.clReleaseProgram(copy);
    anycl_text_free(&options);
}

void guard_parameter_name(const layer_object *kernel, cl_device_id device, cl_uint index, bool may_build,
                          char name[GUARD_NAME_LENGTH]) {
    memset(name, 0, GUARD_NAME_LENGTH);
    if (ask(kernel->handle, index, name) || !kernel->parent) return;
    anycl_hash key = anycl_hash_string((anycl_hash){(uintptr_t)kernel->parent, index}, kernel->kernel.name);
    key = anycl_hash_string(key, kernel->parent->program.source);
    size_t place = key.low % REMEMBERED_NAMES;
    pthread_mutex_lock(&lock);
    bool known = anycl_hash_equal(remembered[place].key, key);
    if (known) memcpy(name, remembered[place].name, GUARD_NAME_LENGTH);
    pthread_mutex_unlock(&lock);
    if (known || !may_build) return;
    ask_a_copy(kernel, device, index, name);
    pthread_mutex_lock(&lock);
    remembered[place].key = key;
    memcpy(remembered[place].name, name, GUARD_NAME_LENGTH);
    pthread_mutex_unlock(&lock);
}
