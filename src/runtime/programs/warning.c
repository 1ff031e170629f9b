/* Warning of a program that builds only because this driver's default language is newer than OpenCL C 1.2. */
#include "runtime/programs/build.h"
#include "runtime/programs/directive.h"
#include "runtime/programs/program.h"
#include <stdlib.h>
#include <string.h>

/* Whether a word may be a built-in of OpenCL C 2.0. The compiler has the last word, so a false alarm costs only time.
 */
static bool looks_newer(anycl_span word) {
    static const char *const beginnings[] = {
        "ctz",         "get_global_linear_id", "get_local_linear_id", "get_enqueued_local_size",
        "read_write",  "__read_write",         "atomic_int",          "atomic_uint",
        "atomic_long", "atomic_ulong",         "atomic_float",        "atomic_double",
        "atomic_flag", "work_group_",          "memory_order",        "memory_scope"};
    for (size_t i = 0; i < ANYCL_COUNT_OF(beginnings); i++)
        if (strncmp(word.start, beginnings[i], strlen(beginnings[i])) == 0) return true;
    return false;
}

static bool is_worth_checking(const anycl_program *program) {
    const anycl_device *device = program->ctx->device;
    if (!program->text || !device->newer_builtins || strstr(program->options, "-cl-std")) return false;
    if (device->newer_language) return true; /* it has no words of its own */
    for (const char *at = program->source; *at;)
        if (looks_newer(anycl_next_token(&at))) return true;
    return false;
}

static char *compile_as_1_2(const anycl_program *program, anycl_error *err) {
    anycl_text source = {0}, options = {0}, warning = {0};
    anycl_error rejection = {0};
    anycl_omit_kernels(&source, NULL);
    anycl_text_print(&source, "%s", program->text);
    /* pocl 7 declares its image functions only under this macro of OpenCL C 3.0. */
    anycl_text_print(&options, "%s -cl-std=CL1.2 -D__opencl_c_images=1 -w", program->options);
    cl_program built = NULL;
    if (anycl_text_get(&source, err) && anycl_text_get(&options, err))
        built = anycl_try_source(program->ctx, "as OpenCL C 1.2 it", source.data, options.data, &rejection, err);
    if (built) clReleaseProgram(built);
    if (rejection.code)
        anycl_text_print(&warning, "%s needs the build option -cl-std=CL3.0 on other drivers; %s", program->name,
                         rejection.message);
    const char *text = anycl_text_get(&warning, err);
    char *found = text ? anycl_duplicate(text, err) : NULL;
    anycl_text_free(&source);
    anycl_text_free(&options);
    anycl_text_free(&warning);
    return found;
}

/* A program that came as a binary is not compiled just for this. */
static char *find_warning(const anycl_program *program, anycl_error *err) {
    size_t size = 0;
    char *warning = anycl_cache_load(&program->ctx->cache, ANYCL_CACHE_WARNING, program->key, &size);
    if (warning) return warning;
    if (program->precompiled || !is_worth_checking(program)) return anycl_duplicate("", err);
    warning = compile_as_1_2(program, err);
    if (warning && *warning)
        anycl_cache_store(&program->ctx->cache, ANYCL_CACHE_WARNING, program->key, warning, strlen(warning),
                          &(anycl_error){0});
    return warning;
}

const char *anycl_program_warning(anycl_program *program) {
    anycl_error err = {0};
    if (!program || !anycl_enter(program->ctx, &err)) return "";
    if (!program->warning) program->warning = find_warning(program, &err);
    const char *warning = program->warning ? program->warning : "";
    anycl_leave(program->ctx, &err);
    return warning;
}
