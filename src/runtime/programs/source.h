/* The files of cl/, which the build embeds, and the expansion of includes that name them. */
#ifndef ANYCL_RUNTIME_PROGRAMS_SOURCE_H
#define ANYCL_RUNTIME_PROGRAMS_SOURCE_H

#include "base/text.h"

typedef struct anycl_embedded_file {
    const char *name; /* "scan/gpu.cl" */
    const char *text;
} anycl_embedded_file;

/* Generated; the last entry's name is NULL. */
extern const anycl_embedded_file anycl_embedded_files[];

/* Appends cl/`name`, with #line marks, and with each line `#include "anycl/NAME"` in it replaced likewise.
 *
 * A name is a file, such as "lookback.cl", or the folder of an algorithm with two shapes, such as "scan". A folder
 * stands for its common.cl, followed by its gpu.cl or its cpu.cl, whichever is the device's shape. */
bool anycl_source_append_embedded(anycl_text *source, const char *name, anycl_error *err);

/* The same for any text, which diagnostics will call `label`. */
bool anycl_source_append(anycl_text *source, const char *label, const char *text, anycl_error *err);

#endif
