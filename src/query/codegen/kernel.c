/* Putting a generated kernel's source together, passing its arguments and launching it. */
#include "query/codegen/kernel.h"
#include "base/types.h"
#include <stdlib.h>
#include <string.h>

enum {
    ARGUMENT_CONSTANTS = 24, /* a GPU reads arguments for free; further constants go in the pool */
    PREFERRED_BUFFERS = 40,  /* these and the constants fit the 1024 bytes that every device allows */
    MAX_BUFFERS = 240,
    OTHER_ARGUMENT_BYTES = 336, /* the constants, a skeleton's own, the packed columns, and a last output */
    BUFFER_ARGUMENT_BYTES = 16,
    PACKED_ALIGNMENT = 128,
    /* The time to compile grows faster than a kernel does. These count its variables. */
    LARGE_KERNEL = 300, /* a larger one is not unrolled */
    FULL_KERNEL = 1000, /* it takes no further outputs */
    LARGEST_KERNEL = 8000
};

const char anycl_mask_all[] = "ALL", anycl_mask_none[] = "NONE";

const char *anycl_sql_kernel_print(sql_kernel *kernel, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = anycl_arena_format(&kernel->arena, kernel->err, format, arguments);
    va_end(arguments);
    return text ? text : "";
}

const char *anycl_sql_kernel_define(sql_kernel *kernel, const char *compute_type, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *value = anycl_arena_format(&kernel->arena, kernel->err, format, arguments);
    va_end(arguments);
    const char *name = anycl_sql_kernel_print(kernel, "v%zu", kernel->variable_count++);
    if (value) anycl_text_print(&kernel->functions, "    const %sv %s = %s;\n", compute_type, name, value);
    return name;
}

/* On a device without fp64, doubles can still be copied and selected as ulongs. */
const char *anycl_sql_kernel_storage_type(const sql_kernel *kernel, anycl_data_type type) {
    return type == TYPE_F64 && !kernel->ctx->traits->fp64 ? "ulong" : anycl_type_cl_name(anycl_data_type_storage(type));
}

const char *anycl_sql_kernel_compute_type(const sql_kernel *kernel, anycl_data_type type) {
    return anycl_data_type_size(type) < 4 ? "int" : anycl_sql_kernel_storage_type(kernel, type);
}

static size_t add_argument(sql_kernel *kernel, anycl_argument argument) {
    anycl_argument *arguments =
        anycl_arena_grow(&kernel->arena, kernel->arguments, kernel->argument_count, sizeof argument, kernel->err);
    if (!arguments) return 0;
    kernel->arguments = arguments;
    arguments[kernel->argument_count] = argument;
    return kernel->argument_count++;
}

static void count_buffer(sql_kernel *kernel) {
    if (kernel->buffer_count++ == MAX_BUFFERS)
        anycl_fail(kernel->err, ANYCL_ERROR_LIMIT, "one expression can read %d columns, a nullable one counting twice",
                   MAX_BUFFERS - 3);
}

static size_t add_buffer(sql_kernel *kernel, const char *element, const char *name, const anycl_buffer *buffer) {
    const char *comma = kernel->argument_count ? ", \\\n    " : "";
    anycl_text_print(&kernel->members, "    global %s *%s;\n", element, name);
    anycl_text_print(&kernel->parameters, "%sglobal %s *restrict %s, ulong %s_first", comma, element, name, name);
    anycl_text_print(&kernel->initializers, "%s%s + %s_first", comma, name, name);
    return add_argument(kernel, ANYCL_BUFFER(buffer));
}

size_t anycl_sql_kernel_buffer(sql_kernel *kernel, const char *element, const char *name, const anycl_buffer *buffer) {
    count_buffer(kernel);
    return add_buffer(kernel, element, name, buffer);
}

/* OpenCL promises room for only 1024 bytes of arguments. The columns that do not fit a device's room are copied into
 * one buffer, one after another, each with `packed_rows` elements. */
static void add_packed_column(sql_kernel *kernel, const char *element, const char *name, const anycl_buffer *buffer) {
    if (!kernel->packed.count) {
        kernel->packed_argument = add_buffer(kernel, "const uchar", "packed", NULL);
        kernel->packed_rows = anycl_divide_up(kernel->task->table->rows, PACKED_ALIGNMENT) * PACKED_ALIGNMENT;
        anycl_text_print(&kernel->parameters, ", \\\n    ulong packed_rows");
        add_argument(kernel, ANYCL_BYTES(&kernel->packed_rows, sizeof kernel->packed_rows));
    }
    count_buffer(kernel);
    anycl_text_print(&kernel->members, "    global %s *%s;\n", element, name);
    anycl_text_print(&kernel->initializers, ", \\\n    (global %s *)(packed + packed_first + %zu * packed_rows)",
                     element, kernel->packed_row_bytes);
    kernel->packed_row_bytes += buffer->element_size;
    (void)ANYCL_APPEND(&kernel->packed, buffer, kernel->err);
}

