/* Most drivers compile a whole program when it is built, and the cache keeps that binary with the signatures.
 *
 * pocl generates a kernel's code at its first launch, but asking it for a binary makes it generate that of every
 * kernel. So there a program of several kernels is "piecemeal": the cache keeps its signatures alone, and each kernel
 * that is used is built again without the others, for a binary of its own. Where the caller names its only kernel
 * beforehand, the others are never compiled, and the result is an ordinary program of one kernel. */
#include "runtime/programs/compile.h"
#include "base/system.h"
#include "runtime/programs/build.h"
#include "runtime/programs/include.h"
#include "runtime/programs/spirv.h"
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NOT_ALONE "whole" /* the entry of a kernel that cannot be built without the others */

/* ---- The whole program ---- */

static cl_program whole_program(anycl_program *program, anycl_error *err) {
    if (program->whole) return program->whole;
    program->precompiled = false;
    if (program->text)
        program->whole = anycl_build_source(program->ctx, program->name, program->text, program->options, err);
    else
        program->whole = anycl_build_spirv(program->ctx, program->name, program->source, program->options, err);
    return program->whole;
}

static bool load_target(anycl_program *program, anycl_bytes target) {
    anycl_bytes binary;
    if (!target.size || !anycl_target_decode(target, &program->signatures, &binary)) return false;
    program->piecemeal = !binary.size;
    if (binary.size)
        program->whole = anycl_build_binary(program->ctx, program->name, binary.data, binary.size, program->options);
    program->precompiled = program->piecemeal || program->whole;
    if (!program->precompiled) anycl_signatures_free(&program->signatures);
    return program->precompiled;
}

static bool load_cached(anycl_program *program) {
    size_t size = 0;
    unsigned char *entry = anycl_cache_load(&program->ctx->cache, ANYCL_CACHE_PROGRAM, program->key, &size);
    bool loaded = entry && load_target(program, (anycl_bytes){entry, size});
    free(entry);
    return loaded;
}

/* The driver may generate code here, so this counts as build time. */
static unsigned char *take_binary(const anycl_program *program, cl_program built, size_t *size, anycl_error *err) {
    double start_ms = anycl_now_ms();
    unsigned char *binary = anycl_program_binary(program->ctx, built, size, err);
    anycl_profile_host(program->ctx, &(anycl_operation){.name = program->name, .phase = ANYCL_PHASE_BUILD}, start_ms);
    return binary;
}

bool anycl_program_encode(anycl_program *program, anycl_text *target, anycl_error *err) {
    size_t size = 0;
    unsigned char *binary = take_binary(program, whole_program(program, err), &size, err);
    if (!binary) return false;
    anycl_target_encode(target, &program->signatures, (anycl_bytes){binary, size});
    free(binary);
    return anycl_text_get(target, err) != NULL;
}

/* An empty entry shows whether the work of making a binary would be kept. */
static bool can_store(const anycl_program *program, anycl_cache_kind kind, anycl_hash key) {
    return anycl_cache_store(&program->ctx->cache, kind, key, "", 0, &(anycl_error){0});
}

static void store_cached(anycl_program *program) {
    anycl_error ignored = {0};
    anycl_text target = {0};
    if (program->piecemeal)
        anycl_target_encode(&target, &program->signatures, (anycl_bytes){(const unsigned char *)"", 0});
    else if (can_store(program, ANYCL_CACHE_PROGRAM, program->key))
        anycl_program_encode(program, &target, &ignored);
    if (target.length && anycl_text_get(&target, &ignored))
        anycl_cache_store(&program->ctx->cache, ANYCL_CACHE_PROGRAM, program->key, target.data, target.length,
                          &ignored);
    anycl_text_free(&target);
}

/* Replaces `*string` with `text`, which it takes over. */
static void replace(char **string, anycl_text text, anycl_error *err) {
    if (!anycl_text_get(&text, err)) {
        anycl_text_free(&text);
        return;
    }
    free(*string);
    *string = text.data;
}

/* NVIDIA's own cache looks at a program's text and not at the files that it includes, so the text gets the time of
 * day in a comment. pocl's looks at the preprocessed text, and stays useful. */
static void let_compiler_include(anycl_program *program, anycl_error *err) {
    struct timespec now = {0};
    timespec_get(&now, TIME_UTC);
    anycl_text text = {0}, options = {0};
    anycl_text_print(&text, "#define " ANYCL_COMPILER_INCLUDES " /* %jd.%09ld */\n%s", (intmax_t)now.tv_sec,
                     now.tv_nsec, program->text);
    anycl_text_print(&options, "%s%s", program->options, program->folders);
    replace(&program->text, text, err);
    replace(&program->options, options, err);
    program->key = anycl_hash_string(program->key, program->text);
    program->uncached = true;
}

/* Only a compilation shows whether an include that anycl could not follow is reached. */
static bool compile_source(anycl_program *program, anycl_error *err) {
    anycl_context *ctx = program->ctx;
    char *earlier_log = ctx->build_log;
    ctx->build_log = NULL;
    if (!whole_program(program, err) && ctx->build_log && strstr(ctx->build_log, ANYCL_UNFOLLOWED_ERROR)) {
        *err = (anycl_error){0};
        free(ctx->build_log);
        ctx->build_log = NULL;
        let_compiler_include(program, err);
        whole_program(program, err);
    }
    if (ctx->build_log)
        free(earlier_log);
    else
        ctx->build_log = earlier_log;
    return program->whole && anycl_signatures_read(&program->signatures, ctx, program->whole, err);
}

