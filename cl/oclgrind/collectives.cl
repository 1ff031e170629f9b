/* Oclgrind lacks the work-group collectives, and would refuse to create a kernel that calls one, which keeps anycl from
 * reading its file's signatures. So a call stops only the launch that reaches it, at its line. */
#if __OPENCL_C_VERSION__ >= 200

#define ANYCL_STOP_AT(value, ...) (__builtin_trap(), (value))

#define work_group_all(...) ANYCL_STOP_AT(__VA_ARGS__, 0)
#define work_group_any(...) ANYCL_STOP_AT(__VA_ARGS__, 0)
#define work_group_broadcast(...) ANYCL_STOP_AT(__VA_ARGS__, 0)
#define work_group_reduce_add(...) ANYCL_STOP_AT(__VA_ARGS__, 0)
#define work_group_reduce_min(...) ANYCL_STOP_AT(__VA_ARGS__, 0)
#define work_group_reduce_max(...) ANYCL_STOP_AT(__VA_ARGS__, 0)
#define work_group_scan_exclusive_add(...) ANYCL_STOP_AT(__VA_ARGS__, 0)
#define work_group_scan_exclusive_min(...) ANYCL_STOP_AT(__VA_ARGS__, 0)
#define work_group_scan_exclusive_max(...) ANYCL_STOP_AT(__VA_ARGS__, 0)
#define work_group_scan_inclusive_add(...) ANYCL_STOP_AT(__VA_ARGS__, 0)
#define work_group_scan_inclusive_min(...) ANYCL_STOP_AT(__VA_ARGS__, 0)
#define work_group_scan_inclusive_max(...) ANYCL_STOP_AT(__VA_ARGS__, 0)

#endif
