/* One generated kernel: its source, its arguments, and building and launching it. The generated source defines the
 * functions that a skeleton in cl/ calls. It works on vectors, with one row in each lane.
 *
 * The source depends only on the structure and types of expressions. Names never appear in it, and constants and
 * dictionaries are passed as arguments, so queries that differ only in those share a program. */
#ifndef ANYCL_QUERY_CODEGEN_KERNEL_H
#define ANYCL_QUERY_CODEGEN_KERNEL_H

#include "base/array.h"
#include "query/sql/plan.h"
#include "runtime/programs/module.h"

/* One step of a plan on one table in device memory. */
typedef struct sql_task {
    sql_place place;
    const sql_projection *projection; /* what the kernel starts with; NULL for nothing */
    const anycl_table *table;
    size_t first_window;     /* the table's column for a grouping's first window */
    anycl_text *explanation; /* if set, it receives the generated source and nothing runs */
} sql_task;

/* The generated code for one value, as three OpenCL C expressions. `valid` and `failed` are masks: they are set in the
 * lanes where the value is not NULL, and where computing it failed. A failure travels with its value, so an operation
 * that does not need an operand in some lane ignores its failure there. */
typedef struct sql_term {
    const char *value, *valid, *failed;
    anycl_dictionary *dictionary; /* of a string */
} sql_term;

/* The masks of all lanes and of none. They are recognised by their addresses, so that operations on them are
 * simplified. */
extern const char anycl_mask_all[], anycl_mask_none[];

/* What a kernel reports to the host; the kernels in cl/ write the same layout. If `failure` is not zero, one of the
 * SQL_MAX_LANES rows that start at row `~failure` has failed. */
enum { SQL_MAX_LANES = 16 };
typedef struct sql_status {
    uint32_t failure, rows_kept;
} sql_status;

/* What has been written for one arm of a long CASE. */
typedef struct sql_arm {
    ANYCL_ARRAY(uint64_t) constants;
    ANYCL_ARRAY(uint32_t) nodes; /* the ids of those whose code is within the arm */
} sql_arm;

/* What is known of a node. */
typedef struct sql_note {
    sql_term term; /* its code in the current function */
    const struct sql_lookup *lookup;
    anycl_dictionary *dictionary;
} sql_note;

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

    sql_note *notes;           /* for each node */
    size_t *column_numbers;    /* for each of the table's columns, its number in the source, or 0 */
    anycl_argument *arguments; /* for QUERY_PARAMETERS; the first is the pool */
    size_t argument_count, buffer_count, column_count, variable_count, row_bytes;
    ANYCL_ARRAY(uint64_t) constants, pool; /* scalar constants, and the lookup tables that follow them */
    anycl_buffer *pool_buffer;             /* holds both, in that order */
    size_t arm_count;                      /* the arms of all CASEs that became loops */
    sql_arm *arm;                          /* while such an arm is written */
    bool unaligned, can_fail;

    /* These are kept by dictionaries.c. */
    ANYCL_ARRAY(anycl_dictionary *) dictionaries; /* made for this kernel */
    anycl_dictionary *literals;                   /* of the plan's chosen strings */
    ANYCL_ARRAY(struct sql_union) unions;
    ANYCL_ARRAY(struct sql_translation) translations;

    ANYCL_ARRAY(const anycl_buffer *) packed; /* the columns for which the device's arguments have no room */
    anycl_buffer *packed_buffer;              /* holds a copy of them all */
    size_t packed_argument, packed_row_bytes;
    uint64_t packed_rows;

    anycl_module *module;
    uint32_t tile_rows; /* the rows that a work-group takes at once; set by the build */
} sql_kernel;

/* Starts an empty kernel. All of these functions record their errors in this `err`, and are safe to call after one. */
void anycl_sql_kernel_start(sql_kernel *kernel, const sql_task *task, anycl_error *err);
void anycl_sql_kernel_free(sql_kernel *kernel);

/* Whether the kernel has so many buffers or so much code that further outputs or aggregates should go to another
 * kernel. */
bool anycl_sql_kernel_is_full(const sql_kernel *kernel);

/* Formats a string that lasts as long as the kernel. Returns "" after an error. */
const char *anycl_sql_kernel_print(sql_kernel *kernel, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Declares a vector variable in the current function, with the formatted expression as its value, and returns its name.
 */
const char *anycl_sql_kernel_define(sql_kernel *kernel, const char *compute_type, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Passes a constant at run time, and returns the ulong expression that reads it. */
const char *anycl_sql_kernel_scalar(sql_kernel *kernel, uint64_t value);

/* Adds a zeroed lookup table to the pool, and sets `start` to its place there. Fill it in before adding another. */
void *anycl_sql_kernel_table(sql_kernel *kernel, size_t bytes, size_t *start);

/* What a node stands for: itself, unless it is a column that the kernel's own projection computes. */
const sql_node *anycl_sql_kernel_resolve(const sql_kernel *kernel, const sql_node *node);

/* Adds a buffer argument and returns its index in `arguments`. The buffer may be NULL and be set there later. */
size_t anycl_sql_kernel_buffer(sql_kernel *kernel, const char *element, const char *name, const anycl_buffer *buffer);

/* Returns the code for one of the table's columns, and makes query_load load that column. */
sql_term anycl_sql_kernel_column(sql_kernel *kernel, size_t position);

/* These write the start and the end of query_evaluate. The statements between them fill its `results`. */
void anycl_sql_kernel_begin_evaluate(sql_kernel *kernel);
void anycl_sql_kernel_end_evaluate(sql_kernel *kernel, const char *failed);

/* Compiles the source with a skeleton from cl/. Returns false after an error, or if the task wants only the source. */
bool anycl_sql_kernel_build(sql_kernel *kernel, const char *file, uint32_t group);

/* Queues a kernel whose parameters are `leading`, then QUERY_PARAMETERS. */
bool anycl_sql_kernel_launch(sql_kernel *kernel, const char *name, uint64_t groups, const anycl_argument *leading,
                             size_t leading_count);

/* The preferred size of a work-group. */
uint32_t anycl_sql_kernel_group(const sql_kernel *kernel);

/* The OpenCL C element types in which values are computed and stored. Types narrower than 32 bits are computed as int.
 */
const char *anycl_sql_kernel_compute_type(const sql_kernel *kernel, anycl_data_type type);
const char *anycl_sql_kernel_storage_type(const sql_kernel *kernel, anycl_data_type type);

#endif
