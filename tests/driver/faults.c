/* Failing on request, and the controls through which tests ask for it. */
#include "driver/objects.h"

driver_counts counts;
static driver_fault fault;
static uint64_t seen;
static const char *struck;

cl_int strike(driver_target target, const char *call) {
    lock();
    bool counted = fault.nth && fault.target == target;
    seen += counted;
    bool fails = counted && (seen == fault.nth || (fault.lasting && seen > fault.nth));
    if (fails && !struck) struck = call;
    cl_int status = fails ? fault.status : CL_SUCCESS;
    unlock();
    return status;
}

driver_fault present_fault(void) {
    lock();
    driver_fault copy = fault;
    unlock();
    return copy;
}

bool fault_has_struck(void) {
    lock();
    bool has = struck != NULL;
    unlock();
    return has;
}

static const char *inject(driver_fault next) {
    lock();
    const char *call = struck;
    fault = next;
    seen = 0;
    struck = NULL;
    unlock();
    return call;
}

static driver_counts read_counts(void) {
    lock();
    driver_counts copy = counts;
    unlock();
    return copy;
}

__attribute__((visibility("default"))) const driver_controls anycl_test_driver = {set_pose, inject, read_counts};
