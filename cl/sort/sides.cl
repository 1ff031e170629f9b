/* What the kernels of the GPU shape share: the arrays that they move keys between, and the flags of a sort. */

/* Keys, and the values that go with them. A kernel takes the parameters SIDE_PARAMETERS(name), and reads them with
 * SIDE(name). */
typedef struct {
    global KEY *keys;
    global VALUE *values;
} side;
#define SIDE_PARAMETERS(name)                                                                                          \
    global KEY *name##_keys, ulong name##_keys_first, global VALUE *name##_values, ulong name##_values_first
#define SIDE(name) make_side(name##_keys + name##_keys_first, name##_values + name##_values_first)

ANYCL_INLINE side make_side(global KEY *keys, global VALUE *values) {
    side made = {keys, values};
    return made;
}

/* src/primitives/sort_gpu.h has the same flags, and says what they mean. */
enum { IN_PLACE = 1, NUMBERS = 2, DROPS_KEYS = 4, STARTS_OVER = 8 };

/* The value of the key at `index`. Where an argsort reads its input, that is the index itself. */
ANYCL_INLINE VALUE value_at(side from, ulong index, uint flags) {
    if (!HAS_VALUES) return 0;
    return flags & NUMBERS ? (VALUE)index : from.values[index];
}

ANYCL_INLINE void put(side to, ulong place, KEY key, VALUE value, uint flags) {
    if (!(flags & DROPS_KEYS)) to.keys[place] = key;
    if (HAS_VALUES) to.values[place] = value;
}
