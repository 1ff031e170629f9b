/* The open outputs of this process. They are global because a signal handler removes them. */
#include "io/output.h"
#include "base/pending.h"
#include "io/input.h"
#include "io/target.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

typedef struct output {
    struct output *next;
    pid_t owner; /* a forked child leaves its parent's outputs alone */
    io_target target;
    bool is_new_folder;
    anycl_pending file; /* for an IO_TARGET_FILE */
    FILE *through;      /* for any other target */
    char name[];        /* as it was given, for messages */
} output;

static output *volatile outputs; /* the newest is first */

static bool is_own(const output *open) { return open && open->owner == getpid(); }

void io_outputs_remove_partial(void) {
    for (const output *open = outputs; is_own(open); open = open->next) anycl_pending_unlink(&open->file);
}

static const char *name_of(const char *path) { return path && strcmp(path, "-") != 0 ? path : "standard output"; }

static bool fail_write(const char *name, anycl_error *err) {
    return anycl_fail(err, ANYCL_ERROR_IO, "cannot write %s%s: %s", strcmp(name, name_of(NULL)) == 0 ? "to " : "", name,
                      strerror(errno ? errno : EIO));
}

static bool fail_collision(const char *first, const char *second, anycl_error *err) {
    if (strcmp(first, second) == 0)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s is named as an output twice", first);
    return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "one file is named as an output twice: as %s and as %s", first,
                      second);
}

bool io_outputs_check_distinct(const char *const *paths, size_t count, anycl_error *err) {
    io_target *targets = anycl_allocate(count, sizeof *targets, err);
    for (size_t i = 0; i < count && !err->code; i++) {
        if (!io_target_find(&targets[i], paths[i])) fail_write(name_of(paths[i]), err);
        for (size_t other = 0; other < i; other++)
            if (io_targets_collide(&targets[other], &targets[i]))
                fail_collision(name_of(paths[other]), name_of(paths[i]), err);
    }
    free(targets);
    return !err->code;
}

static void drop_newest(void) {
    output *dropped = outputs;
    anycl_pending_free(&dropped->file);
    if (dropped->through && dropped->through != stdout && dropped->through != stderr) fclose(dropped->through);
    outputs = dropped->next;
    free(dropped);
}

/* Finds where `path` leads, and makes it the newest output. */
static output *add_output(const char *path, anycl_error *err) {
    const char *name = name_of(path);
    size_t size = strlen(name) + 1;
    output *added = anycl_allocate(1, sizeof *added + size, err);
    if (!added) return NULL;
    if (!io_target_find(&added->target, path)) fail_write(name, err);
    for (const output *other = outputs; other && !err->code; other = other->next)
        if (io_targets_collide(&other->target, &added->target)) fail_collision(other->name, name, err);
    if (err->code) return free(added), NULL;
    memcpy(added->name, name, size);
    added->owner = getpid();
    added->next = outputs;
    outputs = added;
    return added;
}

/* A file whose folder is still to be created is written beside that folder. */
static const char *neighbor_of(const char *path) {
    size_t folder_length = (size_t)(strrchr(path, '/') - path);
    for (const output *open = outputs; open; open = open->next)
        if (open->is_new_folder && strlen(open->target.path) == folder_length &&
            memcmp(open->target.path, path, folder_length) == 0)
            return open->target.path;
    return path;
}

static FILE *open_file(output *added) {
    const io_target *target = &added->target;
    if (io_has_extension(added->name, "/")) return errno = EISDIR, NULL;
    if (target->exists && access(target->path, W_OK) != 0) return NULL;
    if (!anycl_pending_open(&added->file, neighbor_of(target->path))) return NULL;
    if (target->exists) fchmod(fileno(added->file.stream), target->status.st_mode & 0777);
    return added->file.stream;
}

