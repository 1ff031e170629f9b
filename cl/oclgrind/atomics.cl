/* The atomics of OpenCL C 2.0 and 3.0, which Oclgrind lacks, made from those of 1.2. Orders and scopes are dropped,
 * since only barriers order accesses for Oclgrind's race detector. */
#if __OPENCL_C_VERSION__ >= 200

/* A built-in and its two explicit forms, which take ORDERS and then perhaps a scope. */
#define ANYCL_THREE_FORMS(result, name, ORDERS, body, ...)                                                             \
    ANYCL_REPLACEMENT result name(__VA_ARGS__) { body; }                                                               \
    ANYCL_REPLACEMENT result name##_explicit(__VA_ARGS__, ORDERS()) { body; }                                          \
    ANYCL_REPLACEMENT result name##_explicit(__VA_ARGS__, ORDERS(), memory_scope _scope) { body; }
#define ANYCL_ONE_ORDER() memory_order _order
#define ANYCL_TWO_ORDERS() memory_order _success, memory_order _failure

/* clang-format off */

/* Below, `old` is the prefix of the 1.2 built-ins for the type's size, and `bits` is the integer that they take. */
#define ANYCL_COMPARE_EXCHANGE(strength, space, type, bits, old)                                                       \
    ANYCL_THREE_FORMS(bool, atomic_compare_exchange_##strength, ANYCL_TWO_ORDERS,                                      \
                      bits _wanted = as_##bits(*_expected);                                                            \
                      bits _found = old##_cmpxchg((volatile space bits *)_object, _wanted, as_##bits(_value));         \
                      *_expected = as_##type(_found);                                                                  \
                      return _found == _wanted,                                                                        \
                      volatile space atomic_##type *_object, private type *_expected, type _value)

/* A store is a plain one, since Oclgrind would report an exchange with memory that is not yet set. It is marked as
 * non-temporal, by which src/check/oclgrind.c knows it in a report of a race. */
#define ANYCL_ATOMIC_ACCESS(space, type, bits, old)                                                                    \
    ANYCL_REPLACEMENT void atomic_init(volatile space atomic_##type *_object, type _value) {                           \
        *(space type *)_object = _value;                                                                               \
    }                                                                                                                  \
    ANYCL_THREE_FORMS(void, atomic_store, ANYCL_ONE_ORDER,                                                             \
                      __builtin_nontemporal_store(_value, (space type *)_object),                                      \
                      volatile space atomic_##type *_object, type _value)                                              \
    ANYCL_THREE_FORMS(type, atomic_load, ANYCL_ONE_ORDER,                                                              \
                      return as_##type(old##_or((volatile space bits *)_object, (bits)0)),                             \
                      volatile space atomic_##type *_object)                                                           \
    ANYCL_THREE_FORMS(type, atomic_exchange, ANYCL_ONE_ORDER,                                                          \
                      return as_##type(old##_xchg((volatile space bits *)_object, as_##bits(_value))),                 \
                      volatile space atomic_##type *_object, type _value)                                              \
    ANYCL_COMPARE_EXCHANGE(strong, space, type, bits, old)                                                             \
    ANYCL_COMPARE_EXCHANGE(weak, space, type, bits, old)

#define ANYCL_ATOMIC_FETCH(operation, space, type, old)                                                                \
    ANYCL_THREE_FORMS(type, atomic_fetch_##operation, ANYCL_ONE_ORDER,                                                 \
                      return old##_##operation((volatile space type *)_object, _value),                                \
                      volatile space atomic_##type *_object, type _value)

#define ANYCL_ATOMIC_INTEGER(space, type, old)                                                                         \
    ANYCL_ATOMIC_ACCESS(space, type, type, old)                                                                        \
    ANYCL_ATOMIC_FETCH(add, space, type, old)                                                                          \
    ANYCL_ATOMIC_FETCH(sub, space, type, old)                                                                          \
    ANYCL_ATOMIC_FETCH(and, space, type, old)                                                                          \
    ANYCL_ATOMIC_FETCH(or, space, type, old)                                                                           \
    ANYCL_ATOMIC_FETCH(xor, space, type, old)                                                                          \
    ANYCL_ATOMIC_FETCH(min, space, type, old)                                                                          \
    ANYCL_ATOMIC_FETCH(max, space, type, old)

#define ANYCL_ATOMICS_IN(space)                                                                                        \
    ANYCL_ATOMIC_INTEGER(space, int, atomic)                                                                           \
    ANYCL_ATOMIC_INTEGER(space, uint, atomic)                                                                          \
    ANYCL_ATOMIC_INTEGER(space, long, atom)                                                                            \
    ANYCL_ATOMIC_INTEGER(space, ulong, atom)                                                                           \
    ANYCL_ATOMIC_ACCESS(space, float, int, atomic)                                                                     \
    ANYCL_ATOMIC_ACCESS(space, double, long, atom)                                                                     \
    ANYCL_THREE_FORMS(bool, atomic_flag_test_and_set, ANYCL_ONE_ORDER, return atomic_exchange(_flag, 1) != 0,          \
                      volatile space atomic_flag *_flag)                                                               \
    ANYCL_THREE_FORMS(void, atomic_flag_clear, ANYCL_ONE_ORDER, atomic_store(_flag, 0),                                \
                      volatile space atomic_flag *_flag)

ANYCL_ATOMICS_IN(global)
ANYCL_ATOMICS_IN(local)
/* clang-format on */

ANYCL_REPLACEMENT void atomic_work_item_fence(cl_mem_fence_flags _flags, memory_order _order, memory_scope _scope) {
    mem_fence(_flags);
}

#endif
