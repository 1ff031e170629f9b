/* Asks a device for things that it may refuse. A scenario tries each of its words in turn, and prints a line for each:
 * OpenCL's status, or what it found out. */
#include "subject.h"
#include <stdbool.h>
#include <sys/mman.h>

static subject opened;

static void each_word(char **words, cl_int (*attempt)(char *word)) {
    opened = subject_open();
    for (; *words; words++) printf("%d\n", attempt(*words));
    subject_close(&opened);
}

/* Reads "4x2" into `sizes`, and gives their number. `*rest` is left after the character that ends them. */
static cl_uint read_sizes(char **rest, size_t sizes[3]) {
    cl_uint count = 0;
    for (char end = 'x'; end == 'x' && count < 3 && **rest; *rest += end != '\0') {
        sizes[count++] = strtoull(*rest, rest, 10);
        end = **rest;
    }
    return count;
}

/* Memory */

/* SIZE makes a buffer and keeps it. "free" releases the last one, and "at:ORIGIN" makes a sub-buffer of it. */
static cl_int try_buffer(char *word) {
    static cl_mem last;
    cl_int status = CL_SUCCESS;
    if (strcmp(word, "free") == 0) return clReleaseMemObject(last);
    if (strncmp(word, "at:", 3) == 0) {
        cl_buffer_region region = {strtoull(word + 3, NULL, 10), 4};
        clCreateSubBuffer(last, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
        return status;
    }
    cl_mem buffer = clCreateBuffer(opened.context, 0, strtoull(word, NULL, 10), NULL, &status);
    if (buffer) last = buffer;
    return status;
}

/* PROTECTION:FLAGS:OFFSET:SIZE wraps new pages, which are "r" or "rw", in a buffer. */
static cl_int try_wrapping(char *word) {
    int protection = strncmp(word, "rw", 2) == 0 ? PROT_READ | PROT_WRITE : PROT_READ;
    cl_mem_flags flags = strtoull(strchr(word, ':') + 1, &word, 10);
    size_t offset = strtoull(word + 1, &word, 10), size = strtoull(word + 1, NULL, 10);
    char *pages = mmap(NULL, offset + size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cl_int status = CL_SUCCESS;
    clCreateBuffer(opened.context, flags | CL_MEM_USE_HOST_PTR, size, pages + offset, &status);
    return status;
}

/* W, WxH or WxHxD; "array:" before it makes the last size a number of layers. */
static cl_int try_image(char *word) {
    static const cl_mem_object_type types[2][3] = {
        {CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE3D},
        {0, CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_MEM_OBJECT_IMAGE2D_ARRAY}};
    bool is_array = strncmp(word, "array:", 6) == 0;
    size_t sizes[3] = {0};
    word += is_array ? 6 : 0;
    cl_uint last = read_sizes(&word, sizes) - 1;
    if (last > 2) return CL_INVALID_VALUE;
    cl_image_desc shape = {.image_type = types[is_array][last],
                           .image_width = sizes[0],
                           .image_height = sizes[1],
                           .image_depth = sizes[2],
                           .image_array_size = sizes[last]};
    cl_int status = CL_SUCCESS;
    clCreateImage(opened.context, 0, &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, &shape, NULL, &status);
    return status;
}

/* Other calls, by name. */
static cl_int try_call(char *word) {
    cl_int status = CL_SUCCESS;
    cl_uint count = 0;
    cl_device_partition_property halves[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    cl_context_properties platform[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)opened.platform, 0};
    cl_device_type type = strstr(word, "gpu")   ? CL_DEVICE_TYPE_GPU
                          : strstr(word, "cpu") ? CL_DEVICE_TYPE_CPU
                                                : CL_DEVICE_TYPE_DEFAULT;
    if (strstr(word, "-devices")) return clGetDeviceIDs(opened.platform, type, 0, NULL, &count);
    if (strcmp(word, "divide") == 0) return clCreateSubDevices(opened.device, halves, 0, NULL, &count);
    if (strcmp(word, "svm") == 0) return clSVMAlloc(opened.context, CL_MEM_READ_WRITE, 64, 0) ? 0 : 1;
    if (strcmp(word, "fine-svm") == 0)
        return clSVMAlloc(opened.context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, 64, 0) ? 0 : 1;
    if (strstr(word, "-context")) clCreateContextFromType(platform, type, NULL, NULL, &status);
    if (strcmp(word, "out-of-order") == 0)
        clCreateCommandQueue(opened.context, opened.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status);
    if (strcmp(word, "queue-2.0") == 0)
        clCreateCommandQueueWithProperties(opened.context, opened.device, NULL, &status);
    return status;
}

/* Programs */

static cl_program program;

static void count_callback(cl_program built, void *count) { *(int *)count += built == program; }

/* OPTIONS|SOURCE. The log goes to standard error. The program must read back as it was given. */
static cl_int try_build(char *word) {
    const char *options = strsep(&word, "|"), *source = word;
    static char text[1 << 16];
    int callbacks = 0;
    program = clCreateProgramWithSource(opened.context, 1, &source, NULL, NULL);
    cl_int status = clBuildProgram(program, 0, NULL, options, count_callback, &callbacks);
    MUST(clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof text, text, NULL));
    MUST(strcmp(text, source));
    MUST(clGetProgramBuildInfo(program, opened.device, CL_PROGRAM_BUILD_OPTIONS, sizeof text, text, NULL));
    MUST(strcmp(text, options));
    MUST(callbacks - 1);
    cl_build_status state = CL_BUILD_NONE;
    MUST(clGetProgramBuildInfo(program, opened.device, CL_PROGRAM_BUILD_STATUS, sizeof state, &state, NULL));
    MUST(state != (status ? CL_BUILD_ERROR : CL_BUILD_SUCCESS));
    MUST(clGetProgramBuildInfo(program, opened.device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL));
    fputs(text, stderr);
    return status;
}

/* Replaces the program with one from its binary, as a program with a cache does. */
static cl_int reload(void) {
    static unsigned char binary[1 << 22];
    const unsigned char *place = binary;
    size_t size = 0;
    MUST(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    MUST(size > sizeof binary);
    MUST(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof place, (void *)&place, NULL));
    program = clCreateProgramWithBinary(opened.context, 1, &opened.device, &size, &place, NULL, NULL);
    return clBuildProgram(program, 0, NULL, "", NULL, NULL);
}

/* Kernels */

static cl_kernel kernel;
static cl_mem result;

/* The kernel's first parameter is a buffer for one result. */
static cl_int try_kernel(const char *name) {
    cl_int status = CL_SUCCESS, zero = 0;
    kernel = clCreateKernel(program, name, &status);
    result = subject_buffer(&opened, CL_MEM_COPY_HOST_PTR, sizeof zero, &zero);
    return status ? status : clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&result);
}

