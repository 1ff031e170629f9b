/* Failing on request, and the controls through which tests ask for it. */
#include "driver/objects.h"
#include "layer/fail/fault.h"

driver_counts counts;
static driver_fault injected;
static _Atomic uint64_t seen;
static const char *struck;

cl_int strike(driver_target target, const char *call) {
    lock();
    fault any_call = {.nth = injected.nth, .lasting = injected.lasting, .status = injected.status};
    cl_int status = injected.target == target ? fault_strike(&any_call, call, &seen) : CL_SUCCESS;
    if (status && !struck) struck = call;
    unlock();
    return status;
}

driver_fault present_fault(void) {
    lock();
    driver_fault copy = injected;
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
    injected = next;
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
