/* How long `anycl run` takes as a whole process, from cold caches and from warm ones. Cold empties the drivers' own
 * caches too. Its peer is a plain OpenCL host program, which is this program when it is given arguments. */
#include "base/system.h"
#include "harness/harness.h"
#include <CL/cl.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COUNT = 256, MOST_DEVICES = 16 };

/* ---- The job: one kernel of a file ---- */

/* Kernel N makes N + 1 passes over a tile in local memory. The job runs `smooth0`, which turns zeros into ones. */
static const char kernel_format[] =
    "kernel void smooth%d(global %s *data) {\n"
    "    local float tile[1024];\n"
    "    size_t at = get_local_id(0), size = get_local_size(0);\n"
    "    float value = data[get_global_id(0)];\n"
    "    for (int pass = 0; pass <= %d; pass++) {\n"
    "        tile[at] = value;\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "        value = fmax(tile[(at + 1) %% size], sqrt(tile[(at + pass) %% size])) + 1;\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    }\n"
    "    data[get_global_id(0)] = value;\n"
    "}\n";

static void write_job(int kernel_count, const char *type) {
    FILE *source = fopen("job.cl", "w"), *expected = fopen("expected.txt", "w");
    bench_require(source && expected, "writing a file");
    fputs("typedef float real;\n", source);
    for (int i = 0; i < kernel_count; i++) fprintf(source, kernel_format, i, type, i);
    for (int i = 0; i < COUNT; i++) fputs("1\n", expected);
    bench_require(fclose(source) == 0 && fclose(expected) == 0, "writing a file");
}

/* ---- The plain host program ---- */

static cl_device_id find_device(const char *wanted) {
    cl_platform_id platforms[MOST_DEVICES] = {0};
    clGetPlatformIDs(MOST_DEVICES, platforms, NULL);
    for (size_t i = 0; i < MOST_DEVICES && platforms[i]; i++) {
        cl_device_id devices[MOST_DEVICES] = {0};
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, NULL);
        for (size_t j = 0; j < MOST_DEVICES && devices[j]; j++) {
            char name[256] = "";
            clGetDeviceInfo(devices[j], CL_DEVICE_NAME, sizeof name, name, NULL);
            if (strstr(name, wanted)) return devices[j];
        }
    }
    bench_fail("finding the device");
}

static void be_plain_host(const char *device_name) {
    cl_device_id device = find_device(device_name);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    const char *source = anycl_read_file("job.cl", SIZE_MAX, NULL, &(anycl_error){0});
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    bench_require(clBuildProgram(program, 1, &device, "", NULL, NULL) == CL_SUCCESS, "building the plain program");
    cl_kernel kernel = clCreateKernel(program, "smooth0", NULL);
    float data[COUNT] = {0};
    cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof data, data, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&memory);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, &(size_t){64}, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
    for (size_t i = 0; i < COUNT; i++) bench_require(data[i] == 1, "the plain program's result");
    _exit(EXIT_SUCCESS); /* as the tool's own child does, without waiting for the driver to shut down */
}

/* ---- The races ---- */

typedef struct process {
    char *const *words;
    const char *folder;
    bool cold;
} process;

static void run_process(void *state) {
    static const char *const variables[] = {"ANYCL_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"};
    static unsigned cold_runs;
    const process *run = state;
    unsigned cache = run->cold ? ++cold_runs : 0;
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/cache-%u-%zu", run->folder, cache, i);
        setenv(variables[i], path, 1);
    }
    pid_t child = 0;
    int status = -1;
    bench_require(posix_spawn(&child, run->words[0], NULL, NULL, run->words, environ) == 0, "starting a program");
    bench_require(waitpid(child, &status, 0) == child && status == 0, run->words[0]);
}

/* The tool's time is reported as a multiple of the plain program's. */
static void race(const char *job, process tool, process plain) {
    for (int cold = 1; cold >= 0; cold--) {
        char title[64];
        snprintf(title, sizeof title, "%s, %s", job, cold ? "cold" : "warm");
        tool.cold = plain.cold = cold;
        bench_entrant entrants[] = {{"plain", run_process, &plain, 0}, {"anycl run", run_process, &tool, 0}};
        bench_race(entrants, 2);
        bench_report(title, entrants, 2);
    }
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int main(int argument_count, char **arguments) {
    if (argument_count > 1) be_plain_host(arguments[1]);
    char own[PATH_MAX] = {0}, path[PATH_MAX + 16], device[256], folder[] = P_tmpdir "/anycl-start-XXXXXX";
    bench_require(readlink("/proc/self/exe", own, sizeof own - 1) > 0, "finding this program");
    snprintf(path, sizeof path, "%.*s/../anycl", (int)(strrchr(own, '/') - own), own);
    anycl_context *ctx = bench_open();
    snprintf(device, sizeof device, "%s", anycl_context_device(ctx)->name);
    anycl_close(ctx);
    bench_require(mkdtemp(folder) && chdir(folder) == 0, "making a folder");
    process tool = {(char *[]){path, "run", "job.cl", "--kernel=smooth0", "--global=256", "--local=64",
                               "--arg=data=zeros:256", "--expect=data=expected.txt", NULL},
                    folder, false};
    process plain = {(char *[]){own, device, NULL}, folder, false};
    write_job(1, "float");
    race("1 kernel of 1", tool, plain);
    write_job(100, "float");
    race("1 of 100", tool, plain);
    write_job(100, "real");
    race("1 of 100, typedef", tool, plain);
    return nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS) != 0;
}
