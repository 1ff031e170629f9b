/* The built-ins through which Oclgrind loses track of what is set in local memory. */

/* Oclgrind applies a copy's stride to both of its sides when it tracks values. Here the work-items share the elements
 * out, and a copy of no elements gives the event to wait for. */
#define ANYCL_STRIDED_COPY(type, to_space, from_space, to_index, from_index)                                           \
    ANYCL_REPLACEMENT event_t async_work_group_strided_copy(to_space type *_to, const from_space type *_from,          \
                                                            size_t _count, size_t _stride, event_t _event) {           \
        size_t _first = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0); \
        size_t _step = get_local_size(0) * get_local_size(1) * get_local_size(2);                                      \
        for (size_t _i = _first; _i < _count; _i += _step) _to[to_index] = _from[from_index];                          \
        return async_work_group_copy(_to, _from, 0, _event);                                                           \
    }
#define ANYCL_STRIDED_COPIES(type, width)                                                                              \
    ANYCL_STRIDED_COPY(type##width, local, global, _i, _stride *_i)                                                    \
    ANYCL_STRIDED_COPY(type##width, global, local, _stride *_i, _i)
#define ANYCL_STRIDED_INTEGER_COPIES(type)                                                                             \
    ANYCL_EACH_WIDTH(ANYCL_STRIDED_COPIES, type) ANYCL_EACH_WIDTH(ANYCL_STRIDED_COPIES, u##type)

/* For Oclgrind, memory stays unset after an exchange with it. It changes work-items only at barriers, so in local
 * memory a load and a store are as atomic. They are marked as in atomics.cl. */
#define ANYCL_LOCAL_EXCHANGE(type)                                                                                     \
    ANYCL_REPLACEMENT type atomic_xchg(volatile local type *_object, type _value) {                                    \
        type _old = __builtin_nontemporal_load((local type *)_object);                                                 \
        __builtin_nontemporal_store(_value, (local type *)_object);                                                    \
        return _old;                                                                                                   \
    }

/* clang-format off */
ANYCL_STRIDED_INTEGER_COPIES(char)
ANYCL_STRIDED_INTEGER_COPIES(short)
ANYCL_STRIDED_INTEGER_COPIES(int)
ANYCL_STRIDED_INTEGER_COPIES(long)
ANYCL_EACH_WIDTH(ANYCL_STRIDED_COPIES, float)
ANYCL_EACH_WIDTH(ANYCL_STRIDED_COPIES, double)

ANYCL_LOCAL_EXCHANGE(int)
ANYCL_LOCAL_EXCHANGE(uint)
ANYCL_LOCAL_EXCHANGE(float)
/* clang-format on */
