/* Making users' programs from sources and bundles, and bundles from programs. */
#include "runtime/programs/create.h"
#include "base/system.h"
#include "runtime/programs/compile.h"
#include "runtime/programs/include.h"
#include "runtime/programs/probe.h"
#include "runtime/programs/source.h"
#include "runtime/programs/spirv.h"
#include <stdlib.h>
#include <string.h>

enum { BUNDLE_LIMIT = 1 << 30 };

static void destroy_program(anycl_owned *owned) {
    anycl_disown(owned);
    anycl_program_release((anycl_program *)owned);
}

static char *text_for_device(const anycl_context *ctx, const char *source, anycl_error *err) {
    anycl_text text = {0};
    anycl_traits_define(ctx->device, ctx->traits, &text);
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

/* Plain sources come here too, as a bundle with no targets, and with the `folders` of their includes. */
static anycl_program *build(anycl_context *ctx, const anycl_bundle *bundle, const char *folders,
                            const char *only_kernel, anycl_error *err) {
    anycl_program *program = anycl_allocate(1, sizeof *program, err);
    if (!program) return NULL;
    program->ctx = ctx;
    program->references = 1;
    program->name = anycl_duplicate(bundle->name, err);
    program->source = anycl_duplicate(bundle->source, err);
    program->options = anycl_duplicate(bundle->options, err);
    program->folders = anycl_duplicate(folders, err);
    if (!anycl_source_is_spirv(bundle->source)) program->text = text_for_device(ctx, bundle->source, err);
    if (!err->code) {
        program->key =
            anycl_hash_string(anycl_device_fingerprint(ctx->device), program->text ? program->text : program->source);
        program->key = anycl_hash_string(program->key, program->options);
        anycl_program_load(program, anycl_bundle_find(bundle, program->key), only_kernel, err);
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
    anycl_text source = {0}, flags = {0}, folders = {0};
    anycl_text_print(&flags, "-cl-kernel-arg-info");
    if (options->build_options && *options->build_options) anycl_text_print(&flags, " %s", options->build_options);
    const char *name = sources[0].name;
    for (size_t i = 0; i < count; i++)
        if (!sources[i].header) name = sources[i].name;
    anycl_program *program = NULL;
    if (anycl_expand_sources(&source, &folders, sources, count, options, err) && anycl_text_get(&flags, err))
        program = build(ctx, &(anycl_bundle){.name = name, .source = source.data, .options = flags.data}, folders.data,
                        options->only_kernel, err);
    anycl_text_free(&source);
    anycl_text_free(&flags);
    anycl_text_free(&folders);
    return program;
}

static bool has_source_options(const anycl_program_options *options) {
    return (options->defines && *options->defines) || (options->include_dirs && *options->include_dirs);
}

static anycl_program *build_module(anycl_context *ctx, const char *name, anycl_bytes module,
                                   const anycl_program_options *options, anycl_error *err) {
    anycl_text source = {0};
    anycl_program *program = NULL;
    const char *flags = options->build_options ? options->build_options : "";
    if (has_source_options(options))
        anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                   "%s is SPIR-V: its defines and include folders were fixed when it was made", name);
    else if (anycl_spirv_to_source(&source, module, name, err))
        program = build(ctx, &(anycl_bundle){.name = name, .source = source.data, .options = flags}, "", NULL, err);
    anycl_text_free(&source);
    return program;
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
    if (anycl_is_spirv(bytes)) {
        program = build_module(ctx, path, bytes, options, err);
    } else if (!anycl_is_bundle(bytes)) {
        if (anycl_check_source_text(path, content, size, err))
            program = build_sources(ctx, &(anycl_source){.name = path, .text = content}, 1, options, err);
    } else if (has_source_options(options) || (options->build_options && *options->build_options)) {
        anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                   "%s is a bundle: its defines, include folders and build options were fixed when it was made", path);
    } else if (anycl_bundle_open(&bundle, bytes, path, err)) {
        program = build(ctx, &bundle, "", options->only_kernel, err);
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
        program = build(ctx, &opened, "", NULL, err);
    anycl_leave(ctx, err);
    return program;
}

anycl_program *anycl_program_from_spirv(anycl_context *ctx, const void *module, size_t size,
                                        const anycl_program_options *options, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!anycl_enter(ctx, err)) return NULL;
    anycl_program_options taken = ANYCL_PROGRAM_OPTIONS_INIT;
    anycl_program *program = NULL;
    if (!module)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the module is NULL");
    else if (anycl_take_options(&taken, options, err))
        program = build_module(ctx, "the module", (anycl_bytes){module, size}, &taken, err);
    anycl_leave(ctx, err);
    return program;
}

anycl_program *anycl_program_copy(anycl_context *ctx, const anycl_program *program, anycl_error *err) {
    if (!anycl_enter(ctx, err)) return NULL;
    anycl_bundle sources = {.name = program->name, .source = program->source, .options = program->options};
    anycl_program *copy = build(ctx, &sources, program->folders, NULL, err);
    anycl_leave(ctx, err);
    return copy;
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
    anycl_program *program = programs[position];
    if (strcmp(program->source, programs[0]->source) != 0 || strcmp(program->options, programs[0]->options) != 0)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the programs of a bundle must have the same sources and options");
    if (program->uncached)
        anycl_fail(err, ANYCL_ERROR_UNSUPPORTED,
                   "%s cannot be bundled: only the compiler can tell which files it includes", program->name);
    for (size_t i = 0; i < position; i++)
        if (anycl_hash_equal(programs[i]->key, program->key)) return;
    if (!anycl_enter(program->ctx, err)) return;
    anycl_text target = {0};
    if (anycl_resolve_all_types(program, err) && anycl_program_encode(program, &target, err))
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
