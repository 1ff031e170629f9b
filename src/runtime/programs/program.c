/* Users' programs: from sources or a bundle, by way of a stored binary where there is one. */
#include "runtime/programs/program.h"
#include "base/system.h"
#include "runtime/programs/build.h"
#include "runtime/programs/bundle.h"
#include "runtime/programs/include.h"
#include "runtime/programs/probe.h"
#include "runtime/programs/source.h"
#include <stdlib.h>
#include <string.h>

#define CACHE_KIND "kernels"
enum { BUNDLE_LIMIT = 1 << 30 };

void anycl_program_release(anycl_program *program) {
    if (--program->references) return;
    if (program->cl) clReleaseProgram(program->cl);
    anycl_signatures_free(&program->signatures);
    free(program->name);
    free(program->source);
    free(program->options);
    free(program->text);
    free(program);
}

static void destroy_program(anycl_owned *owned) {
    anycl_disown(owned);
    anycl_program_release((anycl_program *)owned);
}

static char *text_for_device(const anycl_context *ctx, const char *source, anycl_error *err) {
    anycl_text text = {0};
    anycl_traits_define(ctx->traits, &text);
    for (const char *mark; !err->code && (mark = strstr(source, "\n" ANYCL_PRELUDE_MARK));) {
        anycl_text_append(&text, source, (size_t)(mark - source) + 1);
        anycl_source_append_embedded(&text, "prelude.cl", err);
        source = mark + strlen(ANYCL_PRELUDE_MARK); /* at the mark's own newline */
    }
    anycl_text_append(&text, source, strlen(source));
    if (!err->code && anycl_text_get(&text, err)) return text.data;
    anycl_text_free(&text);
    return NULL;
}

static bool load_target(anycl_program *program, anycl_bytes target) {
    anycl_bytes binary;
    if (!target.size || !anycl_target_decode(target, &program->signatures, &binary)) return false;
    program->cl = anycl_build_binary(program->ctx, program->name, binary.data, binary.size, program->options);
    if (!program->cl) anycl_signatures_free(&program->signatures);
    program->precompiled = program->cl != NULL;
    return program->precompiled;
}

static bool load_cached(anycl_program *program) {
    size_t size = 0;
    unsigned char *entry = anycl_cache_load(&program->ctx->cache, CACHE_KIND, program->key, &size);
    bool loaded = entry && load_target(program, (anycl_bytes){entry, size});
    free(entry);
    return loaded;
}

static bool encode_target(const anycl_program *program, anycl_text *target, anycl_error *err) {
    size_t size = 0;
    double start_ms = anycl_now_ms();
    unsigned char *binary = anycl_program_binary(program->ctx, program->cl, &size, err);
    anycl_profile_host(program->ctx, &(anycl_operation){.name = program->name, .phase = ANYCL_PHASE_BUILD}, start_ms);
    if (!binary) return false;
    anycl_target_encode(target, &program->signatures, (anycl_bytes){binary, size});
    free(binary);
    return anycl_text_get(target, err) != NULL;
}

/* Some drivers generate code only when asked for the binary, so an empty entry first shows that it could be kept. */
static void store_cached(const anycl_program *program) {
    anycl_error ignored = {0};
    anycl_text target = {0};
    if (!anycl_cache_store(&program->ctx->cache, CACHE_KIND, program->key, "", 0, &ignored)) return;
    if (encode_target(program, &target, &ignored))
        anycl_cache_store(&program->ctx->cache, CACHE_KIND, program->key, target.data, target.length, &ignored);
    anycl_text_free(&target);
}

static void compile(anycl_program *program, anycl_error *err) {
    anycl_context *ctx = program->ctx;
    program->cl = anycl_build_source(ctx, program->name, program->text, program->options, err);
    if (program->cl && anycl_signatures_read(&program->signatures, ctx, program->cl, err)) store_cached(program);
}

