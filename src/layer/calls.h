/* The calls of OpenCL 1.0 to 3.0 as lists, for code that treats every call alike. To use a list, define a macro that
 * makes a function from one row, and pass it in:
 *
 *     #define WRAP(name, ...) \
 *         static cl_int wrap_##name(LAYER_PARAMETERS(__VA_ARGS__)) { return next.name(LAYER_ARGUMENTS(__VA_ARGS__)); }
 *     LAYER_STATUS_CALLS(WRAP)
 *
 * The lists leave out clSVMAlloc, clSVMFree and the two that find extension functions, none of which gives a status,
 * and the calls for sharing with graphics APIs. */
#ifndef ANYCL_LAYER_CALLS_H
#define ANYCL_LAYER_CALLS_H

#include <CL/cl_icd.h>

typedef void (*layer_context_callback)(const char *, const void *, size_t, void *);
typedef void (*layer_destructor_callback)(cl_context, void *);
typedef void (*layer_event_callback)(cl_event, cl_int, void *);
typedef void (*layer_memory_callback)(cl_mem, void *);
typedef void (*layer_native_kernel)(void *);
typedef void (*layer_program_callback)(cl_program, void *);
typedef void (*layer_svm_callback)(cl_command_queue, cl_uint, void **, void *);

/* clang-format off */

/* Calls that return a status. A row is the call's name and its parameters' types. */
#define LAYER_STATUS_CALLS(CALL)                                                                                       \
    CALL(clGetPlatformIDs, cl_uint, cl_platform_id *, cl_uint *)                                                       \
    CALL(clWaitForEvents, cl_uint, const cl_event *)                                                                   \
    LAYER_OBJECT_STATUS_CALLS(CALL)

/* Calls that return something else, and give a status through their last parameter. A row starts with the type that
 * the call returns. */
#define LAYER_CREATING_CALLS(CALL)                                                                                     \
    CALL(cl_context, clCreateContext, const cl_context_properties *, cl_uint, const cl_device_id *,                    \
         layer_context_callback, void *, cl_int *)                                                                     \
    CALL(cl_context, clCreateContextFromType, const cl_context_properties *, cl_device_type, layer_context_callback,   \
         void *, cl_int *)                                                                                             \
    LAYER_OBJECT_CREATING_CALLS(CALL)

