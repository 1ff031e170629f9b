/* Handing a host table over as an Arrow record batch. */
#ifndef ANYCL_TABLE_ARROW_EXPORT_H
#define ANYCL_TABLE_ARROW_EXPORT_H

#include "table/host_table.h"

/* Takes over `table`, which is NULL only after an error. `models` give its columns their names and time zones. After an
 * error there is nothing to release. */
bool anycl_export_batch(anycl_host_table *table, anycl_device_column *const *models, struct ArrowSchema *schema,
                        struct ArrowArray *batch, anycl_error *err);

#endif
