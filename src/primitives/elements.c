/* Preambles and argument checks that the primitives share. */
#include "primitives/elements.h"

/* Local memory for a kernel's single words, and for what a driver adds. */
enum { VECTOR_BYTES = 16, MAX_LANES = 4, SPARE_LOCAL_BYTES = 64 };

uint32_t anycl_lanes(size_t element_size) {
    return element_size < VECTOR_BYTES && VECTOR_BYTES % element_size == 0
               ? (uint32_t)anycl_min(VECTOR_BYTES / element_size, MAX_LANES)
               : 1;
}

static void define_scalar(anycl_text *source, anycl_type type) {
    static const char *const limits[][2] = {
        [ANYCL_I8] = {"CHAR_MIN", "CHAR_MAX"}, [ANYCL_I16] = {"SHRT_MIN", "SHRT_MAX"},
        [ANYCL_I32] = {"INT_MIN", "INT_MAX"},  [ANYCL_I64] = {"LONG_MIN", "LONG_MAX"},
        [ANYCL_U8] = {"0", "UCHAR_MAX"},       [ANYCL_U16] = {"0", "USHRT_MAX"},
        [ANYCL_U32] = {"0", "UINT_MAX"},       [ANYCL_U64] = {"0", "ULONG_MAX"},
        [ANYCL_F32] = {"-INFINITY", "NAN"},    [ANYCL_F64] = {"-INFINITY", "NAN"}};
    anycl_text_print(
        source,
        "#define ELEMENT %s\ntypedef ELEMENT element;\n#define LEAST ((element)%s)\n#define GREATEST ((element)%s)\n",
        anycl_type_cl_name(type), limits[type][0], limits[type][1]);
}

static void define_element(anycl_text *source, const anycl_tiled_spec *spec) {
    size_t size = spec->element_size;
    if (spec->type != ANYCL_RECORD) {
        define_scalar(source, spec->type);
    } else if (!spec->definitions) {
        bool words = size % 4 == 0;
        anycl_text_print(source, "typedef struct { %s parts[%zu]; } element;\n", words ? "uint" : "uchar",
                         words ? size / 4 : size);
    }
    if (spec->definitions)
        anycl_text_print(
            source,
            "#line 1 \"definitions\"\n%s\n\n"
            "typedef char element_must_have_the_size_of_the_buffers_elements[sizeof(element) == %zu ? 1 : -1];\n",
            spec->definitions, size);
    uint32_t lanes = anycl_lanes(size);
    static const char *const words[] = {[4] = "uint", [8] = "uint2", [16] = "uint4"};
    anycl_text_print(source, "#define IS_FLOAT %d\n#define LANES %u\n#define RAW %s\n", anycl_type_is_float(spec->type),
                     lanes, lanes == 1 ? "element" : words[lanes * size]);
}

anycl_tiled anycl_tiled_get(anycl_context *ctx, anycl_tiled_spec *spec, anycl_error *err) {
    uint32_t group = 1, vectors = anycl_tuned(ctx, spec->vectors);
    if (spec->element_size > VECTOR_BYTES)
        vectors = (uint32_t)anycl_max(1, (uint64_t)vectors * VECTOR_BYTES / spec->element_size);
    if (ctx->traits->shape == ANYCL_SHAPE_GPU) {
        enum { MAX_HELD_VECTORS = 32 };
        group = (uint32_t)anycl_min(anycl_tuned(ctx, spec->group), ctx->traits->max_group);
        vectors = (uint32_t)anycl_min(vectors, MAX_HELD_VECTORS);
        while (group > 1 && group * (vectors * spec->local_per_vector + spec->local_per_item) + SPARE_LOCAL_BYTES >
                                ctx->traits->local_mem) {
            if (vectors > 2)
                vectors -= 2;
            else
                group /= 2;
        }
    } else {
        /* A tile is then a whole number of vectors of 16 elements, and so starts as aligned as its buffer. */
        vectors = (uint32_t)anycl_divide_up(vectors, 16) * 16;
    }
    anycl_text source = {0};
    define_element(&source, spec);
    const char *own = anycl_text_get(&spec->preamble, err);
    anycl_text_print(&source, "#define VECTORS %u\n%s", vectors, own ? own : "");
    char limit[ANYCL_OPTIONS_LENGTH];
    const char *options = spec->registers ? anycl_register_options(ctx, spec->registers, group, limit) : NULL;
    anycl_module *module =
        anycl_module_get(ctx, &(anycl_module_spec){spec->file, anycl_text_get(&source, err), options, group}, err);
    anycl_text_free(&source);
    anycl_text_free(&spec->preamble);
    ctx->last_tile = (uint64_t)anycl_module_group(module) * vectors * anycl_lanes(spec->element_size);
    return (anycl_tiled){module, ctx->last_tile};
}

void anycl_define_op(anycl_text *preamble, anycl_op op) {
    static const char *const definitions[] = {
        [ANYCL_SUM] = "OP_SUM\n#define IDENTITY ((element)0)",
        [ANYCL_MIN] = "OP_MIN\n#define IDENTITY GREATEST",
        [ANYCL_MAX] = "OP_MAX\n#define IDENTITY LEAST",
        [ANYCL_ARGMIN] = "OP_MIN\n#define IDENTITY GREATEST\n#define BEATS(a, b) IS_LESS(a, b)",
        [ANYCL_ARGMAX] = "OP_MAX\n#define IDENTITY LEAST\n#define BEATS(a, b) IS_LESS(b, a)",
    };
    anycl_text_print(preamble, "#define COMBINE %s\n", definitions[op]);
}

bool anycl_check_elements(const anycl_buffer *buffer, const char *what, anycl_error *err) {
    if (buffer->element_size > ANYCL_MAX_RECORD_BYTES)
        return anycl_fail(err, ANYCL_ERROR_LIMIT, "%s takes records of up to %d bytes, not %zu", what,
                          ANYCL_MAX_RECORD_BYTES, buffer->element_size);
    if (buffer->type == ANYCL_F64) anycl_require_fp64(buffer->ctx, "work on f64 elements", err);
    return !err->code;
}

bool anycl_check_output(const anycl_buffer *input, const anycl_buffer *output, const char *role, anycl_error *err) {
    if (!anycl_buffer_expect(input->ctx, output, role, input->type, input->count, err)) return false;
    if (input->element_size != output->element_size)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s must have records of %zu bytes, not %zu", role,
                          input->element_size, output->element_size);
    return anycl_buffers_same_or_disjoint(input, output, err);
}

bool anycl_check_flags(const anycl_buffer *input, const anycl_buffer *flags, const char *role, anycl_error *err) {
    return anycl_buffer_expect(input->ctx, flags, role, anycl_buffer_type(flags) == ANYCL_I8 ? ANYCL_I8 : ANYCL_U8,
                               input->count, err);
}

bool anycl_check_apart(const anycl_buffer *a, const anycl_buffer *b, const char *roles, anycl_error *err) {
    if (!err->code && a && b && anycl_buffers_overlap(a, b))
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s overlap, and must be disjoint", roles);
    return !err->code;
}
