/* Values of --arg for images and samplers. */
#include "cli/run/numbers.h"
#include "cli/run/value.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A format is one of these orders and then one of these channels, as in OpenGL's names. */
static const struct {
    const char *name;
    uint32_t channels;
    anycl_channel_order order;
} orders[] = {{"r", 1, ANYCL_ORDER_DEFAULT},   {"rg", 2, ANYCL_ORDER_DEFAULT},  {"rgba", 4, ANYCL_ORDER_DEFAULT},
              {"a", 1, ANYCL_ORDER_A},         {"i", 1, ANYCL_ORDER_INTENSITY}, {"l", 1, ANYCL_ORDER_LUMINANCE},
              {"ra", 2, ANYCL_ORDER_RA},       {"bgra", 4, ANYCL_ORDER_BGRA},   {"argb", 4, ANYCL_ORDER_ARGB},
              {"srgba", 4, ANYCL_ORDER_SRGBA}, {"sbgra", 4, ANYCL_ORDER_SBGRA}};

static const struct {
    const char *name;
    anycl_type type;
    bool normalized;
} channel_formats[] = {{"32f", ANYCL_F32, false}, {"16f", ANYCL_F16, false},  {"8", ANYCL_U8, true},
                       {"16", ANYCL_U16, true},   {"8snorm", ANYCL_I8, true}, {"16snorm", ANYCL_I16, true},
                       {"8ui", ANYCL_U8, false},  {"16ui", ANYCL_U16, false}, {"32ui", ANYCL_U32, false},
                       {"8i", ANYCL_I8, false},   {"16i", ANYCL_I16, false},  {"32i", ANYCL_I32, false}};

/* How the sizes of each kind of image are written on the command line, and how they lie in an array. */
static const struct {
    size_t dimensions;
    const char *sizes, *axes;
} kinds[] = {[ANYCL_IMAGE_1D] = {1, "W", "width"},
             [ANYCL_IMAGE_1D_BUFFER] = {1, "W", "width"},
             [ANYCL_IMAGE_1D_ARRAY] = {2, "WxLAYERS", "layers x width"},
             [ANYCL_IMAGE_2D] = {2, "WxH", "height x width"},
             [ANYCL_IMAGE_2D_ARRAY] = {3, "WxHxLAYERS", "layers x height x width"},
             [ANYCL_IMAGE_3D] = {3, "WxHxD", "depth x height x width"},
             [ANYCL_IMAGE_2D_DEPTH] = {2, "WxH", "height x width"},
             [ANYCL_IMAGE_2D_ARRAY_DEPTH] = {3, "WxHxLAYERS", "layers x height x width"}};

/* The format ends at a colon, or with the text. */
static bool parse_format(const char *text, run_value *value) {
    for (size_t order = 0; order < ANYCL_COUNT_OF(orders); order++) {
        const char *channel = run_after(text, orders[order].name);
        for (size_t i = 0; channel && i < ANYCL_COUNT_OF(channel_formats); i++) {
            const char *end = run_after(channel, channel_formats[i].name);
            if (!end || (*end && *end != ':')) continue;
            value->order = orders[order].order;
            value->image.channels = orders[order].channels;
            value->image.type = channel_formats[i].type;
            value->image.normalized = channel_formats[i].normalized;
            return true;
        }
    }
    return false;
}

anycl_type run_format_type(const char *format) {
    run_value parsed = {0};
    parse_format(format, &parsed);
    return parsed.image.type;
}

static bool refuse(const run_value *value, const run_receiver *receiver, anycl_error *err) {
    return anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                      "'%s' takes a file that exists, or image:%s:FORMAT, with a format such as rgba32f, rgba16f, "
                      "rgba8, r32f or rgba8ui, and then perhaps :random, :iota, :poison or :raw:FILE",
                      receiver->parameter->declaration, kinds[value->image_kind].sizes);
}