/* The parts of those two lists whose first parameter is an OpenCL object. */
#define LAYER_OBJECT_STATUS_CALLS(CALL)                                                                                \
    CALL(clGetPlatformInfo, cl_platform_id, cl_platform_info, size_t, void *, size_t *)                                \
    CALL(clGetDeviceIDs, cl_platform_id, cl_device_type, cl_uint, cl_device_id *, cl_uint *)                           \
    CALL(clGetDeviceInfo, cl_device_id, cl_device_info, size_t, void *, size_t *)                                      \
    CALL(clRetainContext, cl_context)                                                                                  \
    CALL(clReleaseContext, cl_context)                                                                                 \
    CALL(clGetContextInfo, cl_context, cl_context_info, size_t, void *, size_t *)                                      \
    CALL(clRetainCommandQueue, cl_command_queue)                                                                       \
    CALL(clReleaseCommandQueue, cl_command_queue)                                                                      \
    CALL(clGetCommandQueueInfo, cl_command_queue, cl_command_queue_info, size_t, void *, size_t *)                     \
    CALL(clRetainMemObject, cl_mem)                                                                                    \
    CALL(clReleaseMemObject, cl_mem)                                                                                   \
    CALL(clGetSupportedImageFormats, cl_context, cl_mem_flags, cl_mem_object_type, cl_uint, cl_image_format *,         \
         cl_uint *)                                                                                                    \
    CALL(clGetMemObjectInfo, cl_mem, cl_mem_info, size_t, void *, size_t *)                                            \
    CALL(clGetImageInfo, cl_mem, cl_image_info, size_t, void *, size_t *)                                              \
    CALL(clRetainSampler, cl_sampler)                                                                                  \
    CALL(clReleaseSampler, cl_sampler)                                                                                 \
    CALL(clGetSamplerInfo, cl_sampler, cl_sampler_info, size_t, void *, size_t *)                                      \
    CALL(clRetainProgram, cl_program)                                                                                  \
    CALL(clReleaseProgram, cl_program)                                                                                 \
    CALL(clBuildProgram, cl_program, cl_uint, const cl_device_id *, const char *, layer_program_callback, void *)      \
    CALL(clGetProgramInfo, cl_program, cl_program_info, size_t, void *, size_t *)                                      \
    CALL(clGetProgramBuildInfo, cl_program, cl_device_id, cl_program_build_info, size_t, void *, size_t *)             \
    CALL(clCreateKernelsInProgram, cl_program, cl_uint, cl_kernel *, cl_uint *)                                        \
    CALL(clRetainKernel, cl_kernel)                                                                                    \
    CALL(clReleaseKernel, cl_kernel)                                                                                   \
    CALL(clSetKernelArg, cl_kernel, cl_uint, size_t, const void *)                                                     \
    CALL(clGetKernelInfo, cl_kernel, cl_kernel_info, size_t, void *, size_t *)                                         \
    CALL(clGetKernelWorkGroupInfo, cl_kernel, cl_device_id, cl_kernel_work_group_info, size_t, void *, size_t *)       \
    CALL(clGetEventInfo, cl_event, cl_event_info, size_t, void *, size_t *)                                            \
    CALL(clRetainEvent, cl_event)                                                                                      \
    CALL(clReleaseEvent, cl_event)                                                                                     \
    CALL(clGetEventProfilingInfo, cl_event, cl_profiling_info, size_t, void *, size_t *)                               \
    CALL(clFlush, cl_command_queue)                                                                                    \
    CALL(clFinish, cl_command_queue)                                                                                   \
    CALL(clEnqueueReadBuffer, cl_command_queue, cl_mem, cl_bool, size_t, size_t, void *, cl_uint, const cl_event *,    \
         cl_event *)                                                                                                   \
    CALL(clEnqueueWriteBuffer, cl_command_queue, cl_mem, cl_bool, size_t, size_t, const void *, cl_uint,               \
         const cl_event *, cl_event *)                                                                                 \
    CALL(clEnqueueCopyBuffer, cl_command_queue, cl_mem, cl_mem, size_t, size_t, size_t, cl_uint, const cl_event *,     \
         cl_event *)                                                                                                   \
    CALL(clEnqueueReadImage, cl_command_queue, cl_mem, cl_bool, const size_t *, const size_t *, size_t, size_t,        \
         void *, cl_uint, const cl_event *, cl_event *)                                                                \
    CALL(clEnqueueWriteImage, cl_command_queue, cl_mem, cl_bool, const size_t *, const size_t *, size_t, size_t,       \
         const void *, cl_uint, const cl_event *, cl_event *)                                                          \
    CALL(clEnqueueCopyImage, cl_command_queue, cl_mem, cl_mem, const size_t *, const size_t *, const size_t *,         \
         cl_uint, const cl_event *, cl_event *)                                                                        \
    CALL(clEnqueueCopyImageToBuffer, cl_command_queue, cl_mem, cl_mem, const size_t *, const size_t *, size_t,         \
         cl_uint, const cl_event *, cl_event *)                                                                        \
    CALL(clEnqueueCopyBufferToImage, cl_command_queue, cl_mem, cl_mem, size_t, const size_t *, const size_t *,         \
         cl_uint, const cl_event *, cl_event *)                                                                        \
    CALL(clEnqueueUnmapMemObject, cl_command_queue, cl_mem, void *, cl_uint, const cl_event *, cl_event *)             \
    CALL(clEnqueueNDRangeKernel, cl_command_queue, cl_kernel, cl_uint, const size_t *, const size_t *,                 \
         const size_t *, cl_uint, const cl_event *, cl_event *)                                                        \
    CALL(clEnqueueTask, cl_command_queue, cl_kernel, cl_uint, const cl_event *, cl_event *)                            \
    CALL(clEnqueueNativeKernel, cl_command_queue, layer_native_kernel, void *, size_t, cl_uint, const cl_mem *,        \
         const void **, cl_uint, const cl_event *, cl_event *)                                                         \
    CALL(clEnqueueMarker, cl_command_queue, cl_event *)                                                                \
    CALL(clEnqueueWaitForEvents, cl_command_queue, cl_uint, const cl_event *)                                          \
    CALL(clEnqueueBarrier, cl_command_queue)                                                                           \
    CALL(clSetEventCallback, cl_event, cl_int, layer_event_callback, void *)                                           \
    CALL(clSetMemObjectDestructorCallback, cl_mem, layer_memory_callback, void *)                                      \
    CALL(clSetUserEventStatus, cl_event, cl_int)                                                                       \
    CALL(clEnqueueReadBufferRect, cl_command_queue, cl_mem, cl_bool, const size_t *, const size_t *,                   \
         const size_t *, size_t, size_t, size_t, size_t, void *, cl_uint, const cl_event *, cl_event *)                \
    CALL(clEnqueueWriteBufferRect, cl_command_queue, cl_mem, cl_bool, const size_t *, const size_t *,                  \
         const size_t *, size_t, size_t, size_t, size_t, const void *, cl_uint, const cl_event *, cl_event *)          \
    CALL(clEnqueueCopyBufferRect, cl_command_queue, cl_mem, cl_mem, const size_t *, const size_t *, const size_t *,    \
         size_t, size_t, size_t, size_t, cl_uint, const cl_event *, cl_event *)                                        \
    CALL(clCreateSubDevices, cl_device_id, const cl_device_partition_property *, cl_uint, cl_device_id *, cl_uint *)   \
    CALL(clRetainDevice, cl_device_id)                                                                                 \
    CALL(clReleaseDevice, cl_device_id)                                                                                \
    CALL(clCompileProgram, cl_program, cl_uint, const cl_device_id *, const char *, cl_uint, const cl_program *,       \
         const char **, layer_program_callback, void *)                                                                \
    CALL(clUnloadPlatformCompiler, cl_platform_id)                                                                     \
    CALL(clGetKernelArgInfo, cl_kernel, cl_uint, cl_kernel_arg_info, size_t, void *, size_t *)                         \
    CALL(clEnqueueFillBuffer, cl_command_queue, cl_mem, const void *, size_t, size_t, size_t, cl_uint,                 \
         const cl_event *, cl_event *)                                                                                 \
    CALL(clEnqueueFillImage, cl_command_queue, cl_mem, const void *, const size_t *, const size_t *, cl_uint,          \
         const cl_event *, cl_event *)                                                                                 \
    CALL(clEnqueueMigrateMemObjects, cl_command_queue, cl_uint, const cl_mem *, cl_mem_migration_flags, cl_uint,       \
         const cl_event *, cl_event *)                                                                                 \
    CALL(clEnqueueMarkerWithWaitList, cl_command_queue, cl_uint, const cl_event *, cl_event *)                         \
    CALL(clEnqueueBarrierWithWaitList, cl_command_queue, cl_uint, const cl_event *, cl_event *)                        \
    CALL(clGetPipeInfo, cl_mem, cl_pipe_info, size_t, void *, size_t *)                                                \
    CALL(clEnqueueSVMFree, cl_command_queue, cl_uint, void **, layer_svm_callback, void *, cl_uint,                    \
         const cl_event *, cl_event *)                                                                                 \
    CALL(clEnqueueSVMMemcpy, cl_command_queue, cl_bool, void *, const void *, size_t, cl_uint, const cl_event *,       \
         cl_event *)                                                                                                   \
    CALL(clEnqueueSVMMemFill, cl_command_queue, void *, const void *, size_t, size_t, cl_uint, const cl_event *,       \
         cl_event *)                                                                                                   \
    CALL(clEnqueueSVMMap, cl_command_queue, cl_bool, cl_map_flags, void *, size_t, cl_uint, const cl_event *,          \
         cl_event *)                                                                                                   \
    CALL(clEnqueueSVMUnmap, cl_command_queue, void *, cl_uint, const cl_event *, cl_event *)                           \
    CALL(clSetKernelArgSVMPointer, cl_kernel, cl_uint, const void *)                                                   \
    CALL(clSetKernelExecInfo, cl_kernel, cl_kernel_exec_info, size_t, const void *)                                    \
    CALL(clEnqueueSVMMigrateMem, cl_command_queue, cl_uint, const void **, const size_t *, cl_mem_migration_flags,     \
         cl_uint, const cl_event *, cl_event *)                                                                        \
    CALL(clGetDeviceAndHostTimer, cl_device_id, cl_ulong *, cl_ulong *)                                                \
    CALL(clGetHostTimer, cl_device_id, cl_ulong *)                                                                     \
    CALL(clGetKernelSubGroupInfo, cl_kernel, cl_device_id, cl_kernel_sub_group_info, size_t, const void *, size_t,     \
         void *, size_t *)                                                                                             \
    CALL(clSetDefaultDeviceCommandQueue, cl_context, cl_device_id, cl_command_queue)                                   \
    CALL(clSetProgramReleaseCallback, cl_program, layer_program_callback, void *)                                      \
    CALL(clSetProgramSpecializationConstant, cl_program, cl_uint, size_t, const void *)                                \
    CALL(clSetContextDestructorCallback, cl_context, layer_destructor_callback, void *)

