/* Giving a SPIR-V module to a driver, through cl_khr_il_program, which an OpenCL 1.2 loader can reach. */
#include "runtime/programs/spirv.h"
#include "runtime/programs/build.h"
#include "runtime/programs/spirv_signature.h"
#include <CL/cl_ext.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* After it, each word of the module is a line of eight hexadecimal digits. */
#define MARK "#pragma anycl spirv\n"
enum { LINE_LENGTH = 9 };

bool anycl_spirv_to_source(anycl_text *source, anycl_bytes module, const char *name, anycl_error *err) {
    uint32_t word = 0;
    if (!anycl_is_spirv(module)) return anycl_fail(err, ANYCL_ERROR_FORMAT, "%s is not a SPIR-V module", name);
    if (module.size % sizeof word)
        return anycl_fail(err, ANYCL_ERROR_FORMAT, "%s is cut or damaged: it ends within a word", name);
    anycl_text_print(source, MARK);
    for (size_t at = 0; at < module.size; at += sizeof word) {
        memcpy(&word, module.data + at, sizeof word);
        anycl_text_print(source, "%08" PRIx32 "\n", word);
    }
    return anycl_text_get(source, err) != NULL;
}

bool anycl_source_is_spirv(const char *source) { return strncmp(source, MARK, strlen(MARK)) == 0; }

static uint32_t *words_of(const char *source, size_t *count, anycl_error *err) {
    const char *lines = source + strlen(MARK);
    *count = strlen(lines) / LINE_LENGTH;
    uint32_t *words = anycl_allocate(*count, sizeof *words, err);
    for (size_t i = 0; words && i < *count; i++) words[i] = (uint32_t)strtoul(lines + i * LINE_LENGTH, NULL, 16);
    return words;
}

static cl_program create(const anycl_context *ctx, const char *name, const uint32_t *words, size_t count,
                         anycl_error *err) {
    const anycl_device *device = ctx->device;
    char versions[1024] = "", version[32];
    clCreateProgramWithILKHR_fn create_with_il = NULL;
    if (anycl_has_extension(&device->info, "cl_khr_il_program")) {
        void *address = clGetExtensionFunctionAddressForPlatform(device->platform, "clCreateProgramWithILKHR");
        memcpy((void *)&create_with_il, (const void *)&address, sizeof address);
        clGetDeviceInfo(device->id, CL_DEVICE_IL_VERSION_KHR, sizeof versions, versions, NULL);
    }
    uint32_t number = count > 1 ? words[1] : 0;
    snprintf(version, sizeof version, "SPIR-V_%" PRIu32 ".%" PRIu32, number >> 16 & 0xFF, number >> 8 & 0xFF);
    if (!create_with_il || !strstr(versions, "SPIR-V")) {
        anycl_fail(
            err, ANYCL_ERROR_UNSUPPORTED,
            "%s is SPIR-V, which %s does not take (its driver lacks cl_khr_il_program); give its OpenCL C source, "
            "or use a driver that does, such as pocl 7 or Intel's",
            name, device->info.name);
        return NULL;
    }
    if (!strstr(versions, version)) {
        anycl_fail(err, ANYCL_ERROR_UNSUPPORTED, "%s is %s, and %s takes only %s", name, version, device->info.name,
                   versions);
        return NULL;
    }
    cl_int status = CL_SUCCESS;
    cl_program program = create_with_il(ctx->cl, words, count * sizeof *words, &status);
    if (status == CL_INVALID_VALUE)
        anycl_fail(err, ANYCL_ERROR_FORMAT, "the driver of %s refused %s as malformed SPIR-V", device->info.name, name);
    return anycl_check_status(status, "creating a program from SPIR-V", err) ? program : NULL;
}

bool anycl_spirv_read(anycl_signatures *signatures, const char *source, const char *name, anycl_error *err) {
    size_t count = 0;
    uint32_t *words = words_of(source, &count, err);
    if (words) anycl_spirv_signatures(signatures, words, count, name, err);
    free(words);
    return !err->code;
}

cl_program anycl_build_spirv(anycl_context *ctx, const char *name, const char *source, const char *options,
                             anycl_error *err) {
    size_t count = 0;
    uint32_t *words = words_of(source, &count, err);
    cl_program program = words ? create(ctx, name, words, count, err) : NULL;
    free(words);
    return program ? anycl_build_created(ctx, program, name, "", options, err) : NULL;
}
