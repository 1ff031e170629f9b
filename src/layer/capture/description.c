/* The text of launch.json. It is written by hand, so that the layer brings no JSON library into the program. */
#include "layer/capture/capture.h"
#include <string.h>

typedef struct named {
    cl_uint value;
    const char *name;
} named;

/* These are the words of `anycl run`. */
static const named orders[] = {{CL_R, "r"},
                               {CL_RG, "rg"},
                               {CL_RGBA, "rgba"},
                               {CL_BGRA, "bgra"},
                               {CL_ARGB, "argb"},
                               {CL_A, "a"},
                               {CL_RA, "ra"},
                               {CL_INTENSITY, "i"},
                               {CL_LUMINANCE, "l"},
                               {CL_sRGBA, "srgba"},
                               {CL_sBGRA, "sbgra"},
                               {CL_DEPTH, "r"},
                               {0}};
static const named channels[] = {{CL_FLOAT, "32f"},
                                 {CL_HALF_FLOAT, "16f"},
                                 {CL_UNORM_INT8, "8"},
                                 {CL_UNORM_INT16, "16"},
                                 {CL_SNORM_INT8, "8snorm"},
                                 {CL_SNORM_INT16, "16snorm"},
                                 {CL_UNSIGNED_INT8, "8ui"},
                                 {CL_UNSIGNED_INT16, "16ui"},
                                 {CL_UNSIGNED_INT32, "32ui"},
                                 {CL_SIGNED_INT8, "8i"},
                                 {CL_SIGNED_INT16, "16i"},
                                 {CL_SIGNED_INT32, "32i"},
                                 {0}};
/* With CL_ADDRESS_NONE a read outside the image is undefined, so any mode will do for it. */
static const named edges[] = {
    {CL_ADDRESS_NONE, "clamp"},    {CL_ADDRESS_CLAMP_TO_EDGE, "clamp"},    {CL_ADDRESS_CLAMP, "border"},
    {CL_ADDRESS_REPEAT, "repeat"}, {CL_ADDRESS_MIRRORED_REPEAT, "mirror"}, {0}};

static const char *name_of(const named *table, cl_uint value) {
    while (table->name && table->value != value) table++;
    return table->name;
}

