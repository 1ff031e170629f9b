/* What Oclgrind compiles before each program that anycl checks. It gives bodies to the built-ins that Oclgrind tracks
 * wrongly, computes wrongly or lacks. Variables start with an underscore, so that no -D of the program's can rename
 * them. */
#pragma clang system_header

/* Where Oclgrind has no precompiled header, it would declare the built-ins only after this file. */
#ifndef _OPENCL_H_
#include "opencl-c.h"
#endif

/* A body is compiled only where it is called. It has no lines of its own, so a finding keeps the caller's line. */
#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable
#define ANYCL_REPLACEMENT extern inline __attribute__((overloadable, always_inline, nodebug))

/* X(type, width) for each vector of a type, and for the scalar too. */
#define ANYCL_EACH_VECTOR(X, type) X(type, 2) X(type, 3) X(type, 4) X(type, 8) X(type, 16)
#define ANYCL_EACH_WIDTH(X, type) X(type, ) ANYCL_EACH_VECTOR(X, type)

#include "anycl/oclgrind/atomics.cl"
#include "anycl/oclgrind/collectives.cl"
#include "anycl/oclgrind/images.cl"
#include "anycl/oclgrind/local.cl"
#include "anycl/oclgrind/math.cl"
