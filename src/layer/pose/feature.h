/* What the parts of --pose share inside the layer. */
#ifndef ANYCL_LAYER_POSE_FEATURE_H
#define ANYCL_LAYER_POSE_FEATURE_H

#include "layer/objects.h"
#include "layer/pose/limits.h"

/* The pose as it was asked for. This is what is enforced; where the real device has less, its driver enforces that. */
extern pose pose_wanted;

/* A device that the program has met. It lasts as long as the process. */
typedef struct posed_device {
    cl_device_id id;
    pose real;
    pose shown; /* the wanted pose, narrowed to the real device */
    _Atomic uint64_t bytes_in_use;
    struct posed_device *next;
} posed_device;

/* NULL if the driver does not know the handle. A context stands for its first device. */
posed_device *pose_device(cl_device_id id);
posed_device *pose_device_of(cl_context context);

/* If `status` is an error, tells the user that the pose refused `what`, and why. Returns `status`. */
cl_int pose_report(cl_int status, const char *what, const char *name, const pose_reason *why);

void pose_install_queries(cl_icd_dispatch *table);
void pose_install_contexts(cl_icd_dispatch *table);
void pose_install_memory(cl_icd_dispatch *table);
void pose_install_programs(cl_icd_dispatch *table);
void pose_install_kernels(cl_icd_dispatch *table);

/* Whether the pose failed the last build of this program, which the real driver has built. */
bool pose_failed_build(cl_program program);

#endif
