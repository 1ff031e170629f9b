/* How the CSV reader tells the library that a column of text stands for dates, times or numbers.
 *
 * The next column in the Arrow schema has the same name, holds the values that the text stands for, and has one item of
 * metadata with this key. The item's first byte says how dates are written, and the rest, if there is any, says why the
 * values cannot be trusted. A query reads whichever of the two columns it needs. */
#ifndef ANYCL_BASE_MEANING_H
#define ANYCL_BASE_MEANING_H

#define ANYCL_MEANING_KEY "anycl.meaning"

/* That byte is '0' plus an anycl_date_order, or else this, for dates that are all written as 2024-01-31 is. */
enum { ANYCL_MEANING_ISO = 'i' };

#endif
