/* Pending files on Linux: O_TMPFILE makes a file with no name, and a link from /proc/self/fd gives it one. */
#include "base/pending.h"
#include "base/text.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The time keeps the name apart from those of processes in other containers, which can have the same id. */
static char *hidden_path_in(const char *folder, int folder_length) {
    static atomic_uint serial;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    anycl_text path = {0};
    anycl_text_print(&path, "%.*s.anycl-%ld-%lx-%u.part", folder_length, folder, (long)getpid(),
                     (unsigned long)now.tv_nsec, serial++);
    if (!path.failed) return path.data;
    anycl_text_free(&path);
    return errno = ENOMEM, NULL;
}

static int open_unnamed(const char *folder, size_t folder_length) {
    char path[PATH_MAX];
    if (access("/proc/self/fd", X_OK) != 0 ||
        snprintf(path, sizeof path, "%.*s.", (int)folder_length, folder) >= PATH_MAX)
        return -1;
    return open(path, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
}

bool anycl_pending_open(anycl_pending *file, const char *neighbor) {
    const char *slash = strrchr(neighbor, '/');
    size_t folder_length = slash ? (size_t)(slash - neighbor) + 1 : 0;
    file->hidden_path = hidden_path_in(neighbor, (int)folder_length);
    if (!file->hidden_path) return false;
    int descriptor = open_unnamed(neighbor, folder_length);
    if (descriptor < 0) {
        descriptor = open(file->hidden_path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
        file->is_named = descriptor >= 0;
    }
    if (descriptor < 0) return false;
    file->stream = fdopen(descriptor, "w+b");
    if (!file->stream) close(descriptor);
    return file->stream != NULL;
}

static bool link_as(const anycl_pending *file, const char *path) {
    char descriptor[32];
    snprintf(descriptor, sizeof descriptor, "/proc/self/fd/%d", fileno(file->stream));
    return linkat(AT_FDCWD, descriptor, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

static bool is_written(FILE *stream) { return fflush(stream) == 0 && !ferror(stream); }

bool anycl_pending_close(anycl_pending *file) {
    if (!file->stream) return true;
    if (!is_written(file->stream) || (!file->is_named && !link_as(file, file->hidden_path))) return false;
    file->is_named = true;
    FILE *stream = file->stream;
    file->stream = NULL;
    return fclose(stream) == 0;
}

bool anycl_pending_commit(anycl_pending *file, const char *path) {
    if (!file->is_named && is_written(file->stream) && link_as(file, path)) return true;
    /* A link cannot replace a file, so the new one has its hidden name for the moment before the rename. */
    if (!anycl_pending_close(file) || rename(file->hidden_path, path) != 0) return false;
    file->is_named = false;
    return true;
}

void anycl_pending_unlink(const anycl_pending *file) {
    if (file->is_named) unlink(file->hidden_path);
}

void anycl_pending_free(anycl_pending *file) {
    if (file->stream) fclose(file->stream);
    anycl_pending_unlink(file);
    file->is_named = false;
    free(file->hidden_path);
    *file = (anycl_pending){0};
}
