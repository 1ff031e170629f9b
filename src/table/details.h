/* What a column's type leaves unsaid: the time zone of timestamps, or what a column of text stands for.
 *
 * Text that stands for something, such as 3/1/24 8:00 or the `mid` of low < mid < high, prints and matches patterns as
 * it is written. But it is ordered and computed with by its meaning. */
#ifndef ANYCL_TABLE_DETAILS_H
#define ANYCL_TABLE_DETAILS_H

#include "base/calendar.h"
#include "base/intern.h"
#include "table/datum.h"
#include <stdatomic.h>

/* Details are shared by counting references. Only the import that makes them changes them, as more batches come. */
typedef struct anycl_details {
    atomic_size_t references;
    char *zone;              /* as Arrow names it; NULL for none */
    anycl_data_type meaning; /* of text: a date, a timestamp, a double, or TYPE_I32 for its place among `categories` */
    anycl_date_order date_order;
    bool is_iso; /* the dates are written so that the text sorts roughly as they do */
    anycl_interner categories;
    char *doubt; /* a message that says why the meaning cannot be used, or NULL */
} anycl_details;

anycl_details *anycl_details_new(anycl_error *err);

/* Both accept NULL. */
anycl_details *anycl_details_retain(anycl_details *details);
void anycl_details_release(anycl_details *details);

/* Sets `meaning` to what the text stands for. False if it stands for nothing, or there is a doubt. */
bool anycl_details_read(const anycl_details *details, anycl_string text, anycl_datum *meaning);

#endif
