/* --profile, --profile-json and --trace. */
#ifndef ANYCL_CLI_REPORT_H
#define ANYCL_CLI_REPORT_H

#include "cli/command.h"

typedef struct cli_device_profile {
    const anycl_device_info *device;
    const anycl_profile *profile;
} cli_device_profile;

/* Writes the reports that the command line asks for, of one device or of several that shared a job. */
void cli_report(cli_call *call, const cli_device_profile *profiles, size_t count);

#endif
