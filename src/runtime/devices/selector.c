/* The selector grammar:
 *     selector    = alternative { "," alternative }
 *     alternative = term { "+" term }
 *     term        = class | index | "all" | "auto" | key "=" value | word */
#include "base/error.h"
#include "runtime/devices/device.h"
#include <stdlib.h>
#include <string.h>

static bool is(const char *a, const char *b) { return strcasecmp(a, b) == 0; }
static bool contains(const char *text, const char *part) { return strcasestr(text, part) != NULL; }

static bool platform_matches(const anycl_device_info *info, const char *word) {
    return contains(info->platform, is(word, "pocl") ? "Portable Computing Language" : word);
}

/* The domain may be left out or be of any width, as lspci and nvidia-smi print it. */
static bool pci_matches(const char *address, const char *wanted) {
    const char *after_domain = strchr(address, ':');
    if (!after_domain) return false;
    char *rest = NULL;
    bool same_domain = strtoul(wanted, &rest, 16) == strtoul(address, NULL, 16);
    return is(wanted, after_domain + 1) || (same_domain && is(rest, after_domain));
}

static bool keyed_term_matches(const char *key, const char *value, const anycl_device_info *info, anycl_error *err) {
    if (!*value) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the device selector's '%s=' has no value", key);
    if (is(key, "name")) return contains(info->name, value);
    if (is(key, "platform")) return platform_matches(info, value);
    if (is(key, "pci")) return pci_matches(info->pci, value);
    if (is(key, "uuid")) return is(info->uuid, strncasecmp(value, "GPU-", 4) == 0 ? value + 4 : value) && *info->uuid;
    /* AMD's drivers spell the company's name out. */
    if (is(key, "vendor"))
        return contains(info->vendor, value) || (is(value, "amd") && contains(info->vendor, "Advanced Micro Devices"));
    if (!is(key, "has"))
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                          "the device selector has no key '%s'; the keys are name, vendor, platform, uuid, pci and has",
                          key);
    if (is(value, "fp64") || is(value, "cl_khr_fp64")) return info->traits->fp64;
    if (is(value, "svm")) return info->traits->svm;
    return is(value, "images") ? info->traits->images : anycl_has_extension(info, value);
}

static bool word_matches(const char *word, const anycl_device_info *info) {
    if (is(word, "all") || is(word, "auto")) return true;
    if (is(word, "gpu")) return info->device_class == ANYCL_DISCRETE || info->device_class == ANYCL_INTEGRATED;
    for (anycl_device_class candidate = ANYCL_DISCRETE; candidate <= ANYCL_CPU; candidate++)
        if (is(word, anycl_device_class_name(candidate))) return info->device_class == candidate;
    if (!word[strspn(word, "0123456789")]) return strtoull(word, NULL, 10) == info->index;
    if (is(word, "pocl")) return platform_matches(info, word);
    return contains(info->name, word) || contains(info->vendor, word) || contains(info->platform, word);
}

/* Leaves in `matches` the devices that satisfy every term. Returns whether the alternative asks for all of them. */
static bool match_alternative(char *terms, const anycl_device_list *list, bool *matches, anycl_error *err) {
    bool wants_all = false;
    for (size_t i = 0; i < list->count; i++) matches[i] = true;
    for (char *value; (value = anycl_next_piece(&terms, '+'));) {
        if (!*value)
            anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the device selector has an empty term beside a ',' or a '+'");
        const char *key = anycl_next_piece(&value, '=');
        if (value) value += strspn(value, " \t");
        wants_all |= !value && (is(key, "all") || is(key, "auto"));
        for (size_t i = 0; i < list->count; i++) {
            const anycl_device_info *info = &list->devices[i]->info;
            matches[i] &= value ? keyed_term_matches(key, value, info, err) : word_matches(key, info);
        }
    }
    return wants_all;
}

/* Returns the best match, or NULL if there is none. */
static const anycl_device_info *best_match(const anycl_device_list *list, const bool *matches) {
    const anycl_device_info *best = NULL;
    for (size_t i = 0; i < list->count; i++)
        if (matches[i] && (!best || list->devices[i]->info.rank < best->rank)) best = &list->devices[i]->info;
    return best;
}

static void fail_unmatched(const char *selector, const anycl_device_list *list, anycl_error *err) {
    anycl_text devices = {0};
    for (size_t i = 0; i < list->count; i++) {
        const anycl_device_info *info = &list->devices[i]->info;
        anycl_text_print(&devices, "%s%zu: %s (%s, %s)", i ? "; " : "", info->index, info->name,
                         anycl_device_class_name(info->device_class), info->platform);
    }
    if (list->advice) anycl_text_print(&devices, ". %s", list->advice);
    const char *text = anycl_text_get(&devices, err);
    if (text) anycl_fail(err, ANYCL_ERROR_NO_DEVICE, "no device matches '%.200s'. The devices are %s", selector, text);
    anycl_text_free(&devices);
}

bool anycl_selector_apply(const char *selector, const anycl_device_list *list, bool *chosen, anycl_error *err) {
    char *copy = anycl_duplicate(selector ? selector : "all", err), *rest = copy;
    bool *matches = anycl_allocate(list->count, sizeof *matches, err);
    const anycl_device_info *found = NULL;
    /* Later alternatives are read even after a match, so that a mistake shows on every machine. */
    for (char *alternative; matches && (alternative = anycl_next_piece(&rest, ','));) {
        bool wants_all = match_alternative(alternative, list, matches, err);
        const anycl_device_info *best = best_match(list, matches);
        /* A device with a problem gives way to a later alternative that has none. */
        if (!best || (found && (!*found->problem || *best->problem))) continue;
        found = best;
        for (size_t i = 0; i < list->count; i++)
            chosen[i] = matches[i] && ((wants_all && selector) || &list->devices[i]->info == best);
    }
    if (!found) fail_unmatched(selector ? selector : "", list, err);
    free(matches);
    free(copy);
    return !err->code;
}
