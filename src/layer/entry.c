/* The functions through which an OpenCL loader starts a layer. Some loaders reject a layer that lacks any of the four.
 */
#include "layer/chain.h"
#include <CL/cl_layer.h>
#include <string.h>

enum { TABLE_ENTRIES = sizeof(cl_icd_dispatch) / sizeof(void *) };

LAYER_EXPORTED cl_int clGetLayerInfo(cl_layer_info question, size_t room, void *answer, size_t *size_out) {
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    static const char name[] = "anycl exec " ANYCL_VERSION;
    if (question == CL_LAYER_API_VERSION) return layer_answer(&version, sizeof version, room, answer, size_out);
    if (question == CL_LAYER_NAME) return layer_answer(name, sizeof name, room, answer, size_out);
    return CL_INVALID_VALUE;
}

LAYER_EXPORTED cl_int clInitLayer(cl_uint entry_count, const cl_icd_dispatch *target, cl_uint *entry_count_out,
                                  const cl_icd_dispatch **table_out) {
    if (!target || !entry_count_out || !table_out) return CL_INVALID_VALUE;
    if (!layer_is_wanted()) return CL_INVALID_OPERATION;
    cl_icd_dispatch bottom = {0};
    *entry_count_out = (cl_uint)anycl_min(entry_count, TABLE_ENTRIES);
    memcpy(&bottom, target, *entry_count_out * sizeof(void *));
    const cl_icd_dispatch *top = layer_chain(&bottom, LAYER_IN_LOADER);
    *table_out = top ? top : target;
    return CL_SUCCESS;
}

LAYER_EXPORTED cl_int clInitLayerWithProperties(cl_uint entry_count, const cl_icd_dispatch *target,
                                                cl_uint *entry_count_out, const cl_icd_dispatch **table_out,
                                                const cl_properties *properties) {
    (void)properties;
    return clInitLayer(entry_count, target, entry_count_out, table_out);
}

/* Everything is in the journal already, and the layer stays loaded for callbacks that the driver may still make. */
LAYER_EXPORTED cl_int clDeinitLayer(void) { return CL_SUCCESS; }