static void pack_columns(sql_kernel *kernel) {
    if (!kernel->packed.count) return;
    anycl_buffer *all =
        anycl_scratch(kernel->ctx, ANYCL_U8, kernel->packed_rows * kernel->packed_row_bytes, kernel->err);
    if (!all) return;
    kernel->arguments[kernel->packed_argument].buffer = kernel->packed_buffer = all;
    uint64_t offset = 0;
    for (size_t i = 0; i < kernel->packed.count; i++) {
        anycl_buffer column = *kernel->packed.items[i], place = column;
        place.storage = all->storage;
        place.first = offset / column.element_size;
        anycl_copy(&column, &place, kernel->err);
        offset += kernel->packed_rows * column.element_size;
    }
}

void *anycl_sql_kernel_table(sql_kernel *kernel, size_t bytes, size_t *start) {
    size_t words = anycl_max(1, anycl_divide_up(bytes, sizeof(uint64_t)));
    *start = kernel->pool.count;
    if (!ANYCL_RESERVE(&kernel->pool, *start + words, kernel->err)) return NULL;
    kernel->pool.count += words;
    return memset(kernel->pool.items + *start, 0, words * sizeof(uint64_t));
}

const sql_node *anycl_sql_kernel_resolve(const sql_kernel *kernel, const sql_node *node) {
    return kernel->task->projection && node->defined_as ? node->defined_as : node;
}

/* The pool holds the scalar constants before the lookup tables, whose lengths depend on the data. That keeps the index
 * of each constant, and so the source, independent of the data. */
const char *anycl_sql_kernel_scalar(sql_kernel *kernel, uint64_t value) {
    if (kernel->arm) {
        bool added = ANYCL_APPEND(&kernel->arm->constants, value, kernel->err);
        return added ? anycl_sql_kernel_print(kernel, "record[%zu]", kernel->arm->constants.count - 1) : "";
    }
    size_t index = kernel->constants.count;
    uint64_t *own = anycl_arena_take(&kernel->arena, 1, sizeof value, kernel->err);
    if (!own || !ANYCL_APPEND(&kernel->constants, *own = value, kernel->err)) return "";
    if (index >= ARGUMENT_CONSTANTS) return anycl_sql_kernel_print(kernel, "arguments->pool[%zu]", index);
    anycl_text_print(&kernel->members, "    ulong constant%zu;\n", index);
    anycl_text_print(&kernel->parameters, ", \\\n    ulong constant%zu", index);
    anycl_text_print(&kernel->initializers, ", \\\n    constant%zu", index);
    add_argument(kernel, ANYCL_BYTES(own, sizeof value));
    return anycl_sql_kernel_print(kernel, "arguments->constant%zu", index);
}

static void load(sql_kernel *kernel, const char *name, anycl_data_type type, const anycl_buffer *buffer) {
    const char *stored = anycl_sql_kernel_storage_type(kernel, type);
    const char *element = anycl_sql_kernel_print(kernel, "const %s", stored);
    if (OTHER_ARGUMENT_BYTES + (kernel->buffer_count + 1) * BUFFER_ARGUMENT_BYTES <=
        kernel->ctx->device->max_argument_bytes)
        anycl_sql_kernel_buffer(kernel, element, name, buffer);
    else
        add_packed_column(kernel, element, name, buffer);
    anycl_text_print(&kernel->inputs, "    %sv %s;\n", anycl_sql_kernel_compute_type(kernel, type), name);
    anycl_text_print(&kernel->loads, "    inputs->%s = load_%s(arguments->%s, row, count)%s;\n", name, stored, name,
                     type == TYPE_BOOLEAN ? " != 0" : "");
    kernel->row_bytes += buffer->element_size;
    uintptr_t base = buffer->storage->zero_copy ? (uintptr_t)buffer->storage->wrapped : 0;
    kernel->unaligned |= (base + anycl_buffer_offset(buffer)) % (kernel->lanes * buffer->element_size) != 0;
}

