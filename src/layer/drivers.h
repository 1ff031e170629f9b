/* The drivers that a loader finds. Both the tool and the layer are built with this code. */
#ifndef ANYCL_LAYER_DRIVERS_H
#define ANYCL_LAYER_DRIVERS_H

#include <stdbool.h>

#define LAYER_FILE "libanycl-layer.so"

/* Whether a path, which ends at `end`, names some copy of the layer. */
bool layer_is_own_file(const char *path, const char *end);

/* Some loaders cut OCL_ICD_FILENAMES into pieces in place, which leaves it naming only its first library, the layer.
 * This gives the process a whole copy again, for the layer to read and for child processes to inherit. */
void layer_mend_driver_list(void);

typedef void (*layer_driver_visitor)(const char *library, void *data);

/* Calls `visit` with the name of each driver's library, in the order of Khronos's loader: those of OCL_ICD_FILENAMES,
 * and then those that the .icd files of OCL_ICD_VENDORS name. The layer itself is left out. */
void layer_each_driver(layer_driver_visitor visit, void *data);

/* The same for the .icd files of one folder alone; NULL is the system's. */
void layer_each_driver_in(const char *folder, layer_driver_visitor visit, void *data);

#endif
