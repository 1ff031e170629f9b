/* The table of the functions of floats. */
#include "query/sql/real.h"
#include <math.h>
#include <stddef.h>

const sql_math anycl_sql_math[] = {
    [MATH_FLOOR] = {"floor", floor, NULL, NO_MISFITS, NULL},
    [MATH_CEIL] = {"ceil", ceil, NULL, NO_MISFITS, NULL},
    [MATH_ROUND] = {"round", round, NULL, NO_MISFITS, NULL},
    [MATH_TRUNC] = {"trunc", trunc, NULL, NO_MISFITS, NULL},
    [MATH_SQRT] = {"sqrt", sqrt, NULL, NEGATIVES, "square root"},
    [MATH_CBRT] = {"cbrt", cbrt, NULL, NO_MISFITS, NULL},
    [MATH_EXP] = {"exp", exp, NULL, NO_MISFITS, NULL},
    [MATH_LN] = {"log", log, NULL, NON_POSITIVES, "logarithm"},
    [MATH_LOG2] = {"log2", log2, NULL, NON_POSITIVES, "logarithm"},
    [MATH_LOG10] = {"log10", log10, NULL, NON_POSITIVES, "logarithm"},
    [MATH_SIN] = {"sin", sin, NULL, INFINITIES, "sine"},
    [MATH_COS] = {"cos", cos, NULL, INFINITIES, "cosine"},
    [MATH_TAN] = {"tan", tan, NULL, INFINITIES, "tangent"},
    [MATH_ASIN] = {"asin", asin, NULL, BEYOND_ONE, "arcsine"},
    [MATH_ACOS] = {"acos", acos, NULL, BEYOND_ONE, "arccosine"},
    [MATH_ATAN] = {"atan", atan, NULL, NO_MISFITS, NULL},
    [MATH_TANH] = {"tanh", tanh, NULL, NO_MISFITS, NULL},
    [MATH_ATAN2] = {"atan2", NULL, atan2, NO_MISFITS, NULL},
    [MATH_POWER] = {"power", NULL, pow, NO_MISFITS, NULL},
};

bool anycl_is_misfit(sql_misfits misfits, double operand) {
    switch (misfits) {
    case NEGATIVES: return operand < 0;
    case NON_POSITIVES: return operand <= 0;
    case INFINITIES: return isinf(operand);
    case BEYOND_ONE: return fabs(operand) > 1;
    default: return false;
    }
}
