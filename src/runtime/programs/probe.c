/* Drivers give a typedef or a struct by name only. A generated kernel asks the compiler for the rest. */
#include "runtime/programs/probe.h"
#include "base/array.h"
#include "runtime/memory/buffer.h"
#include "runtime/programs/build.h"
#include "runtime/programs/declaration.h"
#include <stdlib.h>
#include <string.h>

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

/* The condition, for the preprocessor, on which a built-in type exists. */
static const char *condition_for(const anycl_parameter *type) {
    if (type->exact_type == ANYCL_F16 && type->width > 1) return "defined(cl_khr_fp16)";
    if (type->type != ANYCL_RECORD) return "1";
    if (type->size == 4) return "__OPENCL_C_VERSION__ >= 200";
    return "__OPENCL_C_VERSION__ >= 200 && defined(cl_khr_int64_base_atomics) && "
           "defined(cl_khr_int64_extended_atomics)";
}

static void enable_extensions(anycl_text *text, bool doubles) {
    static const char *const optional[] = {"cl_khr_fp16", "cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"};
    if (doubles) anycl_text_print(text, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
    for (size_t i = 0; i < ANYCL_COUNT_OF(optional); i++)
        anycl_text_print(text, "#ifdef %s\n#pragma OPENCL EXTENSION %s : enable\n#endif\n", optional[i], optional[i]);
}

void anycl_probe_begin(anycl_text *text, const anycl_context *ctx) {
    bool doubles = anycl_has_extension(&ctx->device->info, "cl_khr_fp64");
    anycl_text_print(text, "\n#line 1 \"<the types of parameters>\"\n");
    if (ctx->device->unlisted_halves) anycl_text_print(text, "#undef cl_khr_fp16\n#define cl_khr_fp16 1\n");
    enable_extensions(text, doubles);
    for (size_t number = 0; number < ANYCL_BUILTIN_TYPES; number++) {
        char name[ANYCL_BUILTIN_NAME_LENGTH];
        anycl_parameter type;
        anycl_builtin_type(number, &type, name);
        undefine_words(text, name);
        anycl_text_print(text,
                         "#if %s\n#define ANYCL_IS_%zu(T) __builtin_types_compatible_p(T, %s)\n"
                         "#else\n#define ANYCL_IS_%zu(T) 0\n#endif\n",
                         type.exact_type == ANYCL_F64 && !doubles ? "0" : condition_for(&type), number, name, number);
    }
    anycl_text_print(text, "#define ANYCL_BUILTIN(T) (__builtin_types_compatible_p(T, signed char)");
    for (size_t number = 0; number < ANYCL_BUILTIN_TYPES; number++)
        anycl_text_print(text, " | %zu * ANYCL_IS_%zu(T)", number + 1, number);
    anycl_text_print(text, ")\n");
}

static void append_probe(anycl_text *text, const anycl_context *ctx, char *const *types, size_t count) {
    anycl_probe_begin(text, ctx);
    for (size_t i = 0; i < count; i++) undefine_words(text, types[i]);
    anycl_text_print(text, "__kernel void anycl_probe(__global unsigned *anycl_answer) {\n");
    for (size_t i = 0; i < count; i++) {
        anycl_text_print(text, "    *anycl_answer++ = sizeof(__typeof__(%s));\n", types[i]);
        anycl_text_print(text, "    *anycl_answer++ = __alignof__(__typeof__(%s));\n", types[i]);
        anycl_text_print(text, "    *anycl_answer++ = ANYCL_BUILTIN(__typeof__(%s));\n", types[i]);
    }
    anycl_text_print(text, "}\n");
}

/* NULL with no error if the compiler rejects the probe. */
static cl_program build_probe(const anycl_program *program, const anycl_text *source, anycl_error *err) {
    anycl_context *ctx = program->ctx;
    if (err->code || !anycl_text_get(source, err)) return NULL;
    anycl_text whole = {0};
    if (ctx->device->binary_compiles_all) anycl_omit_kernels(&whole, "anycl_probe");
    anycl_text_append(&whole, source->data, source->length);
    cl_program probe = anycl_text_get(&whole, err)
                           ? anycl_try_source(ctx, "probe", whole.data, program->options, &(anycl_error){0}, err)
                           : NULL;
    anycl_text_free(&whole);
    return probe;
}

static void launch_probe(anycl_context *ctx, cl_program program, void *answers, size_t bytes, anycl_error *err) {
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, "anycl_probe", &status);
    if (!anycl_check_status(status, "creating a kernel", err)) return;
    anycl_buffer *buffer = anycl_scratch(ctx, ANYCL_U8, bytes, err);
    if (buffer && anycl_check_status(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer->storage->memory),
                                     "setting a kernel's argument", err)) {
        const size_t one = 1;
        cl_event *event =
            anycl_queue_begin(ctx->queue, &(anycl_operation){.name = "probe", .phase = ANYCL_PHASE_BUILD});
        anycl_queue_end(ctx->queue, clEnqueueNDRangeKernel(ctx->queue->cl, kernel, 1, NULL, &one, &one, 0, NULL, event),
                        err);
        anycl_read(buffer, answers, bytes, err);
    }
    anycl_buffer_free(buffer);
    clReleaseKernel(kernel);
}

