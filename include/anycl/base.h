/* What every other header shares: the version, the handles, errors and element types. */
#ifndef ANYCL_BASE_H
#define ANYCL_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ANYCL_VERSION "0.2.0"

#if defined(__GNUC__)
#define ANYCL_API __attribute__((visibility("default")))
#else
#define ANYCL_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Handles are opaque. Each has a _free that accepts NULL. Elsewhere a NULL handle is an error, not a crash. */
typedef struct anycl_context anycl_context;
typedef struct anycl_buffer anycl_buffer;

typedef enum anycl_code {
    ANYCL_OK = 0,
    ANYCL_ERROR_ARGUMENT,    /* the call itself is wrong: a NULL handle, a type or a length that does not fit */
    ANYCL_ERROR_NO_DEVICE,   /* no driver is installed, or the selector matches nothing */
    ANYCL_ERROR_UNSUPPORTED, /* the device lacks a feature, such as fp64 */
    ANYCL_ERROR_LIMIT,       /* past a limit of the device or of anycl, which the message names */
    ANYCL_ERROR_MEMORY,      /* the host or the device ran out of memory */
    ANYCL_ERROR_BUILD,       /* OpenCL C did not compile; anycl_build_log has the rest */
    ANYCL_ERROR_DEVICE,      /* the driver refused a call, or queued work failed */
    ANYCL_ERROR_IO,          /* a file could not be read or written */
    ANYCL_ERROR_FORMAT,      /* a file or a table is malformed */
    ANYCL_ERROR_QUERY,       /* SQL with a syntax or type error */
    ANYCL_ERROR_ARITHMETIC,  /* a query overflowed, divided by zero or failed a cast */
    ANYCL_ERROR_CANCELLED,   /* a progress callback asked to stop */
    ANYCL_ERROR_FORKED       /* used in a child process, where OpenCL drivers hang */
} anycl_code;

/* A call that can fail takes one of these last, and does nothing if it already holds an error, so one check serves a
 * sequence of calls. Start it as {0}, and set `code` to ANYCL_OK to use it again. The pointer may be NULL.
 * Constructors return the object or NULL; other calls return the code. A refused call leaves the context usable. */
typedef struct anycl_error {
    anycl_code code;
    int32_t cl_status; /* the OpenCL status behind the error, or 0 */
    uint64_t reserved[7];
    char message[1984]; /* the cause and, where there is one, the remedy */
} anycl_error;

typedef enum anycl_type {
    ANYCL_RECORD = 0, /* plain bytes of a size that the buffer was given */
    ANYCL_I8,
    ANYCL_I16,
    ANYCL_I32,
    ANYCL_I64,
    ANYCL_U8,
    ANYCL_U16,
    ANYCL_U32,
    ANYCL_U64,
    ANYCL_F32,
    ANYCL_F64,
    ANYCL_F16 /* OpenCL C's half, for your own kernels; primitives and tables do not take it */
} anycl_type;

/* The version of the library in use, which may be later than ANYCL_VERSION. */
ANYCL_API const char *anycl_version(void);

/* "ok", "argument", "no_device" and so on. */
ANYCL_API const char *anycl_code_name(anycl_code code);

/* "i8" to "f64", "f16", or "record". */
ANYCL_API const char *anycl_type_name(anycl_type type);

/* Bytes in one element; 0 for ANYCL_RECORD. */
ANYCL_API size_t anycl_type_size(anycl_type type);

#ifdef __cplusplus
}
#endif
#endif
