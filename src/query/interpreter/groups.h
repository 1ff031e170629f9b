/* The running totals of a grouped query, on the host. A group is identified by the values of its keys, not by
 * dictionary codes, so totals from different chunks and devices can be merged. */
#ifndef ANYCL_QUERY_INTERPRETER_GROUPS_H
#define ANYCL_QUERY_INTERPRETER_GROUPS_H

#include "base/array.h"
#include "query/sql/plan.h"

/* Start as {.plan = plan}. */
typedef struct sql_groups {
    const sql_plan *plan;
    anycl_interner keys;                  /* numbers the groups by their serialised keys */
    anycl_interner strings;               /* every string that has been the min or max of a group */
    ANYCL_ARRAY(struct sql_total) totals; /* for each group, one for each aggregate */
    anycl_text key_bytes;                 /* room in which to serialise the keys that are looked up */
} sql_groups;

/* Returns the number of the group with these keys, and adds the group if it is new. Having more than SQL_MAX_GROUPS is
 * an error. */
uint32_t anycl_groups_find(sql_groups *groups, const anycl_datum *keys, anycl_error *err);

/* Adds `count` values to one aggregate of a group. `value` is their sum, least or greatest, as the aggregate needs. */
void anycl_groups_add(sql_groups *groups, uint32_t group, size_t aggregate, uint64_t count, anycl_datum value,
                      anycl_error *err);

bool anycl_groups_merge(sql_groups *into, const sql_groups *from, anycl_error *err);

/* Computes, orders and limits the result, and uploads it to `ctx`, which must be entered. */
anycl_table *anycl_groups_finish(sql_groups *groups, anycl_context *ctx, anycl_error *err);

void anycl_groups_free(sql_groups *groups);

/* Records that there are more than SQL_MAX_GROUPS. Returns false. */
bool anycl_fail_too_many_groups(anycl_error *err);

#endif
