/* Drivers give a typedef or a struct by name only. A generated kernel asks the compiler for the rest. */
#include "runtime/programs/probe.h"
#include "base/array.h"
#include "runtime/memory/buffer.h"
#include "runtime/programs/build.h"
#include "runtime/programs/directive.h"
#include <stdlib.h>
#include <string.h>

#define CACHE_KIND "type"

/* All zeros for a type that has no size. */
typedef struct answer {
    uint32_t size, alignment;
    uint32_t builtin; /* one more than the number of the built-in type, or 0 for none */
} answer;

/* The driver names types as they were after preprocessing, so no macro that is defined by the end of the source may
 * apply to their words. */
static void undefine_words(anycl_text *text, const char *words) {
    for (const char *at = words; *at;) {
        size_t length = strspn(at, ANYCL_WORD_CHARACTERS);
        if (length && (*at < '0' || *at > '9')) anycl_text_print(text, "#undef %.*s\n", (int)length, at);
        at += anycl_max(length, 1);
    }
}

/* Defines ANYCL_BUILTIN(T), which gives answer.builtin. */
static void append_classifier(anycl_text *text, const anycl_context *ctx) {
    bool doubles = anycl_has_extension(&ctx->device->info, "cl_khr_fp64");
    char name[ANYCL_BUILTIN_NAME_LENGTH];
    anycl_parameter type;
    if (doubles) anycl_text_print(text, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
    for (size_t number = 0; number < ANYCL_BUILTIN_TYPES; number++) {
        anycl_builtin_type(number, &type, name);
        undefine_words(text, name);
    }
    anycl_text_print(text, "#define ANYCL_BUILTIN(T) (__builtin_types_compatible_p(T, signed char)");
    for (size_t number = 0; number < ANYCL_BUILTIN_TYPES; number++) {
        anycl_builtin_type(number, &type, name);
        /* Vectors of half exist only under an extension; without it they are records, which bind by size. */
        if ((type.type == ANYCL_F64 && !doubles) || (strncmp(name, "half", 4) == 0 && type.width > 1)) continue;
        anycl_text_print(text, " | %zu * __builtin_types_compatible_p(T, %s)", number + 1, name);
    }
    anycl_text_print(text, ")\n");
}

static void append_probe(anycl_text *text, const anycl_context *ctx, char *const *types, size_t count) {
    anycl_text_print(text, "\n#line 1 \"<the sizes of parameters>\"\n");
    append_classifier(text, ctx);
    for (size_t i = 0; i < count; i++) undefine_words(text, types[i]);
    anycl_text_print(text, "__kernel void anycl_probe(__global unsigned *anycl_answer) {\n");
    for (size_t i = 0; i < count; i++) {
        anycl_text_print(text, "    *anycl_answer++ = sizeof(__typeof__(%s));\n", types[i]);
        anycl_text_print(text, "    *anycl_answer++ = __alignof__(__typeof__(%s));\n", types[i]);
        anycl_text_print(text, "    *anycl_answer++ = ANYCL_BUILTIN(__typeof__(%s));\n", types[i]);
    }
    anycl_text_print(text, "}\n");
}

/* NULL with no error if the compiler rejects the probe, which it does if any of the types has no size. */
static cl_program build_probe(const anycl_program *program, char *const *types, size_t count, anycl_error *err) {
    anycl_context *ctx = program->ctx;
    anycl_text source = {0};
    anycl_text_append(&source, program->text, strlen(program->text));
    append_probe(&source, ctx, types, count);
    char *users_log = ctx->build_log;
    ctx->build_log = NULL;
    anycl_text_get(&source, err);
    cl_program probe = anycl_build_source(ctx, "probe", source.data, program->options, err);
    if (ctx->build_log && strstr(ctx->build_log, "error")) *err = (anycl_error){0};
    free(ctx->build_log);
    ctx->build_log = users_log;
    anycl_text_free(&source);
    return probe;
}

static void run_probe(anycl_context *ctx, cl_program program, answer *answers, size_t count, anycl_error *err) {
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, "anycl_probe", &status);
    if (!anycl_check_status(status, "creating a kernel", err)) return;
    anycl_buffer *buffer = anycl_scratch_records(ctx, sizeof *answers, count, err);
    if (buffer && anycl_check_status(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer->storage->memory),
                                     "setting a kernel's argument", err)) {
        const size_t one = 1;
        cl_event *event =
            anycl_queue_begin(ctx->queue, &(anycl_operation){.name = "probe", .phase = ANYCL_PHASE_BUILD});
        anycl_queue_end(ctx->queue, clEnqueueNDRangeKernel(ctx->queue->cl, kernel, 1, NULL, &one, &one, 0, NULL, event),
                        err);
        anycl_read(buffer, answers, count, err);
    }
    anycl_buffer_free(buffer);
    clReleaseKernel(kernel);
}

