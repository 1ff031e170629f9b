/* When a feature may wait for queued commands. A wait that the program did not ask for could last for ever in two
 * cases: a command depends on a user event that the program has yet to set, or the caller is one of the driver's
 * threads, running an event's callback. */
#ifndef ANYCL_LAYER_BLOCKING_H
#define ANYCL_LAYER_BLOCKING_H

#include "layer/layer.h"

/* A feature that uses the functions below calls this at the end of its install function. */
void layer_watch_blocking(cl_icd_dispatch *table);

/* Whether every command that has been queued will end without the program's help. */
bool layer_commands_will_end(void);

bool layer_is_in_callback(void);

static inline bool layer_may_block(void) { return layer_commands_will_end() && !layer_is_in_callback(); }

#endif