/* Reading the signatures comes first, because it checks the module's framing, and drivers crash on a cut module. */
static bool compile_module(anycl_program *program, anycl_error *err) {
    return anycl_spirv_read(&program->signatures, program->source, program->name, err) && whole_program(program, err);
}

/* ---- One kernel alone ---- */

static bool has_kernel(cl_program built, const char *name) {
    cl_kernel kernel = anycl_create_driver_kernel(built, name, &(anycl_error){0});
    if (kernel) clReleaseKernel(kernel);
    return kernel != NULL;
}

/* A kernel is singled out by a macro of its name, which must not change what an #if decides. */
static bool can_be_macro(const char *text, const char *name) {
    if (!*name || name[strspn(name, ANYCL_WORD_CHARACTERS)]) return false;
    for (anycl_line line = {.end = text}; *line.end;) {
        line = anycl_read_line(line.end);
        if (!anycl_line_opens_branch(&line) && !anycl_span_is(line.directive, "elif")) continue;
        const char *at = line.operand.start;
        for (anycl_span word; (word = anycl_next_token_in_line(&at, &(bool){false})).length;)
            if (anycl_span_is(word, name)) return false;
    }
    return true;
}

/* NULL with no error if the kernel cannot be built without the others. */
static cl_program compile_alone(anycl_program *program, const char *name, anycl_error *err) {
    if (!can_be_macro(program->text, name)) return NULL;
    anycl_text source = {0}, options = {0};
    anycl_omit_kernels(&source, name);
    anycl_text_print(&source, "%s", program->text);
    anycl_text_print(&options, "%s -w", program->options);
    cl_program built = NULL;
    program->precompiled = false;
    if (anycl_text_get(&source, err) && anycl_text_get(&options, err))
        built = anycl_try_source(program->ctx, program->name, source.data, options.data, &(anycl_error){0}, err);
    anycl_text_free(&source);
    anycl_text_free(&options);
    if (!built || has_kernel(built, name)) return built;
    clReleaseProgram(built);
    return NULL;
}

static void store_alone(const anycl_program *program, cl_program built, anycl_hash key) {
    anycl_error ignored = {0};
    size_t size = sizeof NOT_ALONE - 1;
    unsigned char *binary = built ? take_binary(program, built, &size, &ignored) : NULL;
    if (!ignored.code)
        anycl_cache_store(&program->ctx->cache, ANYCL_CACHE_KERNEL, key, binary ? (void *)binary : NOT_ALONE, size,
                          &ignored);
    free(binary);
}

/* NULL where the whole program must serve, which it does just as well if there is no cache. */
static cl_program build_alone(anycl_program *program, const char *name, anycl_error *err) {
    anycl_hash key = anycl_hash_string(program->key, name);
    size_t size = 0;
    char *entry = anycl_cache_load(&program->ctx->cache, ANYCL_CACHE_KERNEL, key, &size);
    bool possible = !entry || strcmp(entry, NOT_ALONE) != 0;
    cl_program built = entry && size && possible
                           ? anycl_build_binary(program->ctx, program->name, entry, size, program->options)
                           : NULL;
    free(entry);
    if (built || !possible || !can_store(program, ANYCL_CACHE_KERNEL, key)) return built;
    built = compile_alone(program, name, err);
    if (!err->code) store_alone(program, built, key);
    return built;
}

/* Each kernel that is built alone has the source parsed again, so only the first few to be used are. */
static cl_program lone_program(anycl_program *program, const anycl_entry_point *entry, anycl_error *err) {
    for (size_t i = 0; i < program->alone_count; i++)
        if (program->alone[i].entry == entry) return program->alone[i].cl;
    if (!program->piecemeal || program->uncached || !program->text || program->alone_count == ANYCL_MOST_ALONE)
        return NULL;
    cl_program built = build_alone(program, entry->signature.name, err);
    if (!err->code) program->alone[program->alone_count++] = (anycl_lone_kernel){entry, built};
    return built;
}

/* False with no error if the program has to be compiled whole. */
static bool load_only(anycl_program *program, const char *name, anycl_error *err) {
    if (!name || !program->text || !program->ctx->device->binary_compiles_all) return false;
    anycl_hash whole_key = program->key;
    program->key = anycl_hash_string(whole_key, name);
    if (load_cached(program)) return true;
    program->whole = compile_alone(program, name, err);
    if (!program->whole)
        program->key = whole_key;
    else if (anycl_signatures_read(&program->signatures, program->ctx, program->whole, err))
        store_cached(program);
    return program->whole != NULL;
}

/* ---- Choosing between them ---- */

bool anycl_program_load(anycl_program *program, anycl_bytes target, const char *only_kernel, anycl_error *err) {
    if (load_target(program, target) || load_cached(program) || load_only(program, only_kernel, err)) return !err->code;
    if (err->code || !(program->text ? compile_source(program, err) : compile_module(program, err))) return false;
    program->piecemeal = program->ctx->device->binary_compiles_all && program->signatures.count > 1;
    if (!program->uncached) store_cached(program);
    return true;
}

cl_kernel anycl_program_create_kernel(anycl_program *program, const anycl_entry_point *entry, anycl_error *err) {
    cl_program built = lone_program(program, entry, err);
    if (!built) built = whole_program(program, err);
    return built ? anycl_create_driver_kernel(built, entry->signature.name, err) : NULL;
}
