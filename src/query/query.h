/* What other parts of the library need of a query, beyond the public calls in <anycl/query.h>. */
#ifndef ANYCL_QUERY_QUERY_H
#define ANYCL_QUERY_QUERY_H

#include "table/arrow_import.h"
#include <anycl/query.h>

/* A filter that chooses the columns which the query uses, or every column if the query is NULL. */
anycl_column_filter anycl_query_columns(const anycl_query *query);

#endif