/* INDEX:KIND:SIZE */
static cl_int try_argument(char *word) {
    static const char zeros[4096];
    cl_uint index = (cl_uint)strtoul(strsep(&word, ":"), NULL, 10);
    const char *kind = strsep(&word, ":");
    size_t size = strtoull(word, NULL, 10);
    if (strcmp(kind, "local") == 0) return clSetKernelArg(kernel, index, size, NULL);
    if (strcmp(kind, "value") == 0) return clSetKernelArg(kernel, index, size, zeros);
    void *handle = NULL;
    if (strcmp(kind, "buffer") == 0) handle = subject_buffer(&opened, 0, size, NULL);
    if (strcmp(kind, "sampler") == 0)
        handle = clCreateSampler(opened.context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, NULL);
    if (strcmp(kind, "image") == 0)
        handle =
            clCreateImage2D(opened.context, 0, &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, size, size, 0, NULL, NULL);
    return clSetKernelArg(kernel, index, sizeof handle, (void *)&handle);
}

/* GLOBAL or GLOBAL/LOCAL. Gives the result if the launch works. */
static cl_int try_launch(char *word) {
    size_t global[3], local[3];
    cl_uint dimensions = read_sizes(&word, global);
    const size_t *group = read_sizes(&word, local) ? local : NULL;
    cl_int outcome = clEnqueueNDRangeKernel(opened.queue, kernel, dimensions, NULL, global, group, 0, NULL, NULL);
    if (!outcome) MUST(clEnqueueReadBuffer(opened.queue, result, CL_TRUE, 0, sizeof outcome, &outcome, 0, NULL, NULL));
    return outcome;
}

