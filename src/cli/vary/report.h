/* The results of tuning: for people, and as JSON in the T4 format. */
#ifndef ANYCL_CLI_VARY_REPORT_H
#define ANYCL_CLI_VARY_REPORT_H

#include "cli/vary/pool.h"

/* The best few variants are measured again, and printed. */
enum { VARY_FINALISTS = 5 };

/* Redraws one line on a terminal, and otherwise prints a line now and then. `total` is 0 if it is not known. */
void vary_show_progress(const vary_pool *pool, size_t tried, size_t total);
void vary_erase_progress(void);

/* The best variants, the count of each verdict, and an example of each kind of failure. */
void vary_print_results(FILE *stream, const vary_pool *pool, const vary_trials *trials);

bool vary_write_t4(FILE *stream, const vary_pool *pool, const vary_trials *trials, anycl_error *err);

#endif
