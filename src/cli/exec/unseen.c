/* Reading /proc for the program's processes, their libraries and their environments. */
#include "cli/exec/unseen.h"
#include "base/text.h"
#include "layer/drivers.h"
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PROCESSES = 1024 };

/* All of /proc/PROCESS/NAME with each NUL turned into a newline. NULL if it is empty or unreadable. Release it with
 * free(). */
static char *read_about(pid_t process, const char *name) {
    char block[4096];
    snprintf(block, sizeof block, "/proc/%d/%s", (int)process, name);
    FILE *file = fopen(block, "re");
    if (!file) return NULL;
    anycl_text text = {0};
    for (size_t length; (length = fread(block, 1, sizeof block, file));) anycl_text_append(&text, block, length);
    fclose(file);
    for (size_t i = 0; i < text.length; i++)
        if (!text.data[i]) text.data[i] = '\n';
    return text.data;
}

static bool has_our_variables(pid_t process) {
    char *environment = read_about(process, "environ");
    bool found = environment && strstr(environment, JOURNAL_VARIABLE "=");
    free(environment);
    return found;
}

static pid_t parent_of(pid_t process) {
    char *status = read_about(process, "stat");
    /* The line is "PID (NAME) S PARENT ...", where S is one letter. */
    const char *name_end = status ? strrchr(status, ')') : NULL;
    pid_t parent = name_end && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
    free(status);
    return parent;
}

typedef struct driver_search {
    const char *maps;
    char found[NAME_MAX];
} driver_search;

/* The mapped file may have more digits of version after ".so" than the name that it was opened by. */
static void search_for(const char *library, void *data) {
    driver_search *search = data;
    const char *slash = strrchr(library, '/'), *name = slash ? slash + 1 : library, *version = strstr(name, ".so.");
    char stem[NAME_MAX];
    snprintf(stem, sizeof stem, "/%.*s", version ? (int)(version - name) + 3 : (int)strlen(name), name);
    if (strstr(search->maps, stem)) snprintf(search->found, sizeof search->found, "%s", stem + 1);
}

/* A loader opens its drivers before its layers. So a process that has the tool's variables is only a suspect, and is
 * cleared if the layer starts anywhere. */
static void look_at(exec_run *run, pid_t process) {
    bool has_variables = has_our_variables(process);
    bool layer_started = exec_counter(run, "processes") > 0;
    if (has_variables && (layer_started || *run->unseen.driver)) return;
    char *maps = read_about(process, "maps"), *name = read_about(process, "comm");
    driver_search search = {.maps = maps};
    if (maps && name && (has_variables || !strstr(maps, LAYER_FILE))) {
        layer_each_driver(search_for, &search);
        layer_each_driver_in(NULL, search_for, &search); /* where a loader looks once its variables are gone */
    }
    if (*search.found) {
        snprintf(run->unseen.process, sizeof run->unseen.process, "%.*s", (int)strcspn(name, "\n"), name);
        memcpy(run->unseen.driver, search.found, sizeof search.found);
        run->unseen.lost_variables = !has_variables;
    }
    free(maps);
    free(name);
}

/* /proc lists processes by rising number, so parents come first until the numbers wrap around. */
void exec_look_for_unseen(exec_run *run, pid_t program) {
    pid_t family[MAX_PROCESSES] = {program};
    size_t count = 1;
    DIR *listing = run->unseen.lost_variables ? NULL : opendir("/proc");
    if (!listing) return;
    for (const struct dirent *entry; count < MAX_PROCESSES && (entry = readdir(listing));) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10), parent = process > program ? parent_of(process) : 0;
        for (size_t i = 0, known = count; parent && i < known; i++)
            if (family[i] == parent) family[count++] = process;
    }
    closedir(listing);
    for (size_t i = 0; i < count && !run->unseen.lost_variables; i++) look_at(run, family[i]);
}

void exec_note_unseen(exec_run *run) {
    if (!run->unseen.lost_variables && exec_counter(run, "processes")) *run->unseen.driver = '\0';
    if (!*run->unseen.driver) return;
    const char *why = run->unseen.lost_variables
                          ? "it was started without anycl's environment variables: let " JOURNAL_VARIABLE
                            ", OPENCL_LAYERS and OCL_ICD_FILENAMES through, or put anycl exec directly before it"
                          : "it opens the driver itself, it has replaced OPENCL_LAYERS or OCL_ICD_FILENAMES, its "
                            "loader reads neither, or it cannot open the file that " JOURNAL_VARIABLE " names";
    exec_note(run, JOURNAL_WARNING, why, "anycl could not get under %s, which loaded the driver %s",
              run->unseen.process, run->unseen.driver);
}