#define LAYER_OBJECT_CREATING_CALLS(CALL)                                                                              \
    CALL(cl_command_queue, clCreateCommandQueue, cl_context, cl_device_id, cl_command_queue_properties, cl_int *)      \
    CALL(cl_mem, clCreateBuffer, cl_context, cl_mem_flags, size_t, void *, cl_int *)                                   \
    CALL(cl_mem, clCreateImage2D, cl_context, cl_mem_flags, const cl_image_format *, size_t, size_t, size_t,           \
         void *, cl_int *)                                                                                             \
    CALL(cl_mem, clCreateImage3D, cl_context, cl_mem_flags, const cl_image_format *, size_t, size_t, size_t,           \
         size_t, size_t, void *, cl_int *)                                                                             \
    CALL(cl_sampler, clCreateSampler, cl_context, cl_bool, cl_addressing_mode, cl_filter_mode, cl_int *)               \
    CALL(cl_program, clCreateProgramWithSource, cl_context, cl_uint, const char **, const size_t *, cl_int *)          \
    CALL(cl_program, clCreateProgramWithBinary, cl_context, cl_uint, const cl_device_id *, const size_t *,             \
         const unsigned char **, cl_int *, cl_int *)                                                                   \
    CALL(cl_kernel, clCreateKernel, cl_program, const char *, cl_int *)                                                \
    CALL(void *, clEnqueueMapBuffer, cl_command_queue, cl_mem, cl_bool, cl_map_flags, size_t, size_t, cl_uint,         \
         const cl_event *, cl_event *, cl_int *)                                                                       \
    CALL(void *, clEnqueueMapImage, cl_command_queue, cl_mem, cl_bool, cl_map_flags, const size_t *,                   \
         const size_t *, size_t *, size_t *, cl_uint, const cl_event *, cl_event *, cl_int *)                          \
    CALL(cl_mem, clCreateSubBuffer, cl_mem, cl_mem_flags, cl_buffer_create_type, const void *, cl_int *)               \
    CALL(cl_event, clCreateUserEvent, cl_context, cl_int *)                                                            \
    CALL(cl_mem, clCreateImage, cl_context, cl_mem_flags, const cl_image_format *, const cl_image_desc *, void *,      \
         cl_int *)                                                                                                     \
    CALL(cl_program, clCreateProgramWithBuiltInKernels, cl_context, cl_uint, const cl_device_id *, const char *,       \
         cl_int *)                                                                                                     \
    CALL(cl_program, clLinkProgram, cl_context, cl_uint, const cl_device_id *, const char *, cl_uint,                  \
         const cl_program *, layer_program_callback, void *, cl_int *)                                                 \
    CALL(cl_command_queue, clCreateCommandQueueWithProperties, cl_context, cl_device_id,                               \
         const cl_queue_properties *, cl_int *)                                                                        \
    CALL(cl_mem, clCreatePipe, cl_context, cl_mem_flags, cl_uint, cl_uint, const cl_pipe_properties *, cl_int *)       \
    CALL(cl_sampler, clCreateSamplerWithProperties, cl_context, const cl_sampler_properties *, cl_int *)               \
    CALL(cl_kernel, clCloneKernel, cl_kernel, cl_int *)                                                                \
    CALL(cl_program, clCreateProgramWithIL, cl_context, const void *, size_t, cl_int *)                                \
    CALL(cl_mem, clCreateBufferWithProperties, cl_context, const cl_mem_properties *, cl_mem_flags, size_t, void *,    \
         cl_int *)                                                                                                     \
    CALL(cl_mem, clCreateImageWithProperties, cl_context, const cl_mem_properties *, cl_mem_flags,                     \
         const cl_image_format *, const cl_image_desc *, void *, cl_int *)

