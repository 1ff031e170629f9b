/* The open outputs of this process. They are global because a signal handler removes them. */
#include "io/output.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

typedef struct output {
    struct output *next;
    FILE *stream; /* NULL for a folder */
    char *path;
    char *partial; /* NULL where `stream` writes to `path` itself: a pipe or a device */
} output;

/* The newest is first, so a folder comes after the files in it. */
static output *volatile outputs;
static pid_t owner;

void io_outputs_remove_partial(void) {
    for (output *open = outputs; open && getpid() == owner; open = open->next) {
        if (open->partial)
            unlink(open->partial);
        else if (!open->stream)
            rmdir(open->path);
    }
}

static bool fail_write(const char *path, anycl_error *err) {
    return anycl_fail(err, ANYCL_ERROR_IO, "cannot write %s: %s", path, strerror(errno ? errno : EIO));
}

static output *add_output(const char *path, anycl_error *err) {
    size_t size = strlen(path) + 1;
    output *added = anycl_allocate(1, sizeof *added + size, err);
    if (!added) return NULL;
    if (!outputs) owner = getpid();
    added->path = memcpy(added + 1, path, size);
    added->next = outputs;
    return added;
}

static void drop_newest(void) {
    output *dropped = outputs;
    outputs = dropped->next;
    free(dropped->partial);
    free(dropped);
}

static FILE *open_partial(output *added, const struct stat *replaced) {
    static unsigned serial;
    const char *slash = strrchr(added->path, '/');
    int folder_length = slash ? (int)(slash - added->path + 1) : 0;
    if (asprintf(&added->partial, "%.*s.anycl-%ld-%u.part", folder_length, added->path, (long)getpid(), serial++) < 0)
        return added->partial = NULL, NULL;
    FILE *stream = fopen(added->partial, "w+bxe");
    if (stream && replaced) fchmod(fileno(stream), replaced->st_mode & 0777);
    return stream;
}

FILE *io_output(const char *path, anycl_error *err) {
    if (err->code) return NULL;
    if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) return stdout;
    struct stat status;
    char resolved[PATH_MAX];
    bool exists = stat(path, &status) == 0, replaceable = !exists || S_ISREG(status.st_mode);
    if (exists && access(path, W_OK) != 0) return fail_write(path, err), NULL;
    /* A symbolic link stays one, and its target is replaced. */
    output *added = add_output(exists && replaceable && realpath(path, resolved) ? resolved : path, err);
    if (!added) return NULL;
    for (const output *other = outputs; other && replaceable; other = other->next)
        if (strcmp(other->path, added->path) == 0)
            anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s is named as an output twice", path);
    if (!err->code) added->stream = replaceable ? open_partial(added, exists ? &status : NULL) : fopen(path, "wbe");
    outputs = added;
    if (added->stream) return added->stream;
    fail_write(path, err);
    drop_newest();
    return NULL;
}

bool io_output_has_room(FILE *stream, const char *path, double bytes, anycl_error *err) {
    struct stat status;
    struct statvfs disk;
    bool knows = fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode) &&
                 fstatvfs(fileno(stream), &disk) == 0 && disk.f_blocks;
    double room = knows ? (double)disk.f_bfree * (double)disk.f_frsize : bytes;
    return bytes <= room ||
           anycl_fail(err, ANYCL_ERROR_IO, "cannot write %s: it needs %.4g GB, and its disk has %.4g free", path,
                      bytes / 1e9, room / 1e9);
}

bool io_output_folder(const char *path, anycl_error *err) {
    struct stat status;
    if (err->code || (stat(path, &status) == 0 && S_ISDIR(status.st_mode))) return !err->code;
    output *added = add_output(path, err);
    if (!added) return false;
    outputs = added;
    if (mkdir(path, 0777) == 0) return true;
    anycl_fail(err, ANYCL_ERROR_IO, "cannot create the folder %s: %s", path, strerror(errno));
    drop_newest();
    return false;
}

void io_outputs_discard(void) {
    io_outputs_remove_partial();
    while (outputs) {
        if (outputs->stream) fclose(outputs->stream);
        drop_newest();
    }
}

static bool is_written(FILE *stream) { return fflush(stream) == 0 && !ferror(stream); }

bool io_outputs_commit(anycl_error *err) {
    anycl_error failure = {0};
    if (!is_written(stdout)) fail_write("to standard output", &failure);
    for (const output *open = outputs; open; open = open->next)
        if (open->stream && !is_written(open->stream)) fail_write(open->path, &failure);
    while (outputs && !failure.code) {
        output *open = outputs;
        bool placed =
            (!open->stream || fclose(open->stream) == 0) && (!open->partial || rename(open->partial, open->path) == 0);
        if (!placed) fail_write(open->path, &failure);
        if (!placed && open->partial) unlink(open->partial);
        drop_newest();
    }
    io_outputs_discard();
    return !failure.code || anycl_fail(err, failure.code, "%s", failure.message);
}

bool io_has_extension(const char *path, const char *extension) {
    size_t length = path ? strlen(path) : 0, wanted = strlen(extension);
    return path && length >= wanted && strcasecmp(path + length - wanted, extension) == 0;
}
