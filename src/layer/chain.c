/* The order of the features, and the services that they share. */
#include "layer/chain.h"
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From the driver up to the program. A feature sees none of the calls that those before it make for themselves. */
static void (*const features[])(cl_icd_dispatch *table) = {
    layer_install_oclgrind,  /* it gets round faults of the driver itself */
    layer_install_guard,     /* low, so that every other feature sees buffers as the program does */
    layer_install_capture,   /* below the profile, which must not count its reads, and the pose */
    layer_install_profile,   /* below the pose, so that it times only what the driver does */
    layer_install_selection, /* below the pose, because it knows devices by their real names */
    layer_install_pose,      /* above the features that need the real device's limits */
    layer_install_tracking,  /* after every feature that reads the records of objects */
    layer_install_progress,
    layer_install_fail, /* it counts the program's calls alone, and one that it fails reaches no feature before it */
    layer_install_failed_calls, /* nearest the program, so that it sees each status as the program does */
};

enum { TITLE_LENGTH = 1024 };

static journal *shared;

static void open_journal(void) {
    const char *path = getenv(JOURNAL_VARIABLE);
    shared = path ? journal_open(path) : NULL;
}

bool layer_is_wanted(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_journal);
    return shared != NULL;
}

const cl_icd_dispatch *layer_chain(const cl_icd_dispatch *bottom, layer_attached where) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static cl_icd_dispatch top;
    static layer_attached attached;
    pthread_mutex_lock(&lock);
    if (!attached) {
        top = *bottom;
        for (size_t i = 0; i < ANYCL_COUNT_OF(features); i++) features[i](&top);
        attached = where;
    }
    pthread_mutex_unlock(&lock);
    return attached == where ? &top : NULL;
}

journal *layer_journal(void) { return shared; }

const char *layer_setting_at(const char *name, size_t position) { return journal_setting(shared, name, position); }

const char *layer_setting(const char *name) {
    size_t last = 0;
    while (layer_setting_at(name, last + 1)) last++;
    return layer_setting_at(name, last);
}

_Atomic uint64_t *layer_counter(const char *format, ...) {
    char name[TITLE_LENGTH];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    return &journal_entry_for(shared, JOURNAL_COUNTER, name, NULL)->count;
}

void layer_note(journal_kind kind, const char *detail, const char *title_format, ...) {
    char title[TITLE_LENGTH];
    va_list arguments;
    va_start(arguments, title_format);
    vsnprintf(title, sizeof title, title_format, arguments);
    va_end(arguments);
    journal_entry_for(shared, kind, title, detail)->count++;
}

cl_int layer_answer(const void *value, size_t size, size_t room, void *destination, size_t *size_out) {
    if (destination && room < size) return CL_INVALID_VALUE;
    if (destination && size) memcpy(destination, value, size);
    if (size_out) *size_out = size;
    return CL_SUCCESS;
}
