/* What the library needs to know of element types beyond their names and sizes. */
#ifndef ANYCL_BASE_TYPES_H
#define ANYCL_BASE_TYPES_H

#include <anycl/base.h>

/* "uint", "float" and so on; NULL for a record. */
const char *anycl_type_cl_name(anycl_type type);

static inline bool anycl_type_is_signed(anycl_type type) { return type >= ANYCL_I8 && type <= ANYCL_I64; }
static inline bool anycl_type_is_float(anycl_type type) { return type >= ANYCL_F32 && type <= ANYCL_F16; }

/* Refuses ANYCL_F16, which only users' kernels take. `what` is "a scan" or the like. */
bool anycl_refuse_half(anycl_type type, const char *what, anycl_error *err);

#endif
