/* The feature that notes every call which gives the program an error. It is always on. */
#include "layer/layer.h"
#include "runtime/devices/status.h"

static cl_icd_dispatch next;

static cl_int note(const char *call, cl_int status) {
    if (status < 0) layer_note(JOURNAL_FAILED_CALL, NULL, "%s: %s (%d)", call, anycl_status_name(status), status);
    return status;
}

#define WATCH_STATUS(name, ...)                                                                                        \
    static cl_int watch_##name(LAYER_PARAMETERS(__VA_ARGS__)) {                                                        \
        return note(#name, next.name(LAYER_ARGUMENTS(__VA_ARGS__)));                                                   \
    }
LAYER_STATUS_CALLS(WATCH_STATUS)

/* The features below can rely on having somewhere to put the status. */
#define WATCH_CREATION(type, name, ...)                                                                                \
    static type watch_##name(LAYER_PARAMETERS(__VA_ARGS__)) {                                                          \
        cl_int status = CL_SUCCESS;                                                                                    \
        if (!LAYER_LAST_ARGUMENT) LAYER_LAST_ARGUMENT = &status;                                                       \
        type created = next.name(LAYER_ARGUMENTS(__VA_ARGS__));                                                        \
        note(#name, *LAYER_LAST_ARGUMENT);                                                                             \
        return created;                                                                                                \
    }
LAYER_CREATING_CALLS(WATCH_CREATION)

void layer_install_failed_calls(cl_icd_dispatch *table) {
    next = *table;
#define WRAP_STATUS(name, ...) table->name = watch_##name;
#define WRAP_CREATION(type, name, ...) table->name = watch_##name;
    LAYER_STATUS_CALLS(WRAP_STATUS)
    LAYER_CREATING_CALLS(WRAP_CREATION)
}
