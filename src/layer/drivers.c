/* Listing the installed drivers, as the cl_khr_icd extension describes. */
#include "layer/drivers.h"
#include "base/text.h"
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool ends_with(const char *text, const char *end, const char *suffix) {
    size_t length = strlen(suffix);
    return (size_t)(end - text) >= length && memcmp(end - length, suffix, length) == 0;
}

bool layer_is_own_file(const char *path, const char *end) { return ends_with(path, end, LAYER_FILE); }

/* The pieces still follow each other in the environment that the process started with. One that is no NAME=VALUE
 * belongs to the variable before it. */
void layer_mend_driver_list(void) {
    static const char prefix[] = "OCL_ICD_FILENAMES=";
    const char *current = getenv("OCL_ICD_FILENAMES");
    FILE *environment = current ? fopen("/proc/self/environ", "re") : NULL;
    if (!environment) return;
    anycl_text whole = {0};
    char *piece = NULL;
    for (size_t room = 0; getdelim(&piece, &room, '\0', environment) > 0;) {
        if (whole.length && piece[strcspn(piece, "=/")] == '=') break;
        if (whole.length)
            anycl_text_print(&whole, ":%s", piece);
        else if (strncmp(piece, prefix, strlen(prefix)) == 0)
            anycl_text_print(&whole, "%s", piece + strlen(prefix));
    }
    size_t kept = strlen(current);
    if (!whole.failed && whole.length > kept && strncmp(whole.data, current, kept) == 0 && whole.data[kept] == ':')
        setenv("OCL_ICD_FILENAMES", whole.data, 1);
    anycl_text_free(&whole);
    free(piece);
    fclose(environment);
}

static bool read_first_line(const char *folder, const char *name, char line[PATH_MAX]) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file) return false;
    bool has_line = fgets(line, PATH_MAX, file) != NULL;
    fclose(file);
    if (has_line) line[strcspn(line, "\r\n")] = '\0';
    return has_line && *line;
}

void layer_each_driver_in(const char *folder, layer_driver_visitor visit, void *data) {
    if (!folder) folder = "/etc/OpenCL/vendors";
    DIR *listing = opendir(folder);
    if (!listing) return;
    char library[PATH_MAX];
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (ends_with(entry->d_name, strchr(entry->d_name, '\0'), ".icd") &&
            read_first_line(folder, entry->d_name, library))
            visit(library, data);
    closedir(listing);
}

void layer_each_driver(layer_driver_visitor visit, void *data) {
    char library[PATH_MAX];
    for (const char *name = getenv("OCL_ICD_FILENAMES"), *end; name && *name; name = end + (*end == ':')) {
        end = strchrnul(name, ':');
        snprintf(library, sizeof library, "%.*s", (int)(end - name), name);
        if (*library && !layer_is_own_file(name, end)) visit(library, data);
    }
    layer_each_driver_in(getenv("OCL_ICD_VENDORS"), visit, data);
}
