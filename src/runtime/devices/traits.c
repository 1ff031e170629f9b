/* Overrides of traits, and traits as defines for cl/prelude.cl. */
#include "base/error.h"
#include "base/system.h"
#include "runtime/devices/device.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* False if there is no such feature. */
static bool limit_feature(anycl_traits *traits, const char *name, bool allowed) {
    const struct {
        const char *name;
        bool *feature;
    } features[] = {{"fp64", &traits->fp64},         {"images", &traits->images}, {"unified", &traits->unified},
                    {"lookback", &traits->lookback}, {"warps", &traits->warps},   {"builtins", &traits->builtins},
                    {"watchdog", &traits->watchdog}, {"svm", &traits->svm},       {"sub_groups", &traits->sub_groups}};
    for (size_t i = 0; i < ANYCL_COUNT_OF(features); i++) {
        if (strcmp(name, features[i].name) != 0) continue;
        *features[i].feature &= allowed;
        return true;
    }
    if (strcmp(name, "vendor") != 0) return false;
    if (!allowed) traits->lookback = traits->warps = traits->sub_groups = traits->builtins = false;
    return true;
}

/* Both return what is wrong with the override, or NULL. */
static const char *lower_limit(anycl_traits *traits, const char *name, uint64_t number) {
    if (strcmp(name, "max_group") == 0)
        traits->max_group = (uint32_t)anycl_min(traits->max_group, number);
    else if (strcmp(name, "local_mem") == 0)
        traits->local_mem = anycl_min(traits->local_mem, number);
    else if (strcmp(name, "max_alloc") == 0)
        traits->max_alloc = anycl_min(traits->max_alloc, number);
    else if (strcmp(name, "global_mem") == 0)
        traits->global_mem = anycl_min(traits->global_mem, number);
    else
        return "the traits are shape, max_group, local_mem, max_alloc, global_mem, fp64, images, unified, lookback, "
               "warps, sub_groups, sub_group, builtins, watchdog, svm and vendor";
    return number ? NULL : "a limit is a number above 0, such as 64 or 16K";
}

static const char *apply_override(anycl_device *device, const char *name, const char *value) {
    anycl_traits *traits = &device->traits;
    if (strcmp(name, "shape") == 0) {
        traits->shape = strcasecmp(value, "cpu") == 0 ? ANYCL_SHAPE_CPU : ANYCL_SHAPE_GPU;
        return traits->shape == ANYCL_SHAPE_CPU || strcasecmp(value, "gpu") == 0 ? NULL : "the shape is gpu or cpu";
    }
    uint64_t number = 0;
    bool is_number = anycl_parse_size(value, &number);
    if (limit_feature(traits, name, number != 0)) return is_number && number <= 1 ? NULL : "a feature is 0 or 1";
    if (strcmp(name, "sub_group") == 0) {
        if (!is_number || !anycl_is_sub_group_width(number)) return "a sub-group has 8, 16, 32 or 64 work-items";
        traits->sub_group = (uint32_t)number;
        return NULL;
    }
    if (strchr(name, '.'))
        return is_number && anycl_tuning_set(&device->overrides, name, number)
                   ? NULL
                   : "no such tunable, or its value is out of range";
    return lower_limit(traits, name, is_number ? number : 0);
}

bool anycl_traits_override(anycl_device *device, const char *overrides, const char *origin, anycl_error *err) {
    bool through_ptx = device->traits.warps;
    char *copy = overrides ? anycl_duplicate(overrides, err) : NULL, *rest = copy;
    for (char *pair; !err->code && (pair = anycl_next_piece(&rest, ','));) {
        if (!*pair) continue;
        const char *name = anycl_next_piece(&pair, '='), *value = pair ? pair + strspn(pair, " \t") : "";
        const char *problem = apply_override(device, name, value);
        if (problem) anycl_fail(err, ANYCL_ERROR_ARGUMENT, "bad '%.64s=%.64s' in %s: %s", name, value, origin, problem);
    }
    free(copy);
    anycl_traits *traits = &device->traits;
    traits->max_alloc = anycl_min(traits->max_alloc, traits->global_mem);
    /* The CPU shape is made of long loops, compares floats in vectors, and aligns its stores by their addresses. */
    if (device->loop_limit || device->flushes_denormals || device->hides_addresses) traits->shape = ANYCL_SHAPE_GPU;
    traits->sub_groups &= traits->shape == ANYCL_SHAPE_GPU && traits->max_group >= traits->sub_group &&
                          (device->sub_group_widths & traits->sub_group) && traits->warps == through_ptx;
    traits->warps &= traits->sub_groups;
    return !err->code;
}

void anycl_traits_define(const anycl_device *device, const anycl_traits *traits, anycl_text *source) {
    if (device->hides_addresses) anycl_text_print(source, "#define ANYCL_HIDDEN_ADDRESSES\n");
    anycl_text_print(source,
                     "#define ANYCL_SHAPE_GPU %d\n#define ANYCL_SHAPE_CPU %d\n#define ANYCL_MAX_GROUP %u\n"
                     "#define ANYCL_LOCAL_MEM %" PRIu64 "\n#define ANYCL_FP64 %d\n#define ANYCL_IMAGES %d\n"
                     "#define ANYCL_LOOKBACK %d\n#define ANYCL_WARPS %d\n#define ANYCL_BUILTINS %d\n"
                     "#define ANYCL_SUB_GROUPS %d\n#define ANYCL_DEVICE_SUB_GROUP %u\n",
                     traits->shape == ANYCL_SHAPE_GPU, traits->shape == ANYCL_SHAPE_CPU, traits->max_group,
                     traits->local_mem, traits->fp64, traits->images, traits->lookback, traits->warps, traits->builtins,
                     traits->sub_groups, traits->sub_group);
}
