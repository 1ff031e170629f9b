/* How long `anycl run` takes from a cold cache, and from a warm one. Cold empties the drivers' own caches too. */
#include "harness/harness.h"
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char source[] = "kernel void saxpy(float a, global const float *x, global float *y) {\n"
                             "    y[get_global_id(0)] += a * x[get_global_id(0)];\n"
                             "}\n";

typedef struct start {
    char *tool;
    const char *folder;
    unsigned cache, step; /* each run adds `step` to the number of the cache that it uses */
} start;

static void run_tool(void *state) {
    static const char *const variables[] = {"ANYCL_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"};
    start *run = state;
    run->cache += run->step;
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/cache-%u-%zu", run->folder, run->cache, i);
        setenv(variables[i], path, 1);
    }
    char *words[] = {run->tool,
                     "run",
                     "saxpy.cl",
                     "--global=4",
                     "--arg=a=2",
                     "--arg=x=iota:4",
                     "--arg=y=zeros:4",
                     "--expect=y=expected.txt",
                     NULL};
    pid_t child = 0;
    int status = -1;
    bench_require(posix_spawn(&child, run->tool, NULL, NULL, words, environ) == 0, "starting the anycl command");
    bench_require(waitpid(child, &status, 0) == child && status == 0, "anycl run");
}

static void write_file(const char *name, const char *text) {
    FILE *file = fopen(name, "w");
    bench_require(file && fputs(text, file) >= 0 && fclose(file) == 0, "writing a file");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int main(void) {
    char own[PATH_MAX] = {0}, tool[PATH_MAX + 16], folder[] = P_tmpdir "/anycl-start-XXXXXX";
    bench_require(readlink("/proc/self/exe", own, sizeof own - 1) > 0, "finding this program");
    snprintf(tool, sizeof tool, "%.*s/../anycl", (int)(strrchr(own, '/') - own), own);
    anycl_close(bench_open());
    bench_require(mkdtemp(folder) && chdir(folder) == 0, "making a folder");
    write_file("saxpy.cl", source);
    write_file("expected.txt", "0\n2\n4\n6\n");
    start warm = {tool, folder, 0, 0}, cold = {tool, folder, 0, 1};
    bench_entrant entrants[] = {{"warm", run_tool, &warm, 0}, {"cold", run_tool, &cold, 0}};
    bench_race(entrants, 2);
    bench_report("start of anycl run", entrants, 2);
    return nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS) != 0;
}
