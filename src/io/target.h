/* What the path of an output leads to, which decides how it is written and whether two outputs collide. */
#ifndef ANYCL_IO_TARGET_H
#define ANYCL_IO_TARGET_H

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

typedef enum io_target_kind {
    IO_TARGET_FILE,       /* a regular file, or nothing yet: it is replaced whole */
    IO_TARGET_DESCRIPTOR, /* one of this process, as /dev/stderr or /dev/fd/3 is: it is written where it stands */
    IO_TARGET_SPECIAL     /* a device, a pipe, or a descriptor of another process: it is opened and written */
} io_target_kind;

typedef struct io_target {
    io_target_kind kind;
    int descriptor; /* for IO_TARGET_DESCRIPTOR */
    bool exists;
    struct stat status;  /* if it exists */
    char path[PATH_MAX]; /* absolute, with every symbolic link followed, even one whose file does not exist */
} io_target;

/* NULL or "-" is standard output. On failure, it sets errno. */
bool io_target_find(io_target *target, const char *path);

/* Whether writing to both would lose one of them. Two outputs that are written through follow each other instead. */
bool io_targets_collide(const io_target *first, const io_target *second);

/* Whether both exist, and are one file, pipe or device. */
bool io_targets_are_same(const io_target *first, const io_target *second);

#endif
