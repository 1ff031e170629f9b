/* How the tool names to the layer a device that --device chose. An index would not do, because the program's loader
 * may list the platforms in another order. */
#ifndef ANYCL_LAYER_SELECTION_H
#define ANYCL_LAYER_SELECTION_H

#define SELECTION_SETTING "chosen device"

/* The number of devices before it that look the same, and then its platform, its name and its driver's version, each
 * without spaces at its ends. */
#define SELECTION_FORMAT "%zu\n%.255s\n%.255s\n%.255s"

#endif
