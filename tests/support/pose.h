/* Running a test on the test driver. driver/driver.h has the poses, and says how to make calls fail. */
#ifndef ANYCL_TESTS_POSE_H
#define ANYCL_TESTS_POSE_H

#include "driver/driver.h"

/* Makes the posed devices the only ones, and unsets ANYCL_DEVICE and ANYCL_TRAITS. Call it before anything starts
 * OpenCL, and again to change the pose. Skips the test where pocl is not among the drivers in use. */
const driver_controls *test_pose(const char *pose);

/* Requires that, in this pose, the selector opens the device of this name. */
void test_assert_chosen(const char *pose, const char *selector, const char *name);

#endif
