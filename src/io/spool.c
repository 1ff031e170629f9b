/* Keeping bytes in memory and in a temporary file. */
#include "io/spool.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { IN_MEMORY = 8 << 20 };

static const char *temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static bool fail(anycl_error *err) {
    return anycl_fail(err, ANYCL_ERROR_IO, "cannot keep a temporary file in %s: %s; set TMPDIR to another folder",
                      temporary_folder(), strerror(errno));
}

static FILE *open_nameless(void) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/anycl-XXXXXX", temporary_folder());
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0) return NULL;
    unlink(path);
    return fdopen(descriptor, "w+");
}

bool io_spool_append(io_spool *spool, const char *bytes, size_t count, anycl_error *err) {
    if (!spool->start) spool->start = anycl_allocate(IN_MEMORY, 1, err);
    if (err->code) return false;
    size_t kept = spool->size < IN_MEMORY ? anycl_min(count, IN_MEMORY - spool->size) : 0;
    if (kept) memcpy(spool->start + spool->size, bytes, kept);
    if (kept < count) {
        if (!spool->rest) spool->rest = open_nameless();
        if (!spool->rest || fwrite(bytes + kept, count - kept, 1, spool->rest) != 1 || fflush(spool->rest))
            return fail(err);
    }
    spool->size += count;
    return true;
}

size_t io_spool_read(const io_spool *spool, uint64_t offset, char *bytes, size_t count, anycl_error *err) {
    count = offset < spool->size ? anycl_min(count, spool->size - offset) : 0;
    size_t kept = offset < IN_MEMORY ? anycl_min(count, IN_MEMORY - offset) : 0, rest = count - kept;
    if (kept) memcpy(bytes, spool->start + offset, kept);
    if (rest && pread(fileno(spool->rest), bytes + kept, rest, (off_t)(offset + kept - IN_MEMORY)) != (ssize_t)rest)
        return fail(err);
    return count;
}

void io_spool_copy(const io_spool *spool, FILE *stream, anycl_error *err) {
    char block[1 << 16];
    for (uint64_t offset = 0; offset < spool->size && !err->code && !ferror(stream); offset += sizeof block)
        fwrite(block, 1, io_spool_read(spool, offset, block, sizeof block, err), stream);
}

void io_spool_free(io_spool *spool) {
    free(spool->start);
    if (spool->rest) fclose(spool->rest);
    *spool = (io_spool){0};
}