static cl_int ask_kernel(const char *word) {
    cl_kernel_work_group_info query = strcmp(word, "group") == 0   ? CL_KERNEL_WORK_GROUP_SIZE
                                      : strcmp(word, "local") == 0 ? CL_KERNEL_LOCAL_MEM_SIZE
                                                                   : CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE;
    cl_ulong answer = 0;
    MUST(clGetKernelWorkGroupInfo(kernel, opened.device, query, sizeof answer, &answer, NULL));
    return (cl_int)answer;
}

/* The steps of one kernel's life: build=, reload, kernel=, set=, launch= and ask=. */
static cl_int try_step(char *word) {
    const char *step = strsep(&word, "=");
    if (strcmp(step, "build") == 0) return try_build(word);
    if (strcmp(step, "reload") == 0) return reload();
    if (strcmp(step, "kernel") == 0) return try_kernel(word);
    if (strcmp(step, "set") == 0) return try_argument(word);
    return strcmp(step, "launch") == 0 ? try_launch(word) : ask_kernel(word);
}

/* Queries */

/* For each of the device's queries, given by number, its answer in hexadecimal or its status. */
static void queries(char **words) {
    opened = subject_open();
    for (; *words; words++) {
        static unsigned char answer[1 << 16];
        size_t size = 0;
        cl_int status = clGetDeviceInfo(opened.device, (cl_uint)strtoul(*words, NULL, 0), sizeof answer, answer, &size);
        if (status) printf("%d", status);
        for (size_t i = 0; !status && i < size; i++) printf("%02x", answer[i]);
        putchar('\n');
    }
}

/* The names of the devices in a context of each platform, and then in one that names no platform. */
static void contexts(char **words) {
    (void)words;
    cl_platform_id platforms[16];
    cl_uint count = 0;
    MUST(clGetPlatformIDs(15, platforms, &count));
    for (cl_uint i = 0; i <= count; i++) {
        cl_context_properties platform[] = {CL_CONTEXT_PLATFORM, i < count ? (cl_context_properties)platforms[i] : 0,
                                            0};
        cl_context context = clCreateContextFromType(i < count ? platform : NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
        cl_device_id devices[16] = {0};
        MUST(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, (void *)devices, NULL));
        for (cl_device_id *device = devices; *device; device++) {
            char name[256];
            MUST(clGetDeviceInfo(*device, CL_DEVICE_NAME, sizeof name, name, NULL));
            printf("%s;", name);
        }
        putchar('\n');
    }
}

static void buffers(char **words) { each_word(words, try_buffer); }
static void wraps(char **words) { each_word(words, try_wrapping); }
static void images(char **words) { each_word(words, try_image); }
static void calls(char **words) { each_word(words, try_call); }
static void builds(char **words) { each_word(words, try_build); }
static void steps(char **words) { each_word(words, try_step); }

int main(int argc, char **argv) {
    return subject_main(argc, argv,
                        (scenario[]){{"buffers", buffers},
                                     {"wraps", wraps},
                                     {"images", images},
                                     {"calls", calls},
                                     {"builds", builds},
                                     {"steps", steps},
                                     {"queries", queries},
                                     {"contexts", contexts},
                                     {0}});
}
