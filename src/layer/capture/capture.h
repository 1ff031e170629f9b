/* --capture saves launches, each in a folder of its own, for `anycl replay`. docs/exec-debug.md describes the files. */
#ifndef ANYCL_LAYER_CAPTURE_CAPTURE_H
#define ANYCL_LAYER_CAPTURE_CAPTURE_H

#include "base/hash.h"
#include "base/text.h"
#include "layer/launch.h"
#include <limits.h>

/* The calls below this feature. */
extern cl_icd_dispatch capture_next;

/* programs.c */

/* What builds a program again, with no other file. */
typedef struct capture_origin {
    anycl_text source;  /* with its includes written out */
    anycl_text defines; /* NAME or NAME=VALUE, each on a line */
    anycl_text options; /* the rest of the compiler's options */
    anycl_hash key;     /* of those three */
} capture_origin;

void capture_install_programs(cl_icd_dispatch *table);

/* NULL if the program's source is not known. */
const capture_origin *capture_origin_of(const layer_object *program);

/* snapshot.c */

/* The bytes of one argument, or of several that overlap. */
typedef struct capture_memory {
    const layer_object *owner;
    size_t start, size; /* in the owner */
    unsigned char *before, *after;
} capture_memory;

typedef struct capture_argument {
    layer_object *object; /* of a buffer or an image; it is valid only during the launch's call */
    cl_uint memory;       /* for those: the first argument that shares its bytes, which holds them */
    size_t extent[3];     /* of an image */
    cl_uint dimensions;   /* how many of those the image has */
    capture_memory held;  /* its size is 0 unless this is that first argument */
} capture_argument;

typedef struct capture_snapshot {
    char folder[PATH_MAX];
    char *kernel_name;
    anycl_text description; /* launch.json, up to the results */
    anycl_text checksums;   /* of the files written so far, as members of a JSON object */
    uint64_t reserved_bytes;
    bool is_saved; /* at least its inputs are */
    cl_uint argument_count;
    capture_argument arguments[];
} capture_snapshot;

/* Works out which bytes a launch of the kernel can reach. Nothing is read or allocated for them yet. */
capture_snapshot *capture_plan(const layer_object *kernel, anycl_error *err);
void capture_free(capture_snapshot *snapshot);

/* Queues the reads of `before` or `after`. They wait for `*last` if that is not NULL, and replace it with their own. */
bool capture_read(capture_snapshot *snapshot, cl_command_queue queue, bool after, cl_event *last, anycl_error *err);

/* description.c */

/* Fills in snapshot->description. It fails for an argument that cannot be saved. */
bool capture_describe(capture_snapshot *snapshot, const layer_launch *launch, const layer_object *kernel,
                      cl_device_id device, anycl_error *err);

/* files.c */

/* Takes room for the launch from --capture-limit, creates its folder, and writes the source and the plain values. */
bool capture_create_folder(capture_snapshot *snapshot, const layer_object *kernel, anycl_error *err);

/* After the first of these, the folder can be replayed, even if the launch then ends the program. */
bool capture_write_inputs(capture_snapshot *snapshot, anycl_error *err);
bool capture_write_results(capture_snapshot *snapshot, anycl_error *err);

void capture_remove_folder(const capture_snapshot *snapshot);

#endif
