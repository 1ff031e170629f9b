/* Programs for the tests of --capture, `anycl replay` and --check. */
#include "subject.h"

enum { COUNT = 1024, BYTES = COUNT * sizeof(float), GROUP = 16 };

#define SET(kernel, index, value) MUST(clSetKernelArg(kernel, index, sizeof(value), (const void *)&(value)))

static const char scale_source[] = "kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }\n";

static cl_mem counting_buffer(const subject *s, cl_mem_flags flags) {
    float values[COUNT];
    for (size_t i = 0; i < COUNT; i++) values[i] = (float)i;
    return subject_buffer(s, flags | CL_MEM_COPY_HOST_PTR, BYTES, values);
}

static cl_program program_from(const subject *s, const char *source) {
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(s->context, 1, &source, NULL, &status);
    MUST(status);
    return program;
}

static cl_kernel kernel_of(cl_program program, const char *name) {
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    MUST(status);
    return kernel;
}

static void print_last(const subject *s, cl_mem buffer) {
    float last = 0;
    MUST(clEnqueueReadBuffer(s->queue, buffer, CL_TRUE, BYTES - sizeof last, sizeof last, &last, 0, NULL, NULL));
    printf("%g\n", last);
    subject_close(s);
}

/* Launches a kernel like `scale` with the factors 1, 2 and so on. */
static void scale_with(const subject *s, cl_kernel kernel, int launches) {
    cl_mem x = counting_buffer(s, 0);
    SET(kernel, 0, x);
    for (int i = 1; i <= launches; i++) {
        SET(kernel, 1, (float){(float)i});
        subject_launch(s, kernel, COUNT);
    }
    print_last(s, x);
}

static void scale(char **arguments) {
    (void)arguments;
    subject s = subject_open();
    scale_with(&s, subject_kernel(&s, scale_source, "scale"), 4);
}

/* Takes a file of source, whose kernel `scale` is like the one above, and the compiler's options. */
static void file(char **arguments) {
    static char source[4096];
    FILE *stream = fopen(arguments[0], "r");
    if (!stream || !fread(source, 1, sizeof source - 1, stream)) exit(SUBJECT_FAILED);
    fclose(stream);
    subject s = subject_open();
    cl_program program = program_from(&s, source);
    MUST(clBuildProgram(program, 0, NULL, arguments[1], NULL, NULL));
    scale_with(&s, kernel_of(program, "scale"), 1);
}

/* A struct, a vector, both ways of passing NULL, local memory, memory hidden from the host, and an offset. */
static void kinds(char **arguments) {
    (void)arguments;
    static const char source[] =
        "typedef struct { char tag; float gain; } knobs;\n"
        "kernel void blend(global float *out, constant float *in, knobs k, int3 steps, global int *none,\n"
        "                  global int *nothing, local float2 *shared) {\n"
        "    size_t i = get_global_id(0), lane = get_local_id(0);\n"
        "    shared[lane] = in[i];\n"
        "    barrier(CLK_LOCAL_MEM_FENCE);\n"
        "    out[i] = shared[15 - lane].y * k.gain + k.tag + steps.z + (none || nothing ? 1000 : 0);\n"
        "}\n";
    subject s = subject_open();
    cl_kernel kernel = subject_kernel(&s, source, "blend");
    cl_mem out = counting_buffer(&s, 0), in = counting_buffer(&s, CL_MEM_HOST_NO_ACCESS), none = NULL;
    struct {
        char tag;
        float gain;
    } knobs;
    memset(&knobs, 0, sizeof knobs);
    knobs.tag = 3;
    knobs.gain = 0.5F;
    cl_int3 steps = {{1, 2, 7}};
    SET(kernel, 0, out);
    SET(kernel, 1, in);
    SET(kernel, 2, knobs);
    SET(kernel, 3, steps);
    SET(kernel, 4, none);
    MUST(clSetKernelArg(kernel, 5, sizeof(cl_mem), NULL));
    MUST(clSetKernelArg(kernel, 6, GROUP * sizeof(cl_float2), NULL));
    MUST(clEnqueueNDRangeKernel(s.queue, kernel, 1, &(size_t){COUNT / 2}, &(size_t){COUNT / 2}, &(size_t){GROUP}, 0,
                                NULL, NULL));
    print_last(&s, out);
}

/* Each work-item reads, through the whole buffer and as another type, what it wrote through a sub-buffer. */
static void aliases(char **arguments) {
    (void)arguments;
    static const char source[] = "kernel void overlap(global float *half_way, global volatile uint *whole) {\n"
                                 "    size_t i = get_global_id(0);\n"
                                 "    ((global volatile float *)half_way)[i] = -1.0f;\n"
                                 "    mem_fence(CLK_GLOBAL_MEM_FENCE);\n"
                                 "    whole[i] = whole[512 + i];\n"
                                 "}\n"
                                 "kernel void twice(global float *a, global const float *b) {\n"
                                 "    a[get_global_id(0)] += b[get_global_id(0)];\n"
                                 "}\n";
    subject s = subject_open();
    cl_mem whole = counting_buffer(&s, 0);
    cl_mem part =
        clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){BYTES / 2, BYTES / 2}, NULL);
    cl_kernel overlap = subject_kernel(&s, source, "overlap"), twice = subject_kernel(&s, source, "twice");
    SET(overlap, 0, part);
    SET(overlap, 1, whole);
    subject_launch(&s, overlap, COUNT / 2);
    SET(twice, 0, part);
    SET(twice, 1, part);
    subject_launch(&s, twice, COUNT / 2);
    print_last(&s, whole);
}

