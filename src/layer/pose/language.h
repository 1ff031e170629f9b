/* Making a real compiler refuse what a posed device's would. That takes a preamble before each program's source, and
 * some options after its own. */
#ifndef ANYCL_LAYER_POSE_LANGUAGE_H
#define ANYCL_LAYER_POSE_LANGUAGE_H

#include "layer/pose/description.h"

/* Appends the preamble, which leaves the line numbers of the source after it as they were. `real` is NULL if the real
 * device is not known; macros are then hidden only for the extensions that add something to the language. */
void pose_write_preamble(anycl_text *text, const pose *self, const pose *real);

/* Appends the program's own options, which may be NULL, and then the pose's. */
void pose_write_options(anycl_text *text, const pose *self, const pose *real, const char *options);

/* Whether the device compiles this version of OpenCL C, given as 120 for 1.2. */
bool pose_compiles(const pose *self, unsigned version);

#endif
