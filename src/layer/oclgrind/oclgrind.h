/* The layer's side of --check. The tool has made Oclgrind the driver, and reads its logs afterwards. */
#ifndef ANYCL_LAYER_OCLGRIND_OCLGRIND_H
#define ANYCL_LAYER_OCLGRIND_OCLGRIND_H

#include "layer/layer.h"

/* shadows.c */
void oclgrind_install_shadows(cl_icd_dispatch *table);

#endif
