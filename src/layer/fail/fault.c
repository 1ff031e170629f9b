/* Reading a fault, and deciding which calls it strikes and with what status. */
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300 /* for the list of calls, whatever this file is built into */
#include "layer/fail/fault.h"
#include "layer/calls.h"
#include "runtime/devices/status.h"
#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define STATUS_NAME(name, ...) #name,
#define CREATION_NAME(type, name, ...) #name,
static const char *const calls[] = {LAYER_STATUS_CALLS(STATUS_NAME) LAYER_CREATING_CALLS(CREATION_NAME) "clSVMAlloc"};

/* What each call gives when its usual trouble comes. Any other may give CL_OUT_OF_RESOURCES. */
static cl_int fitting_status(const char *call) {
    static const struct {
        const char *pattern;
        cl_int status;
    } usual[] = {
        {"clGetPlatformIDs", CL_PLATFORM_NOT_FOUND_KHR},
        {"clGetPlatformInfo", CL_OUT_OF_HOST_MEMORY},
        {"clGetDeviceIDs", CL_DEVICE_NOT_FOUND},
        {"clCreateSubDevices", CL_DEVICE_PARTITION_FAILED},
        {"clCreateContext*", CL_DEVICE_NOT_AVAILABLE},
        {"clCreate*Buffer*", CL_MEM_OBJECT_ALLOCATION_FAILURE},
        {"clCreateImage*", CL_MEM_OBJECT_ALLOCATION_FAILURE},
        {"clCreatePipe", CL_MEM_OBJECT_ALLOCATION_FAILURE},
        {"clCreateProgramWithBinary", CL_INVALID_BINARY},
        {"clBuildProgram", CL_BUILD_PROGRAM_FAILURE},
        {"clCompileProgram", CL_COMPILE_PROGRAM_FAILURE},
        {"clLinkProgram", CL_LINK_PROGRAM_FAILURE},
        {"clUnloadPlatformCompiler", CL_INVALID_PLATFORM},
        {"clGetKernelArgInfo", CL_KERNEL_ARG_INFO_NOT_AVAILABLE},
        {"clEnqueueMap*", CL_MAP_FAILURE},
        {"clWaitForEvents", CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST},
        {"clGetEventProfilingInfo", CL_PROFILING_INFO_NOT_AVAILABLE},
    };
    for (size_t i = 0; i < ANYCL_COUNT_OF(usual); i++)
        if (fnmatch(usual[i].pattern, call, 0) == 0) return usual[i].status;
    return CL_OUT_OF_RESOURCES;
}

/* How many characters two names share at their starts and at their ends, less those that they do not. */
static long likeness(const char *a, size_t a_length, const char *b) {
    size_t b_length = strlen(b), shorter = anycl_min(a_length, b_length), head = 0, tail = 0;
    while (head < shorter && tolower((unsigned char)a[head]) == tolower((unsigned char)b[head])) head++;
    while (head + tail < shorter &&
           tolower((unsigned char)a[a_length - 1 - tail]) == tolower((unsigned char)b[b_length - 1 - tail]))
        tail++;
    return 3 * (long)(head + tail) - (long)anycl_max(a_length, b_length);
}

static bool parse_call(fault *self, const char *text, size_t length, anycl_error *err) {
    if (length == strlen("any") && strncmp(text, "any", length) == 0) return true;
    const char *nearest = calls[0];
    for (size_t i = 0; i < ANYCL_COUNT_OF(calls); i++)
        if (likeness(text, length, calls[i]) > likeness(text, length, nearest)) nearest = calls[i];
    self->call = nearest;
    if (strlen(nearest) == length && strncmp(nearest, text, length) == 0) return true;
    return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "--fail: '%.*s' is no OpenCL call that can fail; the nearest is %s",
                      (int)anycl_min(length, 80), text, nearest);
}

static bool parse_status(fault *self, const char *text, anycl_error *err) {
    char *end = NULL;
    long number = strtol(text, &end, 10);
    if (!*end && number < 0 && number >= INT32_MIN) self->status = (int32_t)number;
    for (int32_t status = -1; status >= CL_PLATFORM_NOT_FOUND_KHR && strncmp(text, "CL_", 3) == 0; status--)
        if (strcmp(anycl_status_name(status), text) == 0) self->status = status;
    return self->status || anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                                      "--fail: '%.80s' is no OpenCL error, such as CL_OUT_OF_HOST_MEMORY or -6", text);
}

bool fault_parse(fault *self, const char *text, anycl_error *err) {
    *self = (fault){.nth = 1, .lasting = true};
    char *rest = (char *)text + strcspn(text, ":=");
    if (!parse_call(self, text, (size_t)(rest - text), err)) return false;
    if (*rest == ':' && isdigit((unsigned char)rest[1])) {
        errno = 0;
        self->nth = strtoull(rest + 1, &rest, 10);
        if (errno) self->nth = 0;
        self->lasting = *rest == '+';
        rest += self->lasting;
    }
    if (self->nth && *rest == '=') return parse_status(self, rest + 1, err);
    return (self->nth && !*rest) ||
           anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                      "--fail takes CALL, CALL:N or CALL:N+, with N counted from 1, not '%.120s'", text);
}

bool fault_covers(const fault *self, const char *call) {
    if (!self->nth) return false;
    return self->call ? strcmp(self->call, call) == 0 : strncmp(call, "clRelease", strlen("clRelease")) != 0;
}

int32_t fault_strike(const fault *self, const char *call, _Atomic uint64_t *seen) {
    if (!fault_covers(self, call)) return CL_SUCCESS;
    uint64_t position = ++*seen;
    if (position < self->nth || (position > self->nth && !self->lasting)) return CL_SUCCESS;
    return self->status ? self->status : fitting_status(call);
}
