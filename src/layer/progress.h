/* For a feature that refuses a launch itself. */
#ifndef ANYCL_LAYER_PROGRESS_H
#define ANYCL_LAYER_PROGRESS_H

#include "layer/layer.h"

/* Gives the reason to the note that will count the refusal, so that the user is told only once. */
void layer_explain_refused_launch(const char *kernel_name, cl_int status, const char *reason);

#endif