sql_term anycl_sql_kernel_column(sql_kernel *kernel, size_t position) {
    const anycl_device_column *column = kernel->task->table->columns.items[position];
    const anycl_buffer *valid = column->public.valid;
    if (!kernel->column_numbers[position]) {
        size_t number = kernel->column_numbers[position] = ++kernel->column_count;
        const char *role = anycl_sql_kernel_print(kernel, "the column %.200s", column->public.name);
        anycl_buffer_check(kernel->ctx, column->public.values, role, kernel->err);
        if (valid) anycl_buffer_check(kernel->ctx, valid, role, kernel->err);
        load(kernel, anycl_sql_kernel_print(kernel, "column%zu", number), column->type, column->public.values);
        if (valid) load(kernel, anycl_sql_kernel_print(kernel, "valid%zu", number), TYPE_BOOLEAN, valid);
    }
    size_t number = kernel->column_numbers[position];
    return (sql_term){anycl_sql_kernel_print(kernel, "inputs->column%zu", number),
                      valid ? anycl_sql_kernel_print(kernel, "inputs->valid%zu", number) : anycl_mask_all,
                      anycl_mask_none, column->dictionary};
}

void anycl_sql_kernel_start(sql_kernel *kernel, const sql_task *task, anycl_error *err) {
    anycl_context *ctx = task->table->ctx;
    *kernel = (sql_kernel){task, ctx, err, .lanes = ctx->traits->shape == ANYCL_SHAPE_CPU ? 16 : 4};
    kernel->notes = anycl_arena_take(&kernel->arena, task->place.plan->node_count, sizeof(sql_note), err);
    kernel->column_numbers = anycl_arena_take(&kernel->arena, task->table->columns.count, sizeof(size_t), err);
    anycl_sql_kernel_buffer(kernel, "const ulong", "pool", NULL);
}

void anycl_sql_kernel_begin_evaluate(sql_kernel *kernel) {
    for (uint32_t id = 0; kernel->notes && id < kernel->task->place.plan->node_count; id++)
        kernel->notes[id].term = (sql_term){0};
    anycl_text_print(
        &kernel->functions,
        "ANYCL_INLINE query_results query_evaluate(const query_arguments *arguments, const query_inputs *inputs,\n"
        "                                          intv kept, intv *failed) {\n    query_results results;\n");
}

void anycl_sql_kernel_end_evaluate(sql_kernel *kernel, const char *failed) {
    kernel->can_fail |= failed != anycl_mask_none;
    anycl_text_print(&kernel->functions, "    *failed = %s;\n    return results;\n}\n\n", failed);
}

bool anycl_sql_kernel_is_full(const sql_kernel *kernel) {
    return kernel->buffer_count >= PREFERRED_BUFFERS || kernel->variable_count >= FULL_KERNEL;
}

uint32_t anycl_sql_kernel_group(const sql_kernel *kernel) {
    return kernel->ctx->traits->shape == ANYCL_SHAPE_CPU ? 1 : anycl_tuned(kernel->ctx, ANYCL_TUNE_QUERY_GROUP);
}

/* How many vectors a work-item loads at once. On a GPU the tunable is for rows of 8 bytes; wider rows need fewer. */
static uint32_t vectors_in_flight(const sql_kernel *kernel) {
    enum { MOST = 8 };
    if (kernel->variable_count > LARGE_KERNEL) return 0;
    if (kernel->ctx->traits->shape == ANYCL_SHAPE_CPU) return 1;
    uint64_t bytes = 8 * (uint64_t)anycl_tuned(kernel->ctx, ANYCL_TUNE_QUERY_VECTORS);
    uint64_t wanted = anycl_divide_up(bytes, anycl_max(kernel->row_bytes, 4));
    return (uint32_t)anycl_min(anycl_min(wanted, MOST), LARGE_KERNEL / anycl_max(kernel->variable_count, 1));
}

static void append_part(anycl_text *source, const char *before, const anycl_text *part, const char *after) {
    anycl_text_append(source, before, strlen(before));
    anycl_text_append(source, part->data, part->length);
    anycl_text_append(source, after, strlen(after));
    source->failed |= part->failed;
}

static void write_source(const sql_kernel *kernel, uint32_t vectors, anycl_text *source) {
    anycl_text_print(source, "#define QUERY_LANES %u\n#define QUERY_VECTORS %u\n#define QUERY_ALIGNED %d\n",
                     kernel->lanes, vectors, kernel->ctx->traits->shape == ANYCL_SHAPE_GPU && !kernel->unaligned);
    anycl_text_print(source, "#define QUERY_CONSTANTS %zu\n#define QUERY_EXACT_DIVIDE %d\n", kernel->constants.count,
                     kernel->ctx->device->exact_f32_divide);
    append_part(source, "", &kernel->defines, "#include \"anycl/query/operations.cl\"\n\n");
    append_part(source, "#define QUERY_PARAMETERS \\\n    ", &kernel->parameters, "\n");
    append_part(source, "#define QUERY_ARGUMENTS { \\\n    ", &kernel->initializers, "}\n\n");
    append_part(source, "typedef struct {\n", &kernel->members, "} query_arguments;\n\n");
    append_part(source, kernel->inputs.length ? "typedef struct {\n" : "typedef struct {\n    int unused;\n",
                &kernel->inputs, "} query_inputs;\n\n");
    append_part(source, "typedef struct {\n", &kernel->results, "} query_results;\n\n");
    /* Returning the struct would copy it, and Mesa's compiler garbles the copy where there is padding between columns.
     */
    append_part(source,
                "ANYCL_INLINE void query_load(query_inputs *inputs, const query_arguments *arguments, ulong row,\n"
                "                             uint count) {\n",
                &kernel->loads, "}\n\n");
    append_part(source, "", &kernel->functions, "");
}

