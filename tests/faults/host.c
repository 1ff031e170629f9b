/* What the linker's --wrap options in tests/CMakeLists.txt put in place of the C library's allocators. */
#include "faults/host.h"
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

static _Atomic uint64_t failing, seen;
static atomic_bool lasts;
static const char *_Atomic struck;
static _Atomic int64_t blocks;

const char *host_inject(uint64_t nth, bool lasting) {
    failing = 0;
    const char *last = atomic_exchange(&struck, NULL);
    seen = 0;
    lasts = lasting;
    failing = nth;
    return last;
}

int64_t host_blocks(void) { return blocks; }

static bool fails(const char *function) {
    uint64_t nth = failing, number = nth ? ++seen : 0;
    if (!nth || number < nth || (number > nth && !lasts)) return false;
    if (number == nth) struck = function;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block) {
    if (block) blocks++;
    return block;
}

void *__real_malloc(size_t bytes);
void *__wrap_malloc(size_t bytes) { return fails("malloc") ? NULL : counted(__real_malloc(bytes)); }

void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size) { return fails("calloc") ? NULL : counted(__real_calloc(count, size)); }

void *__real_realloc(void *block, size_t bytes);
void *__wrap_realloc(void *block, size_t bytes) {
    if (fails("realloc")) return NULL;
    return block ? __real_realloc(block, bytes) : counted(__real_realloc(NULL, bytes));
}

int __real_posix_memalign(void **block, size_t alignment, size_t bytes);
int __wrap_posix_memalign(void **block, size_t alignment, size_t bytes) {
    int status = fails("posix_memalign") ? ENOMEM : __real_posix_memalign(block, alignment, bytes);
    if (!status) blocks++;
    return status;
}

void __real_free(void *block);
void __wrap_free(void *block) {
    if (block) blocks--;
    __real_free(block);
}

FILE *__real_fopen(const char *path, const char *mode);
FILE *__wrap_fopen(const char *path, const char *mode) { return fails("fopen") ? NULL : __real_fopen(path, mode); }

int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
    return fails("pthread_create") ? EAGAIN : __real_pthread_create(thread, attributes, run, argument);
}
