/* Drivers give a typedef or a struct by name only. A generated kernel asks the compiler for the rest. */
#include "runtime/memory/buffer.h"
#include "runtime/programs/build.h"
#include "runtime/programs/signature.h"
#include <stdlib.h>
#include <string.h>

typedef struct answer {
    uint32_t size, alignment;
    uint32_t builtin; /* one more than the number of the built-in type, or 0 for none */
} answer;

/* Defines ANYCL_BUILTIN(T), which gives answer.builtin. */
static void append_classifier(anycl_text *text, const anycl_context *ctx) {
    bool doubles = anycl_has_extension(&ctx->device->info, "cl_khr_fp64");
    if (doubles) anycl_text_print(text, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
    anycl_text_print(text, "#define ANYCL_BUILTIN(T) (__builtin_types_compatible_p(T, signed char)");
    for (size_t number = 0; number < ANYCL_BUILTIN_TYPES; number++) {
        char name[ANYCL_BUILTIN_NAME_LENGTH];
        anycl_parameter type;
        anycl_builtin_type(number, &type, name);
        /* Vectors of half exist only under an extension; without it they are records, which bind by size. */
        if ((type.type == ANYCL_F64 && !doubles) || (strncmp(name, "half", 4) == 0 && type.width > 1)) continue;
        anycl_text_print(text, " | %zu * __builtin_types_compatible_p(T, %s)", number + 1, name);
    }
    anycl_text_print(text, ")\n");
}

static void append_probe(anycl_text *text, const anycl_context *ctx, const anycl_unresolved *types, size_t count) {
    anycl_text_print(text, "\n#line 1 \"<the sizes of parameters>\"\n");
    append_classifier(text, ctx);
    anycl_text_print(text, "__kernel void anycl_probe(__global uint *anycl_answer) {\n");
    for (size_t i = 0; i < count; i++) {
        anycl_text_print(text, "    *anycl_answer++ = sizeof(__typeof__(%s));\n", types[i].type);
        anycl_text_print(text, "    *anycl_answer++ = __alignof__(__typeof__(%s));\n", types[i].type);
        anycl_text_print(text, "    *anycl_answer++ = ANYCL_BUILTIN(__typeof__(%s));\n", types[i].type);
    }
    anycl_text_print(text, "}\n");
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

bool anycl_probe_types(anycl_context *ctx, const char *text, const char *options, const anycl_unresolved *types,
                       size_t count, anycl_error *err) {
    anycl_text source = {0};
    anycl_text_append(&source, text, strlen(text));
    append_probe(&source, ctx, types, count);
    answer *answers = anycl_allocate(count, sizeof *answers, err);
    cl_program program =
        answers && anycl_text_get(&source, err) ? anycl_build_source(ctx, "probe", source.data, options, err) : NULL;
    if (program) {
        run_probe(ctx, program, answers, count, err);
        clReleaseProgram(program);
    }
    for (size_t i = 0; answers && i < count && !err->code; i++) {
        char name[ANYCL_BUILTIN_NAME_LENGTH];
        if (answers[i].builtin && answers[i].builtin <= ANYCL_BUILTIN_TYPES)
            anycl_builtin_type(answers[i].builtin - 1, types[i].parameter, name);
        types[i].parameter->size = answers[i].size;
        types[i].parameter->alignment = (uint32_t)anycl_max(answers[i].alignment, 1);
    }
    free(answers);
    anycl_text_free(&source);
    return !err->code;
}
