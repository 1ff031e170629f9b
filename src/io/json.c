/* Reading and writing JSON documents, and the objects that several of them share. */
#include "io/json.h"
#include "base/system.h"
#include "io/output.h"
#include <stdlib.h>

cJSON *io_json_read(const char *path, size_t limit, anycl_error *err) {
    size_t size = 0;
    char *text = err->code ? NULL : anycl_read_file(path, limit, &size, err);
    if (!text) return NULL;
    const char *end = text;
    cJSON *document = cJSON_ParseWithLengthOpts(text, size + 1, &end, true);
    if (!document) {
        size_t line = 1;
        for (const char *at = text; at < end; at++) line += *at == '\n';
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s:%zu: %s", path, line,
                   end >= text + size ? "the JSON ends too soon" : "this is not JSON in UTF-8");
    }
    free(text);
    return document;
}

cJSON *io_json_append(cJSON *array) {
    cJSON *object = array ? cJSON_CreateObject() : NULL;
    cJSON_AddItemToArray(array, object);
    return object;
}

bool io_json_write(cJSON *document, const char *path, anycl_error *err) {
    char *text = cJSON_Print(document);
    if (!text) anycl_fail(err, ANYCL_ERROR_MEMORY, "not enough memory to write JSON");
    FILE *stream = io_output(path, err);
    if (stream) fprintf(stream, "%s\n", text);
    cJSON_free(text);
    cJSON_Delete(document);
    return !err->code;
}

static void describe_traits(cJSON *object, const anycl_traits *traits) {
    cJSON_AddStringToObject(object, "shape", traits->shape == ANYCL_SHAPE_GPU ? "gpu" : "cpu");
    cJSON_AddNumberToObject(object, "max_group", traits->max_group);
    cJSON_AddNumberToObject(object, "alignment", traits->alignment);
    cJSON_AddNumberToObject(object, "local_mem", (double)traits->local_mem);
    cJSON_AddNumberToObject(object, "max_alloc", (double)traits->max_alloc);
    cJSON_AddNumberToObject(object, "global_mem", (double)traits->global_mem);
    cJSON_AddBoolToObject(object, "fp64", traits->fp64);
    cJSON_AddBoolToObject(object, "images", traits->images);
    cJSON_AddBoolToObject(object, "svm", traits->svm);
    cJSON_AddBoolToObject(object, "unified", traits->unified);
    cJSON_AddBoolToObject(object, "lookback", traits->lookback);
    cJSON_AddBoolToObject(object, "warps", traits->warps);
    cJSON_AddBoolToObject(object, "sub_groups", traits->sub_groups);
    cJSON_AddNumberToObject(object, "sub_group", traits->sub_group);
    cJSON_AddBoolToObject(object, "builtins", traits->builtins);
    cJSON_AddBoolToObject(object, "watchdog", traits->watchdog);
}

void io_json_describe_device(cJSON *object, const anycl_device_info *device) {
    cJSON_AddNumberToObject(object, "index", (double)device->index);
    cJSON_AddStringToObject(object, "name", device->name);
    cJSON_AddStringToObject(object, "platform", device->platform);
    cJSON_AddStringToObject(object, "class", anycl_device_class_name(device->device_class));
    cJSON_AddStringToObject(object, "vendor", device->vendor);
    cJSON_AddStringToObject(object, "driver_version", device->driver_version);
    cJSON_AddStringToObject(object, "opencl_version", device->opencl_version);
    cJSON_AddStringToObject(object, "uuid", device->uuid);
    cJSON_AddStringToObject(object, "pci", device->pci);
    cJSON_AddNumberToObject(object, "compute_units", device->compute_units);
    cJSON_AddNumberToObject(object, "clock_mhz", device->clock_mhz);
    if (*device->problem) cJSON_AddStringToObject(object, "problem", device->problem);
    describe_traits(cJSON_AddObjectToObject(object, "traits"), device->traits);
}
