/* The frame and the tables of an HTML page that has no script and loads nothing. All text is escaped. */
#ifndef ANYCL_BENCH_PAGE_H
#define ANYCL_BENCH_PAGE_H

#include <stdio.h>

/* The title is "COMMAND: SUBJECT". */
void page_begin(FILE *stream, const char *command, const char *subject);
void page_end(FILE *stream);

void page_element(FILE *stream, const char *tag, const char *text);

/* A row of a table. `cells` ends in NULL. */
void page_cells(FILE *stream, const char *tag, const char *const *cells);

#endif