bool anycl_probe_run(const anycl_program *program, const anycl_text *source, void *answers, size_t bytes,
                     anycl_error *err) {
    cl_program probe = build_probe(program, source, err);
    if (!probe) return false;
    launch_probe(program->ctx, probe, answers, bytes, err);
    clReleaseProgram(probe);
    return !err->code;
}

/* Fills in the zeroed `answers`. The compiler rejects a probe in which any type has no size, so those are found by
 * halving the list. */
static void ask_compiler(const anycl_program *program, char *const *types, answer *answers, size_t count,
                         anycl_error *err) {
    anycl_text source = {0};
    anycl_text_append(&source, program->text, strlen(program->text));
    append_probe(&source, program->ctx, types, count);
    bool answered = anycl_probe_run(program, &source, answers, count * sizeof *answers, err);
    anycl_text_free(&source);
    if (answered || count == 1 || err->code) return;
    size_t half = count / 2;
    ask_compiler(program, types, answers, half, err);
    ask_compiler(program, types + half, answers + half, count - half, err);
}

static void describe(anycl_parameter *parameter, const char *type, const answer *found) {
    char name[ANYCL_BUILTIN_NAME_LENGTH];
    if (found->builtin && found->builtin <= ANYCL_BUILTIN_TYPES)
        anycl_builtin_type(found->builtin - 1, parameter, name);
    if (type[strlen(type) - 1] == '*' && found->size == sizeof(uint64_t)) parameter->exact_type = ANYCL_I64;
    parameter->size = found->size;
    parameter->alignment = (uint32_t)anycl_max(found->alignment, 1);
}

/* A compiler cannot be asked about images and samplers in every version of the language, so the source is read. */
static void describe_opaque(const anycl_program *program, anycl_parameter *parameter, const char *type,
                            anycl_error *err) {
    anycl_span name = anycl_underlying_name(program->text, type, err);
    bool bindable = !program->ctx->device->garbles_typedefs;
    if (anycl_span_is(name, "sampler_t")) {
        parameter->kind = bindable ? ANYCL_PARAMETER_SAMPLER : ANYCL_PARAMETER_OTHER;
        parameter->size = 0;
    }
    for (anycl_image_kind kind = ANYCL_IMAGE_1D; bindable && kind <= ANYCL_IMAGE_2D_ARRAY_DEPTH; kind++)
        if (anycl_span_is(name, anycl_image_type_name(kind))) parameter->image = kind;
}

/* Resolves the parameters of this type in all of the program's kernels. */
static void apply_answer(const anycl_program *program, const char *type, const answer *found, anycl_error *err) {
    bool may_be_opaque = !found->builtin && found->size <= sizeof(uint64_t);
    for (size_t i = 0; i < program->signatures.count; i++) {
        const anycl_entry_point *entry = &program->signatures.kernels[i];
        for (size_t index = 0; index < entry->signature.parameter_count; index++) {
            if (!entry->unresolved[index] || strcmp(entry->unresolved[index], type) != 0) continue;
            anycl_parameter *parameter = &entry->parameters[index];
            if (parameter->kind != ANYCL_PARAMETER_OTHER) describe(parameter, type, found);
            if (parameter->kind == ANYCL_PARAMETER_OTHER || (parameter->kind == ANYCL_PARAMETER_VALUE && may_be_opaque))
                describe_opaque(program, parameter, type, err);
            free(entry->unresolved[index]);
            entry->unresolved[index] = NULL;
        }
    }
}

static bool apply_cached_answer(const anycl_program *program, const char *type, anycl_error *err) {
    size_t size = 0;
    answer *found =
        anycl_cache_load(&program->ctx->cache, ANYCL_CACHE_TYPE, anycl_hash_string(program->key, type), &size);
    bool usable = found && size == sizeof *found;
    if (usable) apply_answer(program, type, found, err);
    free(found);
    return usable;
}

/* The types to ask about, each once. It owns them. */
typedef ANYCL_ARRAY(char *) type_list;

static void add_question(type_list *types, const anycl_program *program, const char *type, anycl_error *err) {
    for (size_t i = 0; i < types->count; i++)
        if (strcmp(types->items[i], type) == 0) return;
    char *copy = anycl_duplicate(type, err);
    if (!copy || apply_cached_answer(program, copy, err) || !ANYCL_APPEND(types, copy, err)) free(copy);
}

static bool resolve(const anycl_program *program, const anycl_entry_point *entries, size_t count, anycl_error *err) {
    type_list types = {0};
    for (const anycl_entry_point *entry = entries; entry < entries + count; entry++)
        for (size_t index = 0; index < entry->signature.parameter_count; index++)
            if (entry->unresolved[index]) add_question(&types, program, entry->unresolved[index], err);
    answer *answers = types.count ? anycl_allocate(types.count, sizeof *answers, err) : NULL;
    if (answers) ask_compiler(program, types.items, answers, types.count, err);
    for (size_t i = 0; answers && i < types.count && !err->code; i++) {
        apply_answer(program, types.items[i], &answers[i], err);
        anycl_cache_store(&program->ctx->cache, ANYCL_CACHE_TYPE, anycl_hash_string(program->key, types.items[i]),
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