static void append_string(anycl_text *json, const char *text, size_t length) {
    anycl_text_print(json, "\"");
    for (const unsigned char *at = (const unsigned char *)text; length--; at++)
        anycl_text_print(json, *at < ' ' ? "\\u%04x" : *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    anycl_text_print(json, "\"");
}

static void append_text(anycl_text *json, const char *key, const char *text) {
    anycl_text_print(json, "  \"%s\": ", key);
    append_string(json, text, strlen(text));
    anycl_text_print(json, ",\n");
}

static void append_sizes(anycl_text *json, const size_t *sizes, cl_uint count) {
    for (cl_uint i = 0; i < count; i++) anycl_text_print(json, "%s%zu", i ? ", " : "[", sizes[i]);
    anycl_text_print(json, "]");
}

static void append_range(anycl_text *json, const char *key, const size_t *sizes, cl_uint count) {
    if (!sizes) return;
    anycl_text_print(json, "  \"%s\": ", key);
    append_sizes(json, sizes, count);
    anycl_text_print(json, ",\n");
}

static void append_device_text(anycl_text *json, const char *key, cl_device_id device, cl_device_info question) {
    char text[256] = "";
    capture_next.clGetDeviceInfo(device, question, sizeof text - 1, text, NULL);
    append_text(json, key, text);
}

static void append_build(anycl_text *json, const capture_origin *origin) {
    anycl_text_print(json, "  \"defines\": [");
    for (const char *at = origin->defines.data; *at; at += strcspn(at, "\n") + 1) {
        if (at != origin->defines.data) anycl_text_print(json, ", ");
        append_string(json, at, strcspn(at, "\n"));
    }
    anycl_text_print(json, "],\n");
    append_text(json, "options", origin->options.data);
}

/* These return why the argument cannot be saved, or NULL. */

static const char *append_sampler(anycl_text *json, cl_sampler sampler) {
    cl_uint filter = 0, edge = 0, normalized = 0;
    if (layer_find(sampler, LAYER_SAMPLER)) {
        capture_next.clGetSamplerInfo(sampler, CL_SAMPLER_FILTER_MODE, sizeof filter, &filter, NULL);
        capture_next.clGetSamplerInfo(sampler, CL_SAMPLER_ADDRESSING_MODE, sizeof edge, &edge, NULL);
        capture_next.clGetSamplerInfo(sampler, CL_SAMPLER_NORMALIZED_COORDS, sizeof normalized, &normalized, NULL);
    }
    if (!name_of(edges, edge)) return "is a sampler that was released, or one of an extension";
    anycl_text_print(json, "\"kind\": \"sampler\", \"mode\": \"%s:%s%s\"",
                     filter == CL_FILTER_LINEAR ? "linear" : "nearest", name_of(edges, edge),
                     normalized ? ":normalized" : "");
    return NULL;
}

static const char *append_memory(anycl_text *json, const capture_snapshot *snapshot, const capture_argument *argument) {
    const layer_object *object = argument->object;
    if (!object) return "was released before the launch";
    if (object->memory.type == CL_MEM_OBJECT_PIPE) return "is a pipe";
    if (object->memory.type == CL_MEM_OBJECT_BUFFER) {
        anycl_text_print(json, "\"kind\": \"buffer\", \"memory\": %u, \"origin\": %zu, \"size\": %zu", argument->memory,
                         object->memory.origin - snapshot->arguments[argument->memory].held.start, object->memory.size);
        return NULL;
    }
    cl_image_format format = {0};
    capture_next.clGetImageInfo(object->handle, CL_IMAGE_FORMAT, sizeof format, &format, NULL);
    const char *order = name_of(orders, format.image_channel_order);
    const char *channel = name_of(channels, format.image_channel_data_type);
    if (!order || !channel) return "is an image of a format that anycl run does not have";
    anycl_text_print(json, "\"kind\": \"image\", \"memory\": %u, \"format\": \"%s%s\", \"sizes\": ", argument->memory,
                     order, channel);
    append_sizes(json, argument->extent, argument->dimensions);
    return NULL;
}

static const char *append_argument(anycl_text *json, const capture_snapshot *snapshot, const layer_object *kernel,
                                   cl_uint index) {
    const layer_argument *given = &kernel->kernel.arguments[index];
    switch (given->kind) {
    case LAYER_ARGUMENT_VALUE: return anycl_text_print(json, "\"kind\": \"value\", \"size\": %zu", given->size), NULL;
    case LAYER_ARGUMENT_LOCAL: return anycl_text_print(json, "\"kind\": \"local\", \"size\": %zu", given->size), NULL;
    case LAYER_ARGUMENT_SAMPLER: return append_sampler(json, given->handle);
    case LAYER_ARGUMENT_MEMORY: return append_memory(json, snapshot, &snapshot->arguments[index]);
    case LAYER_ARGUMENT_SVM: return "is in shared virtual memory";
    default: return "was not set, or was set through an extension";
    }
}

bool capture_describe(capture_snapshot *snapshot, const layer_launch *launch, const layer_object *kernel,
                      cl_device_id device, anycl_error *err) {
    if (err->code) return false;
    anycl_text *json = &snapshot->description;
    anycl_text_print(json, "{\n  \"format\": \"anycl-capture\",\n  \"version\": 1,\n");
    append_text(json, "kernel", kernel->kernel.name);
    append_device_text(json, "device", device, CL_DEVICE_NAME);
    append_device_text(json, "driver", device, CL_DRIVER_VERSION);
    append_build(json, capture_origin_of(kernel->parent));
    append_range(json, "global", launch->global, launch->dimensions);
    append_range(json, "local", launch->local, launch->dimensions);
    append_range(json, "offset", launch->offset, launch->dimensions);
    anycl_text_print(json, "  \"arguments\": [");
    for (cl_uint i = 0; i < snapshot->argument_count; i++) {
        anycl_text_print(json, "%s\n    {", i ? "," : "");
        const char *problem = append_argument(json, snapshot, kernel, i);
        if (problem) return anycl_fail(err, ANYCL_ERROR_UNSUPPORTED, "argument %u %s", i, problem);
        anycl_text_print(json, "}");
    }
    anycl_text_print(json, "\n  ]");
    return anycl_text_get(json, err) != NULL;
}
