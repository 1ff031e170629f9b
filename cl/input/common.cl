/* A primitive's input: the elements of one buffer or, with COMPUTED, the values of a caller's expression. Kernels read
 * it only through a `source`, so that they serve both. gpu.cl and cpu.cl read many elements at once.
 *
 * src/primitives/input.c defines COMPUTED and three lists, each of which applies its argument to a type and a name:
 *     EACH_ARRAY    the buffers that are read at the element's own index
 *     EACH_TABLE    the buffers that the expression indexes by itself
 *     EACH_SCALAR   the values from the host
 * With COMPUTED there is also `anycl_user_value`, a function of the index and of all those, in that order. */
#include "anycl/elements"

#define DECLARE_POINTER(type, name) global const type *name;
#define DECLARE_VALUE(type, name) type name;

/* The input from its element `first` on, which is where the arrays point. */
typedef struct {
    EACH_ARRAY(DECLARE_POINTER)
    EACH_TABLE(DECLARE_POINTER)
    EACH_SCALAR(DECLARE_VALUE)
    ulong first;
} source;

/* ROW_BYTES are read for each element, and INPUT_BYTES is the larger of that and the element's own size. */
#define PLUS_SIZE(type, name) +sizeof(type)
enum { ROW_BYTES = 0 EACH_ARRAY(PLUS_SIZE), INPUT_BYTES = ROW_BYTES > sizeof(element) ? ROW_BYTES : sizeof(element) };

/* A kernel's parameters start with INPUT_AND(ulong count). INPUT is then the source of all `count` elements. */
#define BUFFER_PARAMETERS(type, name) global const type *name, ulong name##_first,
#define SCALAR_PARAMETER(type, name) type name,
#define INPUT_AND(count) EACH_ARRAY(BUFFER_PARAMETERS) EACH_TABLE(BUFFER_PARAMETERS) EACH_SCALAR(SCALAR_PARAMETER) count
#define FROM_BUFFER_PARAMETERS(type, name) name + name##_first,
#define FROM_SCALAR_PARAMETER(type, name) name,
#define INPUT                                                                                                          \
    ((source){EACH_ARRAY(FROM_BUFFER_PARAMETERS) EACH_TABLE(FROM_BUFFER_PARAMETERS)                                    \
                  EACH_SCALAR(FROM_SCALAR_PARAMETER) 0})

/* As `input + distance` is for a pointer. */
ANYCL_INLINE source input_from(source input, ulong distance) {
#define ADVANCE(type, name) input.name += distance;
    EACH_ARRAY(ADVANCE)
    input.first += distance;
    return input;
}

#if COMPUTED
/* What the arrays hold at one index. */
typedef struct {
    EACH_ARRAY(DECLARE_VALUE)
    ulong index;
} row;

ANYCL_INLINE row row_at(source input, ulong at) {
#define FROM_ARRAY(type, name) input.name[at],
    return (row){EACH_ARRAY(FROM_ARRAY) input.first + at};
}

/* The arguments for a function of the caller's, where `values` is a row and `input` is its source. */
#define FROM_ROW(type, name) , values.name
#define FROM_SOURCE(type, name) , input.name
#define USER_ARGUMENTS values.index EACH_ARRAY(FROM_ROW) EACH_TABLE(FROM_SOURCE) EACH_SCALAR(FROM_SOURCE)

ANYCL_INLINE element evaluate(source input, row values) { return anycl_user_value(USER_ARGUMENTS); }
#endif

/* As `input[at]` is for a pointer. */
ANYCL_INLINE element input_at(source input, ulong at) {
#if COMPUTED
    return evaluate(input, row_at(input, at));
#else
    return input.operand0[at];
#endif
}