/* `contents` is the text after the format. */
static bool fill(run_value *value, const char *contents, uint64_t count, uint64_t seed, const run_receiver *receiver,
                 anycl_error *err) {
    static const char *const generators[] = {
        [RUN_ZEROS] = "", [RUN_IOTA] = ":iota", [RUN_RANDOM] = ":random", [RUN_POISON] = ":poison"};
    io_array *array = &value->array;
    anycl_type type = value->image.type;
    for (run_generator kind = RUN_ZEROS; kind < RUN_GENERATOR_COUNT; kind++)
        if (strcmp(contents, generators[kind]) == 0)
            return io_array_new(array, type, count, err) && run_generate(array, NULL, kind, value->name, seed, err);
    const char *path = run_after(contents, ":raw:");
    if (!path) return refuse(value, receiver, err);
    if (!run_read_raw(array, path, type, err)) return false;
    return array->count == count || anycl_fail(err, ANYCL_ERROR_FORMAT, "%s has %zu bytes, and the image %" PRIu64,
                                               path, run_array_bytes(array), count * anycl_type_size(type));
}

/* SIZES:FORMAT, and then perhaps the contents. */
static bool load_sized(run_value *value, const char *text, uint64_t seed, const run_receiver *receiver,
                       anycl_error *err) {
    uint64_t sizes[3], limit = receiver->traits->max_alloc;
    size_t dimensions = kinds[value->image_kind].dimensions;
    const char *format = strchr(text, ':');
    if (run_parse_sizes(text, sizes) != dimensions || !format || !parse_format(format + 1, value))
        return refuse(value, receiver, err);
    uint64_t count = value->image.channels, component_size = anycl_type_size(value->image.type);
    for (size_t axis = 0; axis < dimensions; axis++) {
        if (!sizes[axis] || sizes[axis] > limit / component_size / count)
            return anycl_fail(err, ANYCL_ERROR_LIMIT,
                              "an image has at least one pixel, and here at most %" PRIu64 " bytes", limit);
        count *= sizes[axis];
    }
    io_array *array = &value->array;
    if (!fill(value, strchrnul(format + 1, ':'), count, seed, receiver, err)) return false;
    array->dimensions = dimensions + (value->image.channels > 1);
    for (size_t axis = 0; axis < dimensions; axis++) array->shape[axis] = sizes[dimensions - 1 - axis];
    array->shape[dimensions] = value->image.channels;
    return true;
}

static bool read_pixels(run_value *value, const char *text, const run_receiver *receiver, anycl_error *err) {
    io_array *array = &value->array;
    char *path = anycl_duplicate(text, err), *colon = path ? strrchr(path, ':') : NULL;
    if (colon && parse_format(colon + 1, value)) *colon = '\0';
    anycl_type type = value->image.type;
    if (path && strpbrk(path, ":,") && access(path, F_OK) != 0) refuse(value, receiver, err);
    if (path && io_array_read_argument(array, path, type, &cli_warnings, err) &&
        (array->fields || (type != ANYCL_RECORD && array->type != type)))
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s holds %s, not %s", path,
                   array->fields ? "records" : anycl_type_name(array->type), type ? anycl_type_name(type) : "channels");
    free(path);
    return !err->code;
}

/* FILE or FILE:FORMAT. For a 1-D image with a format, the channels may also come as one flat list. */
static bool load_file(run_value *value, const char *text, const run_receiver *receiver, anycl_error *err) {
    io_array *array = &value->array;
    size_t dimensions = kinds[value->image_kind].dimensions;
    if (!read_pixels(value, text, receiver, err)) return false;
    uint64_t written = value->image.channels;
    if (dimensions == 1 && array->dimensions <= 1) {
        uint64_t lanes = written && array->count % written == 0 ? written : 1;
        array->dimensions = lanes > 1 ? 2 : 1;
        array->shape[0] = array->count / lanes;
        array->shape[1] = lanes;
    }
    uint64_t channels = array->dimensions == dimensions ? 1 : array->shape[dimensions];
    if (array->dimensions < dimensions || array->dimensions > dimensions + 1 || channels > 4 || !array->count)
        return anycl_fail(err, ANYCL_ERROR_FORMAT, "'%s' takes an .npy array of %s, or that x 1, 2 or 4",
                          receiver->parameter->declaration, kinds[value->image_kind].axes);
    if (written && written != channels)
        return anycl_fail(err, ANYCL_ERROR_FORMAT, "the array has %" PRIu64 " channels, and the format %" PRIu64,
                          channels, written);
    if (!written) value->image.normalized = array->type == ANYCL_U8 || array->type == ANYCL_U16;
    value->image.channels = (uint32_t)channels;
    value->image.type = array->type;
    return true;
}