/* clang-format on */

/* From a row's types: a list of parameters, the same names as a list of arguments, and the first and last names. */
#define LAYER_PARAMETERS(...) LAYER_NUMBERED(LAYER_PARAMETERS_, __VA_ARGS__)(__VA_ARGS__)
#define LAYER_ARGUMENTS(...) LAYER_NUMBERED(LAYER_ARGUMENTS_, __VA_ARGS__)
#define LAYER_FIRST_ARGUMENT(...) LAYER_NUMBERED(argument, __VA_ARGS__)
#define LAYER_LAST_ARGUMENT argument1

/* `prefix` joined to the count of the types. Parameters are numbered from the last. */
#define LAYER_NUMBERED(prefix, ...) LAYER_PICK(prefix, __VA_ARGS__, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define LAYER_PICK(prefix, a, b, c, d, e, f, g, h, i, j, k, l, m, n, count, ...) prefix##count

#define LAYER_PARAMETERS_1(type) type argument1
#define LAYER_PARAMETERS_2(type, ...) type argument2, LAYER_PARAMETERS_1(__VA_ARGS__)
#define LAYER_PARAMETERS_3(type, ...) type argument3, LAYER_PARAMETERS_2(__VA_ARGS__)
#define LAYER_PARAMETERS_4(type, ...) type argument4, LAYER_PARAMETERS_3(__VA_ARGS__)
#define LAYER_PARAMETERS_5(type, ...) type argument5, LAYER_PARAMETERS_4(__VA_ARGS__)
#define LAYER_PARAMETERS_6(type, ...) type argument6, LAYER_PARAMETERS_5(__VA_ARGS__)
#define LAYER_PARAMETERS_7(type, ...) type argument7, LAYER_PARAMETERS_6(__VA_ARGS__)
#define LAYER_PARAMETERS_8(type, ...) type argument8, LAYER_PARAMETERS_7(__VA_ARGS__)
#define LAYER_PARAMETERS_9(type, ...) type argument9, LAYER_PARAMETERS_8(__VA_ARGS__)
#define LAYER_PARAMETERS_10(type, ...) type argument10, LAYER_PARAMETERS_9(__VA_ARGS__)
#define LAYER_PARAMETERS_11(type, ...) type argument11, LAYER_PARAMETERS_10(__VA_ARGS__)
#define LAYER_PARAMETERS_12(type, ...) type argument12, LAYER_PARAMETERS_11(__VA_ARGS__)
#define LAYER_PARAMETERS_13(type, ...) type argument13, LAYER_PARAMETERS_12(__VA_ARGS__)
#define LAYER_PARAMETERS_14(type, ...) type argument14, LAYER_PARAMETERS_13(__VA_ARGS__)

