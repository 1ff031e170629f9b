/* Setting errors, and the small checks that every public call makes at its boundary. */
#ifndef ANYCL_BASE_ERROR_H
#define ANYCL_BASE_ERROR_H

#include <anycl/base.h>

#define ANYCL_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A public call starts with `err = ANYCL_ERROR_OR_SPARE(err)`, so that nothing below it sees a NULL error. */
#define ANYCL_ERROR_OR_SPARE(err) ((err) ? (err) : &(anycl_error){0})

/* Records an error unless `err` already holds one. Returns false, so that it can end a function that returns bool. */
bool anycl_fail(anycl_error *err, anycl_code code, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Zeroed host memory, never NULL on success. Like a public call, it does nothing if `err` holds an error. */
void *anycl_allocate(size_t count, size_t size, anycl_error *err);
char *anycl_duplicate(const char *text, anycl_error *err);

/* Lays the caller's options, which may be NULL or from an older version, over `defaults`. Both start with a size_t
 * that holds their own size. */
bool anycl_take_options(void *defaults, const void *given, anycl_error *err);

static inline uint64_t anycl_min(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t anycl_max(uint64_t a, uint64_t b) { return a > b ? a : b; }
static inline uint64_t anycl_divide_up(uint64_t a, uint64_t b) { return a / b + (a % b != 0); }

#endif