/* Plain sources come here too, as a bundle with no targets. */
static anycl_program *build(anycl_context *ctx, const anycl_bundle *bundle, anycl_error *err) {
    anycl_program *program = anycl_allocate(1, sizeof *program, err);
    if (!program) return NULL;
    program->ctx = ctx;
    program->references = 1;
    program->name = anycl_duplicate(bundle->name, err);
    program->source = anycl_duplicate(bundle->source, err);
    program->options = anycl_duplicate(bundle->options, err);
    program->text = text_for_device(ctx, bundle->source, err);
    if (!err->code) {
        program->key = anycl_hash_string(anycl_device_fingerprint(ctx->device), program->text);
        program->key = anycl_hash_string(program->key, program->options);
        if (!load_target(program, anycl_bundle_find(bundle, program->key)) && !load_cached(program))
            compile(program, err);
    }
    if (err->code) {
        anycl_program_release(program);
        return NULL;
    }
    anycl_own(ctx, &program->owned, destroy_program);
    return program;
}

static anycl_program *build_sources(anycl_context *ctx, const anycl_source *sources, size_t count,
                                    const anycl_program_options *options, anycl_error *err) {
    anycl_text source = {0}, flags = {0};
    anycl_text_print(&flags, "-cl-kernel-arg-info");
    if (options->build_options && *options->build_options) anycl_text_print(&flags, " %s", options->build_options);
    const char *name = sources[0].name;
    for (size_t i = 0; i < count; i++)
        if (!sources[i].header) name = sources[i].name;
    anycl_program *program = NULL;
    if (anycl_expand_sources(&source, sources, count, options, err) && anycl_text_get(&flags, err))
        program = build(ctx, &(anycl_bundle){.name = name, .source = source.data, .options = flags.data}, err);
    anycl_text_free(&source);
    anycl_text_free(&flags);
    return program;
}

static bool has_options(const anycl_program_options *options) {
    return (options->defines && *options->defines) || (options->include_dirs && *options->include_dirs) ||
           (options->build_options && *options->build_options);
}

/* The file is read once, since it may be a pipe. */
static anycl_program *build_file(anycl_context *ctx, const char *path, const anycl_program_options *options,
                                 anycl_error *err) {
    size_t size = 0;
    char *content = anycl_read_file(path, BUNDLE_LIMIT, &size, err);
    if (!content) return NULL;
    anycl_bytes bytes = {(const unsigned char *)content, size};
    anycl_bundle bundle;
    anycl_program *program = NULL;
    if (!anycl_is_bundle(bytes)) {
        if (anycl_check_source_text(path, content, size, err))
            program = build_sources(ctx, &(anycl_source){.name = path, .text = content}, 1, options, err);
    } else if (has_options(options)) {
        anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                   "%s is a bundle: its defines, include folders and build options were fixed when it was made", path);
    } else if (anycl_bundle_open(&bundle, bytes, path, err)) {
        program = build(ctx, &bundle, err);
    }
    free(content);
    return program;
}

static bool check_sources(const anycl_source *sources, size_t count, anycl_error *err) {
    bool compiles = false;
    for (size_t i = 0; sources && i < count; i++) {
        if (!sources[i].name) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "source %zu has a NULL name", i);
        compiles |= !sources[i].header;
    }
    return compiles || anycl_fail(err, ANYCL_ERROR_ARGUMENT, "a program needs at least one source");
}

anycl_program *anycl_program_new(anycl_context *ctx, const anycl_source *sources, size_t count,
                                 const anycl_program_options *options, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter(ctx, err)) return NULL;
    anycl_program_options taken = ANYCL_PROGRAM_OPTIONS_INIT;
    anycl_program *program = NULL;
    if (anycl_take_options(&taken, options, err) && check_sources(sources, count, err))
        program = count == 1 && !sources[0].text ? build_file(ctx, sources[0].name, &taken, err)
                                                 : build_sources(ctx, sources, count, &taken, err);
    anycl_leave(ctx, err);
    return program;
}

anycl_program *anycl_program_from_text(anycl_context *ctx, const char *text, const anycl_program_options *options,
                                       anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!text) anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the source text is NULL");
    return anycl_program_new(ctx, &(anycl_source){.name = "source", .text = text}, 1, options, err);
}