#define LAYER_ARGUMENTS_1 argument1
#define LAYER_ARGUMENTS_2 argument2, LAYER_ARGUMENTS_1
#define LAYER_ARGUMENTS_3 argument3, LAYER_ARGUMENTS_2
#define LAYER_ARGUMENTS_4 argument4, LAYER_ARGUMENTS_3
#define LAYER_ARGUMENTS_5 argument5, LAYER_ARGUMENTS_4
#define LAYER_ARGUMENTS_6 argument6, LAYER_ARGUMENTS_5
#define LAYER_ARGUMENTS_7 argument7, LAYER_ARGUMENTS_6
#define LAYER_ARGUMENTS_8 argument8, LAYER_ARGUMENTS_7
#define LAYER_ARGUMENTS_9 argument9, LAYER_ARGUMENTS_8
#define LAYER_ARGUMENTS_10 argument10, LAYER_ARGUMENTS_9
#define LAYER_ARGUMENTS_11 argument11, LAYER_ARGUMENTS_10
#define LAYER_ARGUMENTS_12 argument12, LAYER_ARGUMENTS_11
#define LAYER_ARGUMENTS_13 argument13, LAYER_ARGUMENTS_12
#define LAYER_ARGUMENTS_14 argument14, LAYER_ARGUMENTS_13

#endif
