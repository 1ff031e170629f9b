/* Values of --arg for images and samplers. */
#include "cli/run/value.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* OpenGL's names: r, rg or rgba, then one of these. */
static const struct {
    const char *name;
    anycl_type type;
    bool normalized;
} channel_formats[] = {{"32f", ANYCL_F32, false},  {"8", ANYCL_U8, true},        {"16", ANYCL_U16, true},
                       {"8snorm", ANYCL_I8, true}, {"16snorm", ANYCL_I16, true}, {"8ui", ANYCL_U8, false},
                       {"16ui", ANYCL_U16, false}, {"32ui", ANYCL_U32, false},   {"8i", ANYCL_I8, false},
                       {"16i", ANYCL_I16, false},  {"32i", ANYCL_I32, false}};

static bool parse_format(const char *text, anycl_image_shape *shape) {
    uint32_t channels = run_after(text, "rgba") ? 4 : run_after(text, "rg") ? 2 : run_after(text, "r") ? 1 : 0;
    for (size_t i = 0; channels && i < sizeof channel_formats / sizeof *channel_formats; i++) {
        if (strcmp(text + channels, channel_formats[i].name) != 0) continue;
        shape->channels = channels;
        shape->type = channel_formats[i].type;
        shape->normalized = channel_formats[i].normalized;
        return true;
    }
    return false;
}

static bool load_blank(run_value *value, const uint64_t *sizes, size_t dimensions, const anycl_traits *traits,
                       anycl_error *err) {
    uint64_t count = value->image.channels, component_size = anycl_type_size(value->image.type);
    for (size_t axis = 0; axis < dimensions; axis++) {
        if (!sizes[axis] || sizes[axis] > traits->max_alloc / component_size / count)
            return anycl_fail(err, ANYCL_ERROR_LIMIT,
                              "an image has at least one pixel, and here at most %" PRIu64 " bytes", traits->max_alloc);
        count *= sizes[axis];
    }
    io_array *array = &value->array;
    if (!io_array_new(array, value->image.type, count, err)) return false;
    memset(array->data, 0, run_array_bytes(array));
    array->dimensions = dimensions + (value->image.channels > 1);
    for (size_t axis = 0; axis < dimensions; axis++) array->shape[axis] = sizes[dimensions - 1 - axis];
    array->shape[dimensions] = value->image.channels;
    return true;
}

/* `value->image` has its channels already if a format was written. */
static bool load_pixels(run_value *value, const char *text, size_t length, size_t dimensions, anycl_error *err) {
    io_array *array = &value->array;
    char *path = anycl_allocate(length + 1, 1, err);
    if (path) io_array_read(array, memcpy(path, text, length), value->image.type, &cli_warnings, err);
    free(path);
    if (err->code) return false;
    uint64_t channels = array->dimensions == dimensions ? 1 : array->shape[dimensions];
    if (array->dimensions < dimensions || array->dimensions > dimensions + 1 || channels > 4 || !array->count)
        return anycl_fail(err, ANYCL_ERROR_FORMAT,
                          "a %zu-D image is an .npy array of %sheight x width, or that x 1, 2 or 4", dimensions,
                          dimensions == 3 ? "depth x " : "");
    if (value->image.channels && value->image.channels != channels)
        return anycl_fail(err, ANYCL_ERROR_FORMAT, "the array has %" PRIu64 " channels, and the format %" PRIu32,
                          channels, value->image.channels);
    if (!value->image.channels) value->image.normalized = array->type == ANYCL_U8 || array->type == ANYCL_U16;
    value->image.channels = (uint32_t)channels;
    value->image.type = array->type;
    return true;
}

bool run_image_load(run_value *value, const char *text, bool has_depth, const anycl_traits *traits, anycl_error *err) {
    size_t dimensions = has_depth ? 3 : 2;
    value->kind = RUN_IMAGE;
    if (run_after(text, "image:")) text = run_after(text, "image:");
    const char *colon = strrchr(text, ':');
    bool formatted = colon && parse_format(colon + 1, &value->image);
    uint64_t sizes[3];
    uint32_t size_count = run_parse_sizes(text, sizes);
    if (size_count && (size_count != dimensions || !formatted))
        return anycl_fail(
            err, ANYCL_ERROR_ARGUMENT,
            "a blank %zu-D image is image:%s:FORMAT, with a format such as rgba32f, rgba8, r32f or rgba8ui", dimensions,
            has_depth ? "WxHxD" : "WxH");
    if (size_count ? !load_blank(value, sizes, dimensions, traits, err)
                   : !load_pixels(value, text, formatted ? (size_t)(colon - text) : strlen(text), dimensions, err))
        return false;
    value->image.width = value->array.shape[dimensions - 1];
    value->image.height = value->array.shape[dimensions - 2];
    value->image.depth = has_depth ? value->array.shape[0] : 0;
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