anycl_program *anycl_program_from_file(anycl_context *ctx, const char *path, const anycl_program_options *options,
                                       anycl_error *err) {
    return anycl_program_new(ctx, &(anycl_source){.name = path}, 1, options, err);
}

anycl_program *anycl_program_from_bundle(anycl_context *ctx, const void *bundle, size_t size, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter(ctx, err)) return NULL;
    anycl_bundle opened;
    anycl_program *program = NULL;
    if (!bundle)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the bundle is NULL");
    else if (anycl_bundle_open(&opened, (anycl_bytes){bundle, size}, "the data", err))
        program = build(ctx, &opened, err);
    anycl_leave(ctx, err);
    return program;
}

anycl_program *anycl_program_embedded(anycl_context *ctx, const char *file, const char *build_options,
                                      anycl_error *err) {
    for (anycl_owned *owned = ctx->parts.next; owned != &ctx->parts; owned = owned->next) {
        anycl_program *program = (anycl_program *)owned;
        if (owned->destroy == destroy_program && strcmp(program->name, file) == 0) return program;
    }
    anycl_text text = {0};
    anycl_source_append_embedded(&text, file, err);
    anycl_program_options options = ANYCL_PROGRAM_OPTIONS_INIT;
    options.build_options = build_options;
    anycl_program *program = anycl_program_new(ctx, &(anycl_source){.name = file, .text = text.data}, 1, &options, err);
    anycl_text_free(&text);
    if (program) anycl_keep(ctx, &program->owned);
    return program;
}

static void add_to_bundle(anycl_text *bundle, anycl_program *const *programs, size_t position, anycl_error *err) {
    const anycl_program *program = programs[position];
    if (strcmp(program->source, programs[0]->source) != 0 || strcmp(program->options, programs[0]->options) != 0)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the programs of a bundle must have the same sources and options");
    for (size_t i = 0; i < position; i++)
        if (anycl_hash_equal(programs[i]->key, program->key)) return;
    if (!anycl_enter(program->ctx, err)) return;
    anycl_text target = {0};
    if (anycl_resolve_all_types(program, err) && encode_target(program, &target, err))
        anycl_bundle_add(bundle, program->key, (anycl_bytes){(const unsigned char *)target.data, target.length});
    anycl_text_free(&target);
    anycl_leave(program->ctx, err);
}

void *anycl_bundle_programs(anycl_program *const *programs, size_t count, size_t *size, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    bool given = programs && count && size;
    for (size_t i = 0; given && i < count; i++) given = programs[i] != NULL;
    if (!given) anycl_fail(err, ANYCL_ERROR_ARGUMENT, "a bundle needs programs, none NULL, and a place for its size");
    if (!given || err->code) return NULL;
    anycl_text bundle = {0};
    const anycl_program *first = programs[0];
    anycl_bundle_begin(&bundle,
                       &(anycl_bundle){.name = first->name, .source = first->source, .options = first->options});
    for (size_t i = 0; i < count; i++) add_to_bundle(&bundle, programs, i, err);
    anycl_bundle_end(&bundle);
    if (err->code || !anycl_text_get(&bundle, err)) anycl_text_free(&bundle);
    *size = err->code ? 0 : bundle.length;
    return err->code ? NULL : bundle.data;
}

void anycl_program_free(anycl_program *program) {
    if (program) anycl_destroy(program->ctx, &program->owned);
}

bool anycl_program_precompiled(const anycl_program *program) { return program && program->precompiled; }

const anycl_signature *anycl_program_signature(const anycl_program *program, size_t position) {
    if (!program || position >= program->signatures.count) return NULL;
    /* If the device fails here, the sizes stay 0, and anycl_kernel_new tries again and reports it. */
    anycl_error ignored = {0};
    const anycl_entry_point *entry = &program->signatures.kernels[position];
    if (anycl_enter(program->ctx, &ignored)) {
        /* Those who ask go through every kernel, and one probe is quicker than one for each. */
        if (anycl_has_unresolved_types(entry)) anycl_resolve_all_types(program, &ignored);
        anycl_leave(program->ctx, &ignored);
    }
    return &entry->signature;
}