static void upload_pool(sql_kernel *kernel) {
    size_t scalars = kernel->constants.count, tables = kernel->pool.count;
    if (scalars <= ARGUMENT_CONSTANTS && tables == 0) return;
    kernel->arguments[0].buffer = kernel->pool_buffer =
        anycl_scratch(kernel->ctx, ANYCL_U64, scalars + tables, kernel->err);
    if (!kernel->pool_buffer) return;
    anycl_buffer rest = anycl_buffer_range(kernel->pool_buffer, scalars, tables);
    if (scalars > ARGUMENT_CONSTANTS) anycl_write(kernel->pool_buffer, kernel->constants.items, scalars, kernel->err);
    if (tables) anycl_write(&rest, kernel->pool.items, tables, kernel->err);
}

bool anycl_sql_kernel_build(sql_kernel *kernel, const char *file, uint32_t group) {
    anycl_text source = {0}, *explanation = kernel->task->explanation;
    if (kernel->variable_count > LARGEST_KERNEL)
        anycl_fail(kernel->err, ANYCL_ERROR_LIMIT,
                   "an expression takes over %d operations, which is too many to compile", LARGEST_KERNEL);
    uint32_t vectors = vectors_in_flight(kernel);
    write_source(kernel, vectors, &source);
    const char *options = kernel->ctx->device->exact_f32_divide ? "-cl-fp32-correctly-rounded-divide-sqrt" : NULL;
    anycl_module_spec spec = {file, anycl_text_get(&source, kernel->err), options, group};
    if (explanation && spec.preamble) {
        anycl_text_print(explanation, "%s#include \"anycl/%s\"\n", spec.preamble, file);
    } else if (!kernel->err->code) {
        kernel->module = anycl_module_get(kernel->ctx, &spec, kernel->err);
        kernel->tile_rows = anycl_module_group(kernel->module) * kernel->lanes * (uint32_t)anycl_max(vectors, 1);
        anycl_check_loops(kernel->ctx,
                          kernel->arm_count * anycl_max(vectors, anycl_tuned(kernel->ctx, ANYCL_TUNE_QUERY_VECTORS)),
                          "this CASE", kernel->err);
        upload_pool(kernel);
        pack_columns(kernel);
    }
    anycl_text_free(&source);
    return !explanation && !kernel->err->code;
}

bool anycl_sql_kernel_launch(sql_kernel *kernel, const char *name, uint64_t groups, const anycl_argument *leading,
                             size_t leading_count) {
    size_t count = leading_count + kernel->argument_count;
    anycl_argument *all = anycl_arena_take(&kernel->arena, count, sizeof *all, kernel->err);
    if (!all) return false;
    memcpy(all, leading, leading_count * sizeof *all);
    memcpy(all + leading_count, kernel->arguments, kernel->argument_count * sizeof *all);
    return anycl_module_launch(kernel->module, name, groups, all, count, kernel->err);
}

void anycl_sql_kernel_free(sql_kernel *kernel) {
    anycl_text *texts[] = {&kernel->members, &kernel->parameters, &kernel->initializers, &kernel->inputs,
                           &kernel->loads,   &kernel->results,    &kernel->defines,      &kernel->functions};
    for (size_t i = 0; i < ANYCL_COUNT_OF(texts); i++) anycl_text_free(texts[i]);
    for (size_t i = 0; i < kernel->dictionaries.count; i++) anycl_dictionary_release(kernel->dictionaries.items[i]);
    void *arrays[] = {kernel->constants.items, kernel->pool.items,         (void *)kernel->dictionaries.items,
                      kernel->unions.items,    kernel->translations.items, (void *)kernel->packed.items};
    for (size_t i = 0; i < ANYCL_COUNT_OF(arrays); i++) free(arrays[i]);
    anycl_buffer_free(kernel->pool_buffer);
    anycl_buffer_free(kernel->packed_buffer);
    anycl_arena_free(&kernel->arena);
}
