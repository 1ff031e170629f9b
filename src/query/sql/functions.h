/* The functions that a query can call. */
#ifndef ANYCL_QUERY_SQL_FUNCTIONS_H
#define ANYCL_QUERY_SQL_FUNCTIONS_H

#include "query/sql/typing.h"

typedef struct sql_call {
    int variant; /* from the function's entry */
    size_t count;
    const sql_node **operands; /* none is NULL */
    bool distinct;
} sql_call;

/* Type-checks a call, and makes its node. */
typedef const sql_node *sql_builder(sql_typer *typer, sql_call call);

typedef struct sql_function {
    const char *name;
    size_t least, most; /* arguments */
    sql_builder *build;
    int variant;
    bool is_aggregate;
} sql_function;

/* In the order of their names; the last has none. */
extern const sql_function anycl_sql_functions[];

/* NULL if there is no such function. */
const sql_function *anycl_sql_function_named(anycl_string name);

/* The builders in temporal.c. A part is the variant of the first, and is named by the first operand of the second. */
typedef enum sql_time_part {
    PART_YEAR,
    PART_QUARTER,
    PART_MONTH,
    PART_WEEK,
    PART_DAY,
    PART_DAY_OF_WEEK,
    PART_ISO_DAY_OF_WEEK,
    PART_DAY_OF_YEAR,
    PART_HOUR,
    PART_MINUTE,
    PART_SECOND,
    PART_MILLISECOND,
    PART_MICROSECOND,
    PART_EPOCH
} sql_time_part;
sql_builder anycl_build_time_part, anycl_build_named_time_part;
sql_builder anycl_build_date_trunc, anycl_build_date_diff, anycl_build_interval, anycl_build_epoch_ms;
sql_builder anycl_build_time_name; /* of PART_MONTH or PART_DAY_OF_WEEK */

/* The builders in aggregates.c. */
enum { OF_POPULATION, OF_SAMPLE }; /* the variants of the last three, which count the degrees of freedom lost */
sql_builder anycl_build_count, anycl_build_count_if, anycl_build_sum, anycl_build_avg, anycl_build_correlation;
sql_builder anycl_build_extreme; /* OP_MIN or OP_MAX */
sql_builder anycl_build_median, anycl_build_quantile_cont, anycl_build_quantile_disc;
sql_builder anycl_build_variance, anycl_build_deviation, anycl_build_covariance;

#endif
