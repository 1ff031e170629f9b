/* A pending file is written out of sight, and then takes the place of its path whole. Until then it has no name, so
 * nothing is left even if the process is killed. A file system without O_TMPFILE, such as NFS, needs a hidden name. */
#ifndef ANYCL_BASE_PENDING_H
#define ANYCL_BASE_PENDING_H

#include <anycl/base.h>
#include <stdio.h>

/* Start as {0}. A call that fails returns false and sets errno. */
typedef struct anycl_pending {
    FILE *stream;      /* NULL once it is closed */
    char *hidden_path; /* its name on the way to its place */
    volatile bool is_named;
} anycl_pending;

/* Opens a file in the folder that holds `neighbor`, which is usually the path that it will take. */
bool anycl_pending_open(anycl_pending *file, const char *neighbor);

/* Closes the stream early, to spare its descriptor. The file then needs its hidden name. */
bool anycl_pending_close(anycl_pending *file);

/* Puts the file at `path`, in place of any other. */
bool anycl_pending_commit(anycl_pending *file, const char *path);

/* Removes the hidden name, if the file has it. A signal handler may call it. */
void anycl_pending_unlink(const anycl_pending *file);

/* Releases the file, which is lost unless it was committed. Call it even after a failure. */
void anycl_pending_free(anycl_pending *file);

#endif
