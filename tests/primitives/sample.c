/* The sample is a greedy set cover. Each case has some properties, such as "scan, 8 bytes, GPU shape", and the case
 * with the most that are still missing is taken until none is. They are read from the case's name, as in
 * "u64-sum-segmented", so a new built-in or option joins the sample by itself. */
#include "primitives/sample.h"
#include "base/array.h"
#include "base/intern.h"
#include "support/support.h"
#include <stdio.h>
#include <stdlib.h>

typedef ANYCL_ARRAY(uint32_t) property_numbers;

static void add_property(anycl_interner *known, property_numbers *numbers, const char *family, const char *part,
                         const char *shape) {
    anycl_error err = {0};
    char text[3 * CHECK_NAME_LENGTH];
    size_t length = (size_t)snprintf(text, sizeof text, "%s, %s, %s", family, part, shape);
    if (!ANYCL_APPEND(numbers, anycl_intern(known, (anycl_string){text, length}, &err), &err)) abort();
}

/* "u32" and "f32" both give "32". Any other part of a name is an option, and stands for itself. */
static const char *width_or_option(const char *part) {
    return strchr("uif", part[0]) && part[1] >= '0' && part[1] <= '9' ? part + 1 : part;
}

static property_numbers properties_of(const check_case *which, anycl_interner *known) {
    property_numbers numbers = {0};
    const char *family = which->family->name;
    const char *shape = strstr(which->traits, "shape=gpu") ? "gpu" : strstr(which->traits, "shape=cpu") ? "cpu" : NULL;
    add_property(known, &numbers, "any", which->traits, "any");
    if (!*which->traits) add_property(known, &numbers, family, "any", "as it is");
    char name[CHECK_NAME_LENGTH], *rest = name;
    which->family->describe(which->variant, name);
    for (const char *part; (part = anycl_next_piece(&rest, '-'));) {
        add_property(known, &numbers, family, part, "any");
        if (shape) add_property(known, &numbers, family, width_or_option(part), shape);
    }
    return numbers;
}

static size_t count_missing(const property_numbers *numbers, const bool *covered) {
    size_t missing = 0;
    for (size_t i = 0; i < numbers->count; i++) missing += !covered[numbers->items[i]];
    return missing;
}

size_t test_covering_sample(check_case *cases, size_t count) {
    anycl_interner known = {0};
    property_numbers *properties = calloc(count, sizeof *properties);
    for (size_t i = 0; i < count; i++) properties[i] = properties_of(&cases[i], &known);
    bool *covered = calloc(known.count, sizeof *covered);
    size_t taken = 0;
    for (; taken < count; taken++) {
        size_t best = taken;
        for (size_t i = taken; i < count; i++)
            if (count_missing(&properties[i], covered) > count_missing(&properties[best], covered)) best = i;
        if (!count_missing(&properties[best], covered)) break;
        for (size_t i = 0; i < properties[best].count; i++) covered[properties[best].items[i]] = true;
        check_case chosen = cases[best];
        property_numbers of_chosen = properties[best];
        cases[best] = cases[taken], properties[best] = properties[taken];
        cases[taken] = chosen, properties[taken] = of_chosen;
    }
    for (size_t i = 0; i < count; i++) free(properties[i].items);
    free(properties);
    free(covered);
    anycl_interner_free(&known);
    return taken;
}
