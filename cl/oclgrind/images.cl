/* The image built-ins, for Oclgrind.
 *
 * Oclgrind keeps a shadow for each value, whose bits say which of the value's bits are unset. It takes the 8-byte
 * shadow of an image's handle for that of the image's 88-byte description, so whether a pixel or a size counts as set
 * depends on what happens to follow in its own memory. It finds a built-in by name alone, so these pass it the handle
 * at the start of a vector that is large enough, and all set.
 *
 * Oclgrind also ignores whether coordinates and written colours are set, so these check them. */

#define ANYCL_WIDE_HANDLE(image) ((ulong16)(__builtin_astype(image, ulong)))

/* Oclgrind reports an unset operand of any built-in that it has no special rule for. */
#define ANYCL_REQUIRE_SET(_value) ((void)clz(_value))

int __attribute__((overloadable)) get_image_width(ulong16);
int __attribute__((overloadable)) get_image_height(ulong16);
int __attribute__((overloadable)) get_image_depth(ulong16);
int __attribute__((overloadable)) get_image_channel_data_type(ulong16);
int __attribute__((overloadable)) get_image_channel_order(ulong16);
size_t __attribute__((overloadable)) get_image_array_size(ulong16);

/* -1 for each channel of a colour that the image stores. */
ANYCL_REPLACEMENT int4 anycl_stored_channels(ulong16 _image) {
    switch (get_image_channel_order(_image)) {
    case CLK_R:
    case CLK_Rx:
    case CLK_INTENSITY:
    case CLK_LUMINANCE: return (int4)(-1, 0, 0, 0);
    case CLK_RG:
    case CLK_RGx: return (int4)(-1, -1, 0, 0);
    case CLK_A: return (int4)(0, 0, 0, -1);
    case CLK_RA: return (int4)(-1, 0, 0, -1);
    default: return -1;
    }
}

/* The fourth of four coordinates is never used. */
ANYCL_REPLACEMENT void anycl_require_coordinates(int _at) { ANYCL_REQUIRE_SET(_at); }
ANYCL_REPLACEMENT void anycl_require_coordinates(int2 _at) { ANYCL_REQUIRE_SET(_at); }
ANYCL_REPLACEMENT void anycl_require_coordinates(int4 _at) { ANYCL_REQUIRE_SET(_at.xyzz); }

/* With no addressing mode Oclgrind interpolates between the wrong pixels. Inside the image, clamping is the same mode.
 * Samplers with equal settings have one handle there. */
#define ANYCL_CLAMP_IF_LINEAR(_sampler, coordinates)                                                                   \
    {                                                                                                                  \
        const sampler_t _unclamped = coordinates | CLK_FILTER_LINEAR | CLK_ADDRESS_NONE;                               \
        const sampler_t _clamped = coordinates | CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP_TO_EDGE;                        \
        if (__builtin_astype(_sampler, ulong) == __builtin_astype(_unclamped, ulong))                                  \
            return __builtin_astype(_clamped, ulong);                                                                  \
    }
ANYCL_REPLACEMENT ulong anycl_sampler_handle(sampler_t _sampler) {
    ANYCL_CLAMP_IF_LINEAR(_sampler, CLK_NORMALIZED_COORDS_FALSE)
    ANYCL_CLAMP_IF_LINEAR(_sampler, CLK_NORMALIZED_COORDS_TRUE)
    return __builtin_astype(_sampler, ulong);
}

/* X(image, width, suffix, colour) for each type of colour. `width` is that of the image's coordinates. */
#define ANYCL_EACH_COLOUR(X, image, width)                                                                             \
    X(image, width, f, float4) X(image, width, i, int4) X(image, width, ui, uint4)

#define ANYCL_READ_SAMPLED_AT(image, width, suffix, colour, coordinate)                                                \
    colour __attribute__((overloadable)) read_image##suffix(ulong16, ulong, coordinate##width);                        \
    ANYCL_REPLACEMENT colour read_image##suffix(image _source, sampler_t _sampler, coordinate##width _at) {            \
        anycl_require_coordinates(as_int##width(_at));                                                                 \
        return read_image##suffix(ANYCL_WIDE_HANDLE(_source), anycl_sampler_handle(_sampler), _at);                    \
    }
#define ANYCL_READ_SAMPLED(image, width, suffix, colour)                                                               \
    ANYCL_READ_SAMPLED_AT(image, width, suffix, colour, int) ANYCL_READ_SAMPLED_AT(image, width, suffix, colour, float)

