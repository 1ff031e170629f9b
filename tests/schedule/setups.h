/* The ways in which the schedule suites set a scheduler up. */
#ifndef ANYCL_TESTS_SCHEDULE_SETUPS_H
#define ANYCL_TESTS_SCHEDULE_SETUPS_H

#include "support/support.h"
#include <anycl/schedule.h>

/* Has pocl offer two devices. Call it before any use of OpenCL. */
void setup_two_devices(void);

/* It profiles, and has no cache on disk. `traits` may be NULL. */
anycl_scheduler *setup_open(const char *selector, const char *traits, anycl_scheduler_options options);

/* The same for "all", but the test is skipped unless that is two devices or more. */
anycl_scheduler *setup_open_all(const char *traits, anycl_scheduler_options options);

#define SETUP_DEFAULTS ((anycl_scheduler_options)ANYCL_SCHEDULER_OPTIONS_INIT)
#define SETUP_SMALL_BUS "unified=0,max_alloc=1M"

anycl_scheduler_options setup_chunks_of(uint64_t bytes);

/* `usual`, or under Oclgrind a size that it gets through. */
uint64_t setup_size(uint64_t usual);

typedef void (*setup_check)(anycl_scheduler *scheduler, uint64_t count);

/* Runs the check on one device: with anycl's own chunks, across a bus to a device that is smaller than the data, and
 * with chunks of an odd size with and without a bus. Chunked setups must have been given several chunks. */
void setup_on_one_device(setup_check check);

/* The same on all devices, each of which must get a part. It skips the test if there is only one. */
void setup_on_all_devices(setup_check check);

/* Seeded random bytes, released with free(). */
void *setup_random(uint64_t bytes, uint64_t seed);

/* The sums over all shares. */
anycl_share setup_total(const anycl_scheduler *scheduler);

#endif
