/* The buffers and images that come back from a child process, and comparing them with files and with each other. */
#ifndef ANYCL_CLI_RUN_RESULTS_H
#define ANYCL_CLI_RUN_RESULTS_H

#include "cli/child.h"
#include "cli/run/pipeline.h"

/* A buffer or an image after the last round. A reply is a series of these, each followed by its data and
 * then by the texts of `array.fields` and `layout`. */
typedef struct run_result {
    size_t argument; /* the --arg that names it */
    bool is_last;    /* of those with that name, it is the one that --save and --expect mean */
    bool compared;   /* between devices */
    size_t record_size;
    bool halves;        /* as in run_value */
    io_array array;     /* borrows the reply's memory */
    const char *layout; /* the fields by which to compare its records, or NULL; it borrows likewise */
    size_t fields_bytes, layout_bytes;
} run_result;

/* The child's side: downloads and writes those that the request saves or compares. */
bool run_write_results(const run_pipeline *pipeline, FILE *reply, anycl_error *err);

/* The result after `previous`, or the first given NULL; NULL after the last. The child must have succeeded. */
const run_result *run_next_result(const cli_child *child, const run_result *previous);

/* The one that a --save or an --expect names. The child has checked the name, so there is one. */
const run_result *run_result_named(const run_request *request, const cli_child *child, const char *name);

/* The file that the text of a --save names, without raw: or struct:. */
const char *run_saved_path(const char *text);
bool run_save_result(const run_result *result, const run_pair *save, anycl_error *err);

/* In these two, a difference is an ANYCL_ERROR_DEVICE in `outcome`. */
bool run_check_expectation(const run_request *request, const cli_child *child, const run_pair *expect,
                           anycl_error *outcome);
bool run_compare_results(const run_request *request, const run_result *result, const cli_child *baseline,
                         const char *baseline_name, anycl_error *outcome);

#endif
