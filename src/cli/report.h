/* --profile, --profile-json and --trace. */
#ifndef ANYCL_CLI_REPORT_H
#define ANYCL_CLI_REPORT_H

#include "cli/command.h"
#include <anycl/schedule.h>
#include <cjson/cJSON.h>

typedef struct cli_device_profile {
    const anycl_device_info *device;
    const anycl_profile *profile;
} cli_device_profile;

/* Writes the reports that the command line asks for, of one device or of several that shared a job. */
void cli_report(cli_call *call, const cli_device_profile *profiles, size_t count);

/* The same with each device's share of the items. `shares` is as long as `profiles`. */
void cli_report_shares(cli_call *call, const cli_device_profile *profiles, const anycl_share *shares, size_t count);

/* The three reports one by one, for a command that adds to them. `shares` may be NULL, and `count` is at least 1. */
void cli_print_profiles(const cli_device_profile *profiles, const anycl_share *shares, size_t count, double wall_ms);
cJSON *cli_profiles_json(const cli_device_profile *profiles, const anycl_share *shares, size_t count, double wall_ms);
void cli_write_trace(cli_call *call, const cli_device_profile *profiles, size_t count);

#endif
