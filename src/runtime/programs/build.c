/* Compiling, reporting what the compiler said, and keeping binaries in the cache. */
#include "runtime/programs/build.h"
#include "base/system.h"
#include <stdlib.h>
#include <string.h>

const char *anycl_build_log(anycl_context *ctx) {
    anycl_error err = {0};
    if (!anycl_enter(ctx, &err)) return "";
    const char *log = ctx->build_log ? ctx->build_log : "";
    anycl_leave(ctx, &err);
    return log;
}

static cl_int build(anycl_context *ctx, cl_program program, const char *name, const char *options) {
    anycl_error forked = {0};
    if (!anycl_driver_start_begin(&forked)) return CL_INVALID_OPERATION;
    double start_ms = anycl_now_ms();
    cl_int status = clBuildProgram(program, 1, &ctx->device->id, options, NULL, NULL);
    anycl_driver_start_end();
    anycl_profile_host(ctx, &(anycl_operation){.name = name, .phase = ANYCL_PHASE_BUILD}, start_ms);
    return status;
}

/* The first line that reports an error, or else the first that says anything. */
static const char *first_diagnostic(const char *log) {
    const char *line = strcasestr(log, "error:");
    if (!line) line = strcasestr(log, "error");
    if (!line) return log + strspn(log, " \n");
    while (line > log && line[-1] != '\n') line--;
    return line;
}

static void fail_build(anycl_context *ctx, cl_program program, const char *name, const char *source, cl_int status,
                       anycl_error *err) {
    if (status != CL_BUILD_PROGRAM_FAILURE && status != CL_INVALID_BUILD_OPTIONS) {
        anycl_check_status(status, "building a program", err);
        return;
    }
    size_t size = 0;
    cl_int log_status = clGetProgramBuildInfo(program, ctx->device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *output = anycl_allocate(size + 1, 1, err);
    if (!output) return;
    if (size) log_status = clGetProgramBuildInfo(program, ctx->device->id, CL_PROGRAM_BUILD_LOG, size, output, NULL);
    char *log = anycl_relocate_diagnostics(ctx, source, output, err);
    free(output);
    if (!log) return;
    anycl_error unread = {0};
    anycl_check_status(log_status, "reading the compiler's output", &unread);
    free(ctx->build_log);
    ctx->build_log = log;
    const char *line = first_diagnostic(log);
    if (!*line && status == CL_INVALID_BUILD_OPTIONS) line = "the driver refused the build options";
    if (!*line) line = unread.code ? unread.message : "the driver gave no reason";
    anycl_fail(err, ANYCL_ERROR_BUILD, "%s did not build on %s: %.*s", name, ctx->device->info.name,
               (int)strcspn(line, "\n"), line);
    err->cl_status = status;
}

cl_program anycl_build_created(anycl_context *ctx, cl_program program, const char *name, const char *source,
                               const char *options, anycl_error *err) {
    cl_int status = CL_SUCCESS;
    anycl_text marked = {0};
    if (ctx->device->build_mark) anycl_text_print(&marked, "-DANYCL_BUILD_MARK=%u ", ctx->device->build_mark);
    anycl_text_print(&marked, "%s", options ? options : "");
    if (anycl_text_get(&marked, err)) status = build(ctx, program, name, marked.data);
    anycl_text_free(&marked);
    if (status != CL_SUCCESS) fail_build(ctx, program, name, source, status, err);
    if (!err->code) return program;
    clReleaseProgram(program);
    return NULL;
}

cl_program anycl_build_source(anycl_context *ctx, const char *name, const char *source, const char *options,
                              anycl_error *err) {
    if (err->code) return NULL;
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(ctx->cl, 1, &source, NULL, &status);
    if (!anycl_check_status(status, "creating a program", err)) return NULL;
    return anycl_build_created(ctx, program, name, source, options, err);
}

/* Every kernel becomes an inline function, for which C99 generates no code unless it is called, and `gnu_inline`
 * exempts the one that is kept. */
void anycl_omit_kernels(anycl_text *source, const char *kept) {
    anycl_text_print(source, "#define kernel __inline__ kernel\n#define __kernel __inline__ __kernel\n");
    if (kept)
        anycl_text_print(source, "#undef %s\n#define %s(...) __attribute__((gnu_inline)) %s(__VA_ARGS__)\n", kept, kept,
                         kept);
}

cl_program anycl_try_source(anycl_context *ctx, const char *name, const char *source, const char *options,
                            anycl_error *rejection, anycl_error *err) {
    char *users_log = ctx->build_log;
    ctx->build_log = NULL;
    cl_program program = anycl_build_source(ctx, name, source, options, err);
    if (ctx->build_log && strcasestr(ctx->build_log, "error")) {
        *rejection = *err;
        *err = (anycl_error){0};
    }
    free(ctx->build_log);
    ctx->build_log = users_log;
    return program;
}

cl_program anycl_build_binary(anycl_context *ctx, const char *name, const void *binary, size_t size,
                              const char *options) {
    const unsigned char *bytes = binary;
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithBinary(ctx->cl, 1, &ctx->device->id, &size, &bytes, NULL, &status);
    if (status == CL_SUCCESS && build(ctx, program, name, options) == CL_SUCCESS) return program;
    if (program) clReleaseProgram(program);
    return NULL;
}

/* An adopted context may have several devices, and a program has a slot for each. */
void *anycl_program_binary(const anycl_context *ctx, cl_program program, size_t *size, anycl_error *err) {
    enum { MAX_DEVICES = 64 };
    static const char action[] = "reading a program's binary";
    cl_device_id devices[MAX_DEVICES] = {0};
    size_t sizes[MAX_DEVICES] = {0}, listed_bytes = 0, slot = 0;
    unsigned char *binaries[MAX_DEVICES] = {0};
    if (err->code) return NULL;
    anycl_check_status(clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices, &listed_bytes), action,
                       err);
    size_t count = listed_bytes / sizeof(cl_device_id);
    while (slot + 1 < count && devices[slot] != ctx->device->id) slot++;
    anycl_check_status(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, count * sizeof(size_t), sizes, NULL), action,
                       err);
    if (!sizes[slot]) anycl_fail(err, ANYCL_ERROR_UNSUPPORTED, "%s gives no binaries", ctx->device->info.name);
    binaries[slot] = anycl_allocate(sizes[slot], 1, err);
    if (!binaries[slot]) return NULL;
    *size = sizes[slot];
    if (anycl_check_status(clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof(void *), binaries, NULL),
                           action, err))
        return binaries[slot];
    free(binaries[slot]);
    return NULL;
}