/* A copy of the descriptor shares its position, which opening its name again would not. */
static FILE *open_descriptor(int descriptor) {
    if (descriptor == STDOUT_FILENO) return stdout;
    if (descriptor == STDERR_FILENO) return stderr;
    /* One that closes on exec was not inherited: it is this process's own, or a driver's. */
    if ((fcntl(descriptor, F_GETFD) & FD_CLOEXEC) || (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return errno = EBADF, NULL;
    int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    FILE *stream = copy < 0 ? NULL : fdopen(copy, "wb");
    if (copy >= 0 && !stream) close(copy);
    return stream;
}

static FILE *open_through(output *added) {
    const io_target *target = &added->target;
    /* What earlier outputs have buffered for the same place comes first. */
    for (const output *other = added->next; is_own(other); other = other->next)
        if (other->through && io_targets_are_same(&other->target, target)) fflush(other->through);
    if (target->kind == IO_TARGET_DESCRIPTOR) return added->through = open_descriptor(target->descriptor);
    return added->through = fopen(added->name, target->exists && S_ISREG(target->status.st_mode) ? "abe" : "wbe");
}

FILE *io_output(const char *path, anycl_error *err) {
    output *added = add_output(path, err);
    if (!added) return NULL;
    FILE *stream = added->target.kind == IO_TARGET_FILE ? open_file(added) : open_through(added);
    if (stream) return stream;
    fail_write(added->name, err);
    drop_newest();
    return NULL;
}

void io_output_finish(FILE *stream, anycl_error *err) {
    if (fileno(stream) < sysconf(_SC_OPEN_MAX) / 2) return;
    output *open = outputs;
    while (open && open->file.stream != stream) open = open->next;
    if (open && !anycl_pending_close(&open->file)) fail_write(open->name, err);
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

static bool fail_folder(const char *name, anycl_error *err) {
    return anycl_fail(err, ANYCL_ERROR_IO, "cannot create the folder %s: %s", name, strerror(errno));
}

bool io_output_folder(const char *path, anycl_error *err) {
    struct stat status;
    if (err->code || (stat(path, &status) == 0 && S_ISDIR(status.st_mode))) return !err->code;
    if (errno == ENOTDIR) return fail_folder(path, err);
    output *added = add_output(path, err);
    if (!added) return false;
    /* A file that can be made beside the folder shows that the folder can be made too. */
    errno = EEXIST;
    added->is_new_folder = !added->target.exists && anycl_pending_open(&added->file, added->target.path);
    if (!added->is_new_folder) fail_folder(path, err);
    anycl_pending_free(&added->file);
    if (err->code) drop_newest();
    return !err->code;
}

void io_outputs_discard(void) {
    while (is_own(outputs)) drop_newest();
}

static bool is_written(FILE *stream) { return !stream || (fflush(stream) == 0 && !ferror(stream)); }

bool io_outputs_commit(anycl_error *err) {
    anycl_error failure = {0};
    /* A result must not replace anything if its input was not whole. */
    io_inputs_check(&failure);
    if (!is_written(stdout)) fail_write(name_of(NULL), &failure);
    for (const output *open = outputs; is_own(open); open = open->next)
        if (!is_written(open->through) || !is_written(open->file.stream)) fail_write(open->name, &failure);
    for (const output *open = outputs; is_own(open) && !failure.code; open = open->next)
        if (open->is_new_folder && mkdir(open->target.path, 0777) != 0 && errno != EEXIST)
            fail_folder(open->name, &failure);
    for (output *open = outputs; is_own(open) && !failure.code; open = open->next)
        if (open->file.hidden_path && !anycl_pending_commit(&open->file, open->target.path))
            fail_write(open->name, &failure);
    io_outputs_discard();
    return !failure.code || anycl_fail(err, failure.code, "%s", failure.message);
}

bool io_has_extension(const char *path, const char *extension) {
    size_t length = path ? strlen(path) : 0, wanted = strlen(extension);
    return path && length >= wanted && strcasecmp(path + length - wanted, extension) == 0;
}
