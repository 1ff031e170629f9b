/* The functions of floats, which C and OpenCL C both have. */
#ifndef ANYCL_QUERY_SQL_REAL_H
#define ANYCL_QUERY_SQL_REAL_H

#include <stdbool.h>

/* The variants of OP_MATH. Those up to MATH_TRUNC are exact, and work on FLOAT too. */
typedef enum sql_math_kind {
    MATH_FLOOR,
    MATH_CEIL,
    MATH_ROUND,
    MATH_TRUNC,
    MATH_SQRT,
    MATH_CBRT,
    MATH_EXP,
    MATH_LN,
    MATH_LOG2,
    MATH_LOG10,
    MATH_SIN,
    MATH_COS,
    MATH_TAN,
    MATH_ASIN,
    MATH_ACOS,
    MATH_ATAN,
    MATH_TANH,
    MATH_ATAN2,
    MATH_POWER
} sql_math_kind;

/* The operands for which a function is an error. A NaN never is. */
typedef enum sql_misfits { NO_MISFITS, NEGATIVES, NON_POSITIVES, INFINITIES, BEYOND_ONE } sql_misfits;

typedef struct sql_math {
    const char *name; /* in a kernel */
    double (*of_one)(double);
    double (*of_two)(double, double);
    sql_misfits misfits;
    const char *noun; /* completes "cannot take the ... of -1" */
} sql_math;

extern const sql_math anycl_sql_math[];

bool anycl_is_misfit(sql_misfits misfits, double operand);

#endif
