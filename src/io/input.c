/* The mapped inputs of this process. They are global because a signal handler looks them up. */
#include "io/input.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct mapped_file {
    struct mapped_file *next;
    void *start;
    size_t size;
    dev_t device;
    ino_t inode;
    bool is_standard_input;
    char path[];
} mapped_file;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static mapped_file *volatile mapped_files;
static anycl_error unreported; /* of a file that is no longer mapped */

static bool fail_cut_short(const char *path, anycl_error *err) {
    *err = (anycl_error){0};
    return anycl_fail(err, ANYCL_ERROR_IO, "cannot read %s: " IO_CUT_SHORT, path);
}

uint64_t io_input_size(FILE *stream) {
    struct stat status;
    return fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
}

bool io_input_check_size(FILE *stream, uint64_t size, const char *path, anycl_error *err) {
    return io_input_size(stream) < size ? fail_cut_short(path, err) : !err->code;
}

void *io_input_map(FILE *stream, const char *path, size_t size, bool writable) {
    struct stat status;
    if (fstat(fileno(stream), &status) != 0) return NULL;
    size_t path_size = strlen(path) + 1;
    mapped_file *file = malloc(sizeof *file + path_size);
    int protection = PROT_READ | (writable ? PROT_WRITE : 0);
    void *start = file ? mmap(NULL, size, protection, MAP_PRIVATE | MAP_NORESERVE, fileno(stream), 0) : MAP_FAILED;
    if (start == MAP_FAILED) return free(file), NULL;
    pthread_mutex_lock(&lock);
    *file = (mapped_file){mapped_files, start, size, status.st_dev, status.st_ino, stream == stdin};
    memcpy(file->path, path, path_size);
    mapped_files = file;
    pthread_mutex_unlock(&lock);
    return start;
}

/* The file is found by its name again, because a table can have more columns than a process has descriptors. One that
 * was removed or replaced is still whole in the mapping. */
static void check_mapped(const mapped_file *file, anycl_error *err) {
    struct stat status;
    bool found = (file->is_standard_input ? fstat(STDIN_FILENO, &status) : stat(file->path, &status)) == 0;
    if (found && status.st_dev == file->device && status.st_ino == file->inode && (size_t)status.st_size < file->size)
        fail_cut_short(file->path, err);
}

void io_input_unmap(void *mapping) {
    pthread_mutex_lock(&lock);
    mapped_file *volatile *link = &mapped_files;
    while ((*link)->start != mapping) link = &(*link)->next;
    mapped_file *file = *link;
    *link = file->next;
    check_mapped(file, &unreported);
    pthread_mutex_unlock(&lock);
    munmap(file->start, file->size);
    free(file);
}

bool io_inputs_check(anycl_error *err) {
    pthread_mutex_lock(&lock);
    if (unreported.code) *err = unreported;
    unreported = (anycl_error){0};
    for (const mapped_file *file = mapped_files; file; file = file->next) check_mapped(file, err);
    pthread_mutex_unlock(&lock);
    return !err->code;
}

const char *io_input_at(const void *address) {
    for (const mapped_file *file = mapped_files; file; file = file->next)
        if ((uintptr_t)address - (uintptr_t)file->start < file->size) return file->path;
    return NULL;
}