/* Some drivers generate code only when asked for the binary, so this counts as build time, and is skipped where the
 * result could not be kept. */
static void store_binary(anycl_context *ctx, const char *name, cl_program program, anycl_hash key) {
    anycl_error ignored = {0};
    size_t size = 0;
    if (!anycl_cache_store(&ctx->cache, ANYCL_CACHE_MODULE, key, "", 0, &ignored)) return;
    double start_ms = anycl_now_ms();
    void *binary = anycl_program_binary(ctx, program, &size, &ignored);
    if (binary) anycl_cache_store(&ctx->cache, ANYCL_CACHE_MODULE, key, binary, size, &ignored);
    free(binary);
    anycl_profile_host(ctx, &(anycl_operation){.name = name, .phase = ANYCL_PHASE_BUILD}, start_ms);
}

cl_program anycl_build_cached(anycl_context *ctx, const char *name, const char *source, const char *options,
                              anycl_error *err) {
    if (err->code) return NULL;
    anycl_hash key = anycl_hash_string(anycl_hash_string(anycl_device_fingerprint(ctx->device), source), options);
    size_t size = 0;
    void *binary = anycl_cache_load(&ctx->cache, ANYCL_CACHE_MODULE, key, &size);
    cl_program program = binary && size ? anycl_build_binary(ctx, name, binary, size, options) : NULL;
    free(binary);
    if (program) return program;
    program = anycl_build_source(ctx, name, source, options, err);
    if (program) store_binary(ctx, name, program, key);
    return program;
}
