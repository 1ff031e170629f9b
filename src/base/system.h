/* The library's only calls to the operating system, apart from pthreads and the C library. */
#ifndef ANYCL_BASE_SYSTEM_H
#define ANYCL_BASE_SYSTEM_H

#include <anycl/base.h>
#include <pthread.h>

/* The monotonic clock. */
double anycl_now_ms(void);

/* Lets another thread have this core. */
void anycl_yield(void);

/* Cores that this process may run on. */
uint32_t anycl_core_count(void);

/* Page-aligned memory, released with free(). */
void *anycl_allocate_pages(size_t bytes, anycl_error *err);

/* Whether something other than a folder has this name, readable or not. */
bool anycl_is_file(const char *path);

/* A whole file with a NUL after it, released with free(). Files over `limit` bytes are refused. */
char *anycl_read_file(const char *path, size_t limit, size_t *size, anycl_error *err);

/* Writes a file whole or not at all. */
bool anycl_replace_file(const char *path, const void *data, size_t size, anycl_error *err);

/* Creates a folder and its parents, for this user alone. */
bool anycl_make_folder(const char *path, anycl_error *err);

/* Brackets calls in which a driver may load or start its compiler, and puts back the signal handlers and the
 * environment variables that it or the loader changed. One thread at a time is inside. Fails in a child forked after a
 * driver started; there is then nothing to end. */
bool anycl_driver_start_begin(anycl_error *err);
void anycl_driver_start_end(void);

/* The stack of each thread that a driver starts between those calls, unless the driver chooses a size itself. */
size_t anycl_driver_stack_bytes(void);

/* False, with an error, in a child forked after a driver started. */
bool anycl_check_not_forked(anycl_error *err);

/* Sets an environment variable, unless it is set. */
void anycl_default_variable(const char *name, const char *value);

/* Starts a thread that receives none of the program's signals. */
bool anycl_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
