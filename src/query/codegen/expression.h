/* Generating OpenCL C for a plan's expressions. Each function appends statements to the function that the kernel is
 * writing. They are defined in expression.c, long_case.c and strings.c, which recurse into each other. */
#ifndef ANYCL_QUERY_CODEGEN_EXPRESSION_H
#define ANYCL_QUERY_CODEGEN_EXPRESSION_H

#include "query/codegen/kernel.h"

/* Writes query_filter, which computes the WHERE clause. Every kernel needs it. */
void anycl_generate_filter(sql_kernel *kernel);

sql_term anycl_generate(sql_kernel *kernel, const sql_node *node);
const char *anycl_generate_constant(sql_kernel *kernel, anycl_data_type type, anycl_datum value);
uint64_t anycl_constant_bits(anycl_data_type type, anycl_datum value);

/* False, with an error that points at the node, on a device without f64. */
bool anycl_require_doubles(sql_kernel *kernel, const sql_node *node);

const char *anycl_mask_and(sql_kernel *kernel, const char *a, const char *b);
const char *anycl_mask_or(sql_kernel *kernel, const char *a, const char *b);

/* long_case.c */

sql_term anycl_generate_long_case(sql_kernel *kernel, const sql_node *node, anycl_dictionary *dictionary);

/* strings.c */

/* A dictionary with every string that the string operands of `node` can have. */
anycl_dictionary *anycl_strings_union(sql_kernel *kernel, const sql_node *node);

/* An operand with codes of that dictionary. Given NULL, or an operand of another type, it is anycl_generate. */
sql_term anycl_strings_operand(sql_kernel *kernel, const sql_node *operand, anycl_dictionary *dictionary);

/* A comparison of strings, or IN, LIKE or CAST of one. */
sql_term anycl_strings_operation(sql_kernel *kernel, const sql_node *node);

#endif
