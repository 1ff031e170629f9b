/* The Linux side of system.h. Signals and forks belong to the whole process, so the library's only state outside
 * contexts is here. */
#include "base/system.h"
#include "base/error.h"
#include "base/pending.h"
#include "base/text.h"
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

double anycl_now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

void anycl_yield(void) { sched_yield(); }

uint32_t anycl_core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}

void *anycl_allocate_pages(size_t bytes, anycl_error *err) {
    enum { PAGE = 4096, HUGE_PAGE = 2 << 20 };
    if (err->code) return NULL;
    bool huge = bytes >= (size_t)4 * HUGE_PAGE;
    void *memory = NULL;
    if (posix_memalign(&memory, huge ? HUGE_PAGE : PAGE, bytes ? bytes : 1) != 0) {
        anycl_fail(err, ANYCL_ERROR_MEMORY, "the host has no memory for %zu bytes", bytes);
        return NULL;
    }
    /* Huge pages make the first touch and scattered accesses cheaper. Without them the memory is as good. */
    if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

static bool fail_file(const char *action, const char *path, anycl_error *err) {
    return anycl_fail(err, ANYCL_ERROR_IO, "cannot %s %s: %s", action, path, strerror(errno));
}

bool anycl_is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

char *anycl_read_file(const char *path, size_t limit, size_t *size, anycl_error *err) {
    if (err->code) return NULL;
    FILE *file = fopen(path, "rbe");
    if (!file) return fail_file("read", path, err), NULL;
    struct stat status;
    bool too_large = fstat(fileno(file), &status) == 0 && (uint64_t)status.st_size > limit;
    anycl_text text = {0};
    char block[16384];
    for (size_t length = 1; length && !too_large && !text.failed; too_large = text.length > limit) {
        length = fread(block, 1, sizeof block, file);
        anycl_text_append(&text, block, length);
    }
    if (ferror(file)) fail_file("read", path, err);
    fclose(file);
    if (too_large) anycl_fail(err, ANYCL_ERROR_LIMIT, "%s is over the limit of %zu bytes", path, limit);
    if (!anycl_text_get(&text, err) || err->code) anycl_text_free(&text);
    if (size) *size = text.length;
    return text.data;
}

bool anycl_replace_file(const char *path, const void *data, size_t size, anycl_error *err) {
    if (err->code) return false;
    anycl_pending file = {0};
    if (!anycl_pending_open(&file, path) || fwrite(data, 1, size, file.stream) != size ||
        !anycl_pending_commit(&file, path))
        fail_file("write", path, err);
    anycl_pending_free(&file);
    return !err->code;
}

bool anycl_make_folder(const char *path, anycl_error *err) {
    char *prefix = anycl_duplicate(path, err);
    for (size_t end = 1; prefix && !err->code && path[end - 1]; end++) {
        if (path[end] && path[end] != '/') continue;
        prefix[end] = '\0';
        if (mkdir(prefix, 0700) != 0 && errno != EEXIST) fail_file("create the folder", prefix, err);
        prefix[end] = path[end];
    }
    free(prefix);
    return !err->code;
}

enum { CLASSIC_SIGNALS = 32 };
static pthread_mutex_t driver_lock = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction saved_handlers[CLASSIC_SIGNALS];
static bool watching_forks;
static atomic_bool forked;

/* The loader in NVIDIA's CUDA packages splits these lists in place, by writing a NUL over each colon. A child process
 * would then inherit only the first driver or layer. */
static struct saved_list {
    const char *name;
    char *value;
    size_t length;
} saved_lists[] = {{.name = "OCL_ICD_FILENAMES"}, {.name = "OPENCL_LAYERS"}};

static void save_list(struct saved_list *list) {
    list->value = getenv(list->name);
    list->length = list->value ? strlen(list->value) : 0;
}

static void restore_list(const struct saved_list *list) {
    if (!list->value || getenv(list->name) != list->value) return;
    for (size_t i = 0; i < list->length; i++)
        if (!list->value[i]) list->value[i] = ':';
}

static void note_fork(void) { forked = true; }

bool anycl_check_not_forked(anycl_error *err) {
    return !atomic_load_explicit(&forked, memory_order_relaxed) ||
           anycl_fail(err, ANYCL_ERROR_FORKED,
                      "OpenCL drivers do not survive fork(): fork before the first use of anycl, or exec in the child");
}

static pthread_attr_t saved_thread_defaults;
static bool stacks_enlarged;

size_t anycl_driver_stack_bytes(void) {
    enum { LARGE_STACK = 64 << 20, USUAL_STACK = 2 << 20 };
    struct rlimit stack = {RLIM_INFINITY, RLIM_INFINITY}, space = {0};
    getrlimit(RLIMIT_STACK, &stack);
    getrlimit(RLIMIT_AS, &space);
    size_t given = stack.rlim_cur == RLIM_INFINITY ? USUAL_STACK : stack.rlim_cur;
    /* Pages that are never touched cost nothing, unless the address space itself is limited. */
    return space.rlim_cur == RLIM_INFINITY ? anycl_max(given, LARGE_STACK) : given;
}

/* pocl keeps the private arrays of a whole work-group in one frame on a thread's stack, and takes the default size for
 * its threads. The guard is large too, or a frame that did not fit could land in the stack of another thread. */
static void enlarge_stacks(void) {
    pthread_attr_t larger;
    size_t bytes = anycl_driver_stack_bytes(), usual = 0;
    stacks_enlarged = pthread_getattr_default_np(&saved_thread_defaults) == 0;
    if (!stacks_enlarged || pthread_getattr_default_np(&larger) != 0) return;
    pthread_attr_getstacksize(&larger, &usual);
    pthread_attr_setstacksize(&larger, bytes);
    pthread_attr_setguardsize(&larger, 4 * bytes);
    if (bytes > usual) pthread_setattr_default_np(&larger);
    pthread_attr_destroy(&larger);
}

static void restore_stacks(void) {
    if (!stacks_enlarged) return;
    pthread_setattr_default_np(&saved_thread_defaults);
    pthread_attr_destroy(&saved_thread_defaults);
}

bool anycl_driver_start_begin(anycl_error *err) {
    if (err->code || !anycl_check_not_forked(err)) return false;
    pthread_mutex_lock(&driver_lock);
    if (!watching_forks) watching_forks = pthread_atfork(NULL, NULL, note_fork) == 0;
    for (int number = 1; number < CLASSIC_SIGNALS; number++) sigaction(number, NULL, &saved_handlers[number]);
    for (size_t i = 0; i < ANYCL_COUNT_OF(saved_lists); i++) save_list(&saved_lists[i]);
    enlarge_stacks();
    return true;
}

void anycl_driver_start_end(void) {
    for (int number = 1; number < CLASSIC_SIGNALS; number++) {
        /* pocl needs its handler: OpenCL says that a kernel's integer division by zero does not trap. */
        if (number == SIGFPE) continue;
        struct sigaction current;
        if (sigaction(number, NULL, &current) == 0 && current.sa_handler != saved_handlers[number].sa_handler)
            sigaction(number, &saved_handlers[number], NULL);
    }
    for (size_t i = 0; i < ANYCL_COUNT_OF(saved_lists); i++) restore_list(&saved_lists[i]);
    restore_stacks();
    pthread_mutex_unlock(&driver_lock);
}

void anycl_default_variable(const char *name, const char *value) { setenv(name, value, false); }

bool anycl_start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
    sigset_t blocked, previous;
    sigfillset(&blocked);
    /* A thread's own faults must still reach the program's handlers. */
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return started;
}