#define ANYCL_READ(image, width, suffix, colour)                                                                       \
    colour __attribute__((overloadable)) read_image##suffix(ulong16, int##width);                                      \
    ANYCL_REPLACEMENT colour read_image##suffix(image _source, int##width _at) {                                       \
        anycl_require_coordinates(_at);                                                                                \
        return read_image##suffix(ANYCL_WIDE_HANDLE(_source), _at);                                                    \
    }

#define ANYCL_WRITE(image, width, suffix, colour)                                                                      \
    void __attribute__((overloadable)) write_image##suffix(ulong16, int##width, colour);                               \
    ANYCL_REPLACEMENT void write_image##suffix(image _target, int##width _at, colour _value) {                         \
        anycl_require_coordinates(_at);                                                                                \
        ANYCL_REQUIRE_SET(select((int4)0, as_int4(_value), anycl_stored_channels(ANYCL_WIDE_HANDLE(_target))));        \
        write_image##suffix(ANYCL_WIDE_HANDLE(_target), _at, _value);                                                  \
    }

#define ANYCL_QUERY(type, name, image)                                                                                 \
    ANYCL_REPLACEMENT type get_image_##name(image _asked) { return get_image_##name(ANYCL_WIDE_HANDLE(_asked)); }
#define ANYCL_QUERIES(image)                                                                                           \
    ANYCL_QUERY(int, width, image) ANYCL_QUERY(int, channel_data_type, image) ANYCL_QUERY(int, channel_order, image)
#define ANYCL_QUERIES_2D(image)                                                                                        \
    ANYCL_QUERIES(image)                                                                                               \
    ANYCL_QUERY(int, height, image)                                                                                    \
    ANYCL_REPLACEMENT int2 get_image_dim(image _asked) {                                                               \
        return (int2)(get_image_width(_asked), get_image_height(_asked));                                              \
    }
#define ANYCL_QUERIES_3D(image)                                                                                        \
    ANYCL_QUERIES(image)                                                                                               \
    ANYCL_QUERY(int, height, image)                                                                                    \
    ANYCL_QUERY(int, depth, image)                                                                                     \
    ANYCL_REPLACEMENT int4 get_image_dim(image _asked) {                                                               \
        return (int4)(get_image_width(_asked), get_image_height(_asked), get_image_depth(_asked), 0);                  \
    }

/* clang-format off */
#define ANYCL_ALL_QUERIES(access)                                                                                      \
    ANYCL_QUERIES(access image1d_t)                                                                                    \
    ANYCL_QUERIES(access image1d_buffer_t)                                                                             \
    ANYCL_QUERIES(access image1d_array_t)                                                                              \
    ANYCL_QUERIES_2D(access image2d_t)                                                                                 \
    ANYCL_QUERIES_2D(access image2d_array_t)                                                                           \
    ANYCL_QUERIES_3D(access image3d_t)                                                                                 \
    ANYCL_QUERY(size_t, array_size, access image1d_array_t)                                                            \
    ANYCL_QUERY(size_t, array_size, access image2d_array_t)

/* A buffer image takes no sampler. */
#define ANYCL_EACH_SAMPLED_IMAGE(X, access)                                                                            \
    ANYCL_EACH_COLOUR(X, access image1d_t, )                                                                           \
    ANYCL_EACH_COLOUR(X, access image1d_array_t, 2)                                                                    \
    ANYCL_EACH_COLOUR(X, access image2d_t, 2)                                                                          \
    ANYCL_EACH_COLOUR(X, access image2d_array_t, 4)                                                                    \
    ANYCL_EACH_COLOUR(X, access image3d_t, 4)
#define ANYCL_EACH_IMAGE(X, access)                                                                                    \
    ANYCL_EACH_SAMPLED_IMAGE(X, access)                                                                                \
    ANYCL_EACH_COLOUR(X, access image1d_buffer_t, )

ANYCL_ALL_QUERIES(read_only)
ANYCL_EACH_SAMPLED_IMAGE(ANYCL_READ_SAMPLED, read_only)
ANYCL_EACH_IMAGE(ANYCL_READ, read_only)

ANYCL_ALL_QUERIES(write_only)
ANYCL_EACH_IMAGE(ANYCL_WRITE, write_only)

#if __OPENCL_C_VERSION__ >= 200
ANYCL_ALL_QUERIES(read_write)
ANYCL_EACH_IMAGE(ANYCL_READ, read_write)
ANYCL_EACH_IMAGE(ANYCL_WRITE, read_write)
#endif
/* clang-format on */
