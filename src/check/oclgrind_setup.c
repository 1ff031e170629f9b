/* The environment in which Oclgrind checks a program. */
#include "check/oclgrind.h"
#include "runtime/programs/source.h"
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char build_options[] =
    /* The optimiser would remove some faults, such as a read of an uninitialised variable. */
    "-cl-opt-disable "
    /* Otherwise a 3-vector is stored as four lanes, of which the last is unset. */
    "-fpreserve-vec3-type "
    /* Otherwise a file's path loses the part that it shares with the current folder. */
    "-fdebug-compilation-dir=. "
    /* Oclgrind turns on extensions without the features that stand for them in OpenCL C 3.0, and then refuses that. */
    "-cl-ext=+__opencl_c_fp64,+__opencl_c_int64,+__opencl_c_images,+__opencl_c_3d_image_writes,"
    "+__opencl_c_read_write_images "
    /* The header needs `extern`, which OpenCL C 1.1 lacks. */
    "-cl-ext=+cl_clang_storage_class_specifiers";

bool check_oclgrind_write_header(int file, anycl_error *err) {
    anycl_text text = {0};
    const char *header =
        anycl_source_append_embedded(&text, "oclgrind/header.cl", err) ? anycl_text_get(&text, err) : NULL;
    if (header && (file < 0 || write(file, header, text.length) != (ssize_t)text.length))
        anycl_fail(err, ANYCL_ERROR_IO, "cannot write a header for Oclgrind: %s", strerror(errno));
    anycl_text_free(&text);
    return !err->code;
}

void check_oclgrind_configure(check_kinds skipped, const char *header_path, check_set_variable set, void *data) {
    /* Oclgrind's own limits are those of a small GPU. These refuse nothing that a real device would run, except that
     * it keeps a limit in 32 bits. */
    static const char *const limits[][2] = {
        {"OCLGRIND_GLOBAL_MEM_SIZE", "4293918720"},
        {"OCLGRIND_CONSTANT_MEM_SIZE", "4293918720"},
        {"OCLGRIND_LOCAL_MEM_SIZE", "4194304"},
        {"OCLGRIND_MAX_WGSIZE", "8192"},
    };
    for (size_t i = 0; i < ANYCL_COUNT_OF(limits); i++)
        if (!getenv(limits[i][0])) set(data, limits[i][0], limits[i][1]);

    set(data, "OCLGRIND_DATA_RACES", skipped & 1U << CHECK_DATA_RACE ? "0" : "1");
    set(data, "OCLGRIND_UNIFORM_WRITES", skipped & 1U << CHECK_SAME_VALUE ? "0" : "1");
    set(data, "OCLGRIND_UNINITIALIZED", skipped & 1U << CHECK_UNINITIALIZED_READ ? "0" : "1");

    char options[sizeof build_options + PATH_MAX + 16];
    snprintf(options, sizeof options, "%s -include \"%s\"", build_options, header_path);
    set(data, "OCLGRIND_BUILD_OPTIONS", options);
}