/* Fills in the zeroed `answers`. Types that have no size are found by halving the list. */
static void ask_compiler(const anycl_program *program, char *const *types, answer *answers, size_t count,
                         anycl_error *err) {
    cl_program probe = build_probe(program, types, count, err);
    if (probe) {
        run_probe(program->ctx, probe, answers, count, err);
        clReleaseProgram(probe);
    } else if (count > 1 && !err->code) {
        size_t half = count / 2;
        ask_compiler(program, types, answers, half, err);
        ask_compiler(program, types + half, answers + half, count - half, err);
    }
}

static void describe(anycl_parameter *parameter, const answer *found) {
    char name[ANYCL_BUILTIN_NAME_LENGTH];
    if (found->builtin && found->builtin <= ANYCL_BUILTIN_TYPES)
        anycl_builtin_type(found->builtin - 1, parameter, name);
    parameter->size = found->size;
    parameter->alignment = (uint32_t)anycl_max(found->alignment, 1);
}

/* Resolves the parameters of this type in all of the program's kernels. */
static void apply_answer(const anycl_program *program, const char *type, const answer *found) {
    for (size_t i = 0; i < program->signatures.count; i++) {
        const anycl_entry_point *entry = &program->signatures.kernels[i];
        for (size_t index = 0; index < entry->signature.parameter_count; index++) {
            if (!entry->unresolved[index] || strcmp(entry->unresolved[index], type) != 0) continue;
            describe(&entry->parameters[index], found);
            free(entry->unresolved[index]);
            entry->unresolved[index] = NULL;
        }
    }
}

static bool apply_cached_answer(const anycl_program *program, const char *type) {
    size_t size = 0;
    answer *found = anycl_cache_load(&program->ctx->cache, CACHE_KIND, anycl_hash_string(program->key, type), &size);
    bool usable = found && size == sizeof *found;
    if (usable) apply_answer(program, type, found);
    free(found);
    return usable;
}

/* The types to ask about, each once. It owns them. */
typedef ANYCL_ARRAY(char *) type_list;

static void add_question(type_list *types, const anycl_program *program, const char *type, anycl_error *err) {
    for (size_t i = 0; i < types->count; i++)
        if (strcmp(types->items[i], type) == 0) return;
    char *copy = anycl_duplicate(type, err);
    if (!copy || apply_cached_answer(program, copy) || !ANYCL_APPEND(types, copy, err)) free(copy);
}

static bool resolve(const anycl_program *program, const anycl_entry_point *entries, size_t count, anycl_error *err) {
    type_list types = {0};
    for (const anycl_entry_point *entry = entries; entry < entries + count; entry++)
        for (size_t index = 0; index < entry->signature.parameter_count; index++)
            if (entry->unresolved[index]) add_question(&types, program, entry->unresolved[index], err);
    answer *answers = types.count ? anycl_allocate(types.count, sizeof *answers, err) : NULL;
    if (answers) ask_compiler(program, types.items, answers, types.count, err);
    for (size_t i = 0; answers && i < types.count && !err->code; i++) {
        apply_answer(program, types.items[i], &answers[i]);
        anycl_cache_store(&program->ctx->cache, CACHE_KIND, anycl_hash_string(program->key, types.items[i]),
                          &answers[i], sizeof *answers, &(anycl_error){0});
    }
    for (size_t i = 0; i < types.count; i++) free(types.items[i]);
    free((void *)types.items);
    free(answers);
    return !err->code;
}

bool anycl_has_unresolved_types(const anycl_entry_point *entry) {
    for (size_t index = 0; index < entry->signature.parameter_count; index++)
        if (entry->unresolved[index]) return true;
    return false;
}

bool anycl_resolve_types(const anycl_program *program, const anycl_entry_point *entry, anycl_error *err) {
    return resolve(program, entry, 1, err);
}

bool anycl_resolve_all_types(const anycl_program *program, anycl_error *err) {
    return resolve(program, program->signatures.kernels, program->signatures.count, err);
}
