/* The table of element types. */
#include "base/types.h"
#include "base/error.h"

static const struct type_entry {
    const char *name, *cl_name;
    size_t size;
} types[] = {
    [ANYCL_RECORD] = {"record", NULL, 0}, [ANYCL_I8] = {"i8", "char", 1},     [ANYCL_I16] = {"i16", "short", 2},
    [ANYCL_I32] = {"i32", "int", 4},      [ANYCL_I64] = {"i64", "long", 8},   [ANYCL_U8] = {"u8", "uchar", 1},
    [ANYCL_U16] = {"u16", "ushort", 2},   [ANYCL_U32] = {"u32", "uint", 4},   [ANYCL_U64] = {"u64", "ulong", 8},
    [ANYCL_F32] = {"f32", "float", 4},    [ANYCL_F64] = {"f64", "double", 8}, [ANYCL_F16] = {"f16", "half", 2},
};

static const struct type_entry *entry(anycl_type type) {
    static const struct type_entry unknown = {"unknown", NULL, 0};
    return (unsigned)type < ANYCL_COUNT_OF(types) ? &types[type] : &unknown;
}

const char *anycl_type_name(anycl_type type) { return entry(type)->name; }
const char *anycl_type_cl_name(anycl_type type) { return entry(type)->cl_name; }
size_t anycl_type_size(anycl_type type) { return entry(type)->size; }

bool anycl_refuse_half(anycl_type type, const char *what, anycl_error *err) {
    return type != ANYCL_F16 || anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s does not take f16; convert it to f32", what);
}
