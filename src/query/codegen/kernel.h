/* One generated kernel: its source and its arguments (kernel.c), and the code of its expressions (generate.c, and
 * strings.c for dictionaries). cl/query_walk.cl says what the source must define.
 *
 * The source is made only of the shape and types of expressions. Names never enter it, and values and dictionaries
 * enter as arguments, so that queries which differ in nothing else share a program. */
#ifndef ANYCL_QUERY_CODEGEN_KERNEL_H
#define ANYCL_QUERY_CODEGEN_KERNEL_H

#include "query/sql/plan.h"
#include "runtime/programs/module.h"

/* A value in the generated code. Each field is an expression of OpenCL C; the last two are masks. An error is carried
 * along like a value, so an operation that does not need its operand in some lane also drops the error there. */
typedef struct sql_term {
    const char *value, *valid, *failed;
    anycl_dictionary *dictionary; /* of a string */
} sql_term;

/* Masks that are known while generating, and are recognised by their address. */
extern const char anycl_mask_all[], anycl_mask_none[];

/* As cl/query_operations.cl writes it. A failure is in one of the SQL_MAX_LANES rows from its complement. */
enum { SQL_MAX_LANES = 16 };
typedef struct sql_status {
    uint32_t failure, table_full, rows_kept, unused;
} sql_status;

/* The constants of one arm of a long CASE. */
typedef struct sql_arm_constants {
    uint64_t *words;
    size_t count;
} sql_arm_constants;

typedef struct sql_kernel {
    const sql_task *task;
    anycl_context *ctx;
    anycl_error *err;
    anycl_arena arena;
    uint32_t lanes;

    anycl_text members, parameters, initializers; /* of query_arguments */
    anycl_text inputs, loads;                     /* of query_inputs and query_load */
    anycl_text results;                           /* the members of query_results */
    anycl_text defines, functions;

    sql_term *terms;           /* for each node, in the function that is being written */
    size_t *numbers;           /* for each of the table's columns: 0, or its number in the source */
    anycl_argument *arguments; /* for QUERY_PARAMETERS; the first is the pool */
    size_t argument_count, buffer_count, column_count, variable_count, row_bytes;
    uint64_t *constants, *pool; /* single words, and tables of them */
    size_t constant_count, pool_count;
    anycl_buffer *pool_buffer;       /* holds both, in that order */
    anycl_dictionary **dictionaries; /* made for this kernel */
    size_t dictionary_count;
    size_t arm_count; /* of CASEs that are loops */
    bool unaligned;
    sql_arm_constants *record; /* while one is being written, it takes the constants */

    anycl_module *module;
    uint32_t tile_rows; /* of a work-group, once built */
} sql_kernel;

/* Also writes query_filter. Like everything here, it leaves its errors in `err`, and is harmless after one. */
void anycl_sql_kernel_start(sql_kernel *kernel, const sql_task *task, anycl_error *err);
void anycl_sql_kernel_free(sql_kernel *kernel);

/* Whether it has so many columns that further outputs or aggregates should go to another kernel. */
bool anycl_sql_kernel_is_full(const sql_kernel *kernel);

/* Text that lasts as long as the kernel; "" after an error. */
const char *anycl_sql_kernel_print(sql_kernel *kernel, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Writes a variable, of vectors of `held`, into the current function and returns its name. */
const char *anycl_sql_kernel_define(sql_kernel *kernel, const char *held, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* An expression for a ulong that is passed at run time. */
const char *anycl_sql_kernel_scalar(sql_kernel *kernel, uint64_t word);

/* Appends a word to the pool's tables, and returns its place among them. */
size_t anycl_sql_kernel_pool(sql_kernel *kernel, uint64_t word);

/* Adds a buffer to query_arguments and returns its place in `arguments`, where a NULL one can be set later. */
size_t anycl_sql_kernel_buffer(sql_kernel *kernel, const char *element, const char *name, const anycl_buffer *buffer);

/* The term of one of the table's columns, which query_load then loads. */
sql_term anycl_sql_kernel_column(sql_kernel *kernel, size_t position);

/* Bracket the statements of query_evaluate, which fill `results`. */
void anycl_sql_kernel_begin_evaluate(sql_kernel *kernel);
void anycl_sql_kernel_end_evaluate(sql_kernel *kernel, const char *failed);

/* Compiles the source with a skeleton from cl/. False after an error, or if the job only wants the source. */
bool anycl_sql_kernel_build(sql_kernel *kernel, const char *file, uint32_t group);

/* Queues a kernel whose parameters are `leading`, then QUERY_PARAMETERS. */
bool anycl_sql_kernel_launch(sql_kernel *kernel, const char *name, uint64_t groups, const anycl_argument *leading,
                             size_t leading_count);

/* The work-items wanted in a group. */
uint32_t anycl_sql_kernel_group(const sql_kernel *kernel);

/* The C types in which a value is held in vectors and stored in columns. */
const char *anycl_sql_kernel_compute_type(const sql_kernel *kernel, anycl_data_type type);
const char *anycl_sql_kernel_storage_type(const sql_kernel *kernel, anycl_data_type type);

#endif