/* A buffer image is a buffer too, so that it can be lent to a pointer. */
bool run_image_load(run_value *value, const char *text, uint64_t seed, const run_receiver *receiver, anycl_error *err) {
    value->image_kind = receiver->parameter->image;
    value->kind = value->image_kind == ANYCL_IMAGE_1D_BUFFER ? RUN_BUFFER : RUN_IMAGE;
    if (run_after(text, "image:")) text = run_after(text, "image:");
    uint64_t sizes[3];
    if (run_parse_sizes(text, sizes) ? !load_sized(value, text, seed, receiver, err)
                                     : !load_file(value, text, receiver, err))
        return false;
    size_t dimensions = kinds[value->image_kind].dimensions;
    value->image.width = value->array.shape[dimensions - 1];
    value->image.height = dimensions > 1 ? value->array.shape[dimensions - 2] : 0;
    value->image.depth = dimensions > 2 ? value->array.shape[0] : 0;
    return true;
}

bool run_image_over_buffer(run_value *value, const char *format, anycl_error *err) {
    run_value wanted = {0};
    if (!format && value->image_kind) return true;
    if (!format || !parse_format(format, &wanted))
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                          "a buffer is lent to a buffer image with a format, as in @%s:rgba32f", value->name);
    const anycl_image_shape *had = &value->image;
    if (value->image_kind && (had->channels != wanted.image.channels || had->type != wanted.image.type ||
                              had->normalized != wanted.image.normalized || value->order != wanted.order))
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "'%s' is already an image of another format", value->name);
    size_t bytes = run_array_bytes(&value->array), pixel = wanted.image.channels * anycl_type_size(wanted.image.type);
    if (bytes % pixel)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "'%s' has %zu bytes, which is no whole number of %s pixels",
                          value->name, bytes, format);
    value->image_kind = ANYCL_IMAGE_1D_BUFFER;
    value->order = wanted.order;
    value->image = wanted.image;
    value->image.width = bytes / pixel;
    return true;
}

/* The position in `words` of the word that `text` starts with, or -1. */
static int word_among(const char *text, const char *const *words) {
    size_t length = strcspn(text, ":");
    for (int i = 0; words[i]; i++)
        if (strlen(words[i]) == length && run_after(text, words[i])) return i;
    return -1;
}

bool run_sampler_parse(run_value *value, const char *text, anycl_error *err) {
    static const char *const filters[] = {"nearest", "linear", NULL};
    static const char *const edges[] = {"clamp", "border", "repeat", "mirror", NULL};
    static const char *const others[] = {"normalized", "sampler", NULL};
    value->kind = RUN_SAMPLER;
    while (text) {
        int filter = word_among(text, filters), edge = word_among(text, edges), other = word_among(text, others);
        if (filter < 0 && edge < 0 && other < 0)
            return anycl_fail(
                err, ANYCL_ERROR_ARGUMENT,
                "a sampler is sampler:nearest or sampler:linear, then perhaps :clamp, :border, :repeat or "
                ":mirror, and :normalized");
        if (filter >= 0) value->filter = (anycl_filter)filter;
        if (edge >= 0) value->edge = (anycl_edge)edge;
        value->normalized |= other == 0;
        text = strchr(text, ':') ? strchr(text, ':') + 1 : NULL;
    }
    return true;
}
