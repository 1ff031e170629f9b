/* Generating OpenCL C for a plan's expressions. Each function appends statements to the function that the kernel is
 * writing. They are defined in expression.c, long_case.c and strings.c, which recurse into each other. */
#ifndef ANYCL_QUERY_CODEGEN_EXPRESSION_H
#define ANYCL_QUERY_CODEGEN_EXPRESSION_H

#include "query/codegen/kernel.h"

/* Writes query_filter, which computes the WHERE clause. Every kernel needs it. */
void anycl_generate_filter(sql_kernel *kernel);

/* Generates any expression. A node that the current function has already computed is not computed again. */
sql_term anycl_generate(sql_kernel *kernel, const sql_node *node);

/* Passes a constant at run time, and returns an expression for a vector of it. */
const char *anycl_generate_constant(sql_kernel *kernel, anycl_data_type type, anycl_datum value);

/* On a device without fp64, records an error that points at the node and returns false. */
bool anycl_require_doubles(sql_kernel *kernel, const sql_node *node);

/* These combine two masks, and write no code where the result is already known. */
const char *anycl_mask_and(sql_kernel *kernel, const char *a, const char *b);
const char *anycl_mask_or(sql_kernel *kernel, const char *a, const char *b);

/* Generates a CASE with many arms, or an AND or OR of many operands, as loops. `dictionary` is that of its result, if
 * that is a string. */
sql_term anycl_generate_long_case(sql_kernel *kernel, const sql_node *node, anycl_dictionary *dictionary);

/* Generates an operand so that its codes are those of `dictionary`. If that is NULL, or the operand is not a string,
 * this is the same as anycl_generate. */
sql_term anycl_generate_in(sql_kernel *kernel, const sql_node *operand, anycl_dictionary *dictionary);

sql_term anycl_generate_lookup(sql_kernel *kernel, const sql_node *node);
sql_term anycl_generate_string_comparison(sql_kernel *kernel, const sql_node *node);

#endif