static void images(char **arguments) {
    (void)arguments;
    static const char source[] =
        "kernel void shift(read_only image2d_t from, sampler_t how, write_only image2d_t to) {\n"
        "    int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
        "    write_imagef(to, at, read_imagef(from, how, at + 3));\n"
        "}\n";
    subject s = subject_open();
    unsigned char pixels[8][GROUP][4];
    for (size_t i = 0; i < sizeof pixels; i++) ((unsigned char *)pixels)[i] = (unsigned char)i;
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, GROUP, .image_height = 8};
    cl_mem from = clCreateImage(s.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                &(cl_image_format){CL_BGRA, CL_UNORM_INT8}, &shape, pixels, NULL);
    cl_mem to = clCreateImage(s.context, CL_MEM_WRITE_ONLY, &(cl_image_format){CL_RGBA, CL_FLOAT}, &shape, NULL, NULL);
    cl_sampler how = clCreateSampler(s.context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, NULL);
    cl_kernel kernel = subject_kernel(&s, source, "shift");
    SET(kernel, 0, from);
    SET(kernel, 1, how);
    SET(kernel, 2, to);
    MUST(clEnqueueNDRangeKernel(s.queue, kernel, 2, NULL, (size_t[]){GROUP, 8}, NULL, 0, NULL, NULL));
    subject_close(&s);
}

/* The two parts give one macro different values. */
static void linked(char **arguments) {
    (void)arguments;
    subject s = subject_open();
    cl_program header = program_from(&s, "float raise(float x);\n");
    cl_program parts[] = {
        program_from(&s, "#include \"raise.h\"\nfloat raise(float x) { return x + N; }\n"),
        program_from(&s, "#include \"raise.h\"\n"
                         "kernel void scale(global float *x, float by) { x[get_global_id(0)] = raise(by) * N; }\n")};
    for (size_t i = 0; i < 2; i++)
        MUST(clCompileProgram(parts[i], 0, NULL, i ? "-DN=3" : "-D N=10", 1, &header, (const char *[]){"raise.h"}, NULL,
                              NULL));
    cl_int status = CL_SUCCESS;
    cl_program program = clLinkProgram(s.context, 0, NULL, "", 2, parts, NULL, NULL, &status);
    MUST(status);
    scale_with(&s, kernel_of(program, "scale"), 1);
}

/* Builds from the binary in a file, and first creates that file if there is none. */
static void cached(char **arguments) {
    static unsigned char binary[1 << 20];
    subject s = subject_open();
    FILE *stream = fopen(arguments[0], "rb");
    size_t size = stream ? fread(binary, 1, sizeof binary, stream) : 0;
    if (!stream && (stream = fopen(arguments[0], "wb"))) {
        cl_program built = program_from(&s, scale_source);
        MUST(clBuildProgram(built, 0, NULL, "", NULL, NULL));
        MUST(clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
        if (size > sizeof binary) exit(SUBJECT_FAILED);
        MUST(clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof(void *), (void *)&(unsigned char *){binary}, NULL));
        fwrite(binary, 1, size, stream);
    }
    if (stream) fclose(stream);
    cl_program program =
        clCreateProgramWithBinary(s.context, 1, &s.device, &size, &(const unsigned char *){binary}, NULL, NULL);
    MUST(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    scale_with(&s, kernel_of(program, "scale"), 1);
}

/* The launch waits for a user event, which is set only after the call has returned. */
static void gated(char **arguments) {
    (void)arguments;
    subject s = subject_open();
    cl_kernel kernel = subject_kernel(&s, scale_source, "scale");
    cl_mem x = counting_buffer(&s, 0);
    cl_event gate = clCreateUserEvent(s.context, NULL), done = NULL;
    SET(kernel, 0, x);
    SET(kernel, 1, (float){2});
    MUST(clEnqueueNDRangeKernel(s.queue, kernel, 1, NULL, &(size_t){COUNT}, NULL, 1, &gate, &done));
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    MUST(clWaitForEvents(1, &done));
}

/* The buffer is set by a fill, a copy and a write, each of a part. */
static void pieces(char **arguments) {
    (void)arguments;
    subject s = subject_open();
    cl_kernel kernel = subject_kernel(&s, scale_source, "scale");
    cl_mem x = subject_buffer(&s, 0, BYTES, NULL);
    float seven = 7;
    MUST(clEnqueueFillBuffer(s.queue, x, &seven, sizeof seven, 0, BYTES / 2, 0, NULL, NULL));
    MUST(clEnqueueCopyBuffer(s.queue, x, x, 0, BYTES / 2, BYTES / 2, 0, NULL, NULL));
    MUST(clEnqueueWriteBuffer(s.queue, x, CL_TRUE, sizeof seven, sizeof seven, &seven, 0, NULL, NULL));
    SET(kernel, 0, x);
    SET(kernel, 1, (float){1});
    subject_launch(&s, kernel, COUNT);
    print_last(&s, x);
}

/* Its launch over a buffer of a MiB comes before a small one. */
static void large(char **arguments) {
    (void)arguments;
    subject s = subject_open();
    cl_kernel kernel = subject_kernel(&s, "kernel void clear(global int *x) { x[get_global_id(0)] = 0; }", "clear");
    cl_mem x = subject_buffer(&s, 0, 1 << 20, NULL);
    SET(kernel, 0, x);
    subject_launch(&s, kernel, COUNT);
    scale_with(&s, subject_kernel(&s, scale_source, "scale"), 1);
}

int main(int argc, char **argv) {
    return subject_main(argc, argv,
                        (scenario[]){{"scale", scale},
                                     {"file", file},
                                     {"kinds", kinds},
                                     {"aliases", aliases},
                                     {"images", images},
                                     {"linked", linked},
                                     {"cached", cached},
                                     {"gated", gated},
                                     {"pieces", pieces},
                                     {"large", large},
                                     {0}});
}
