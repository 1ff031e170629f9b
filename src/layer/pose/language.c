/* The preamble and the options of a posed build.
 *
 * A hidden type or function is renamed by a macro, so the compiler's own message names the cause:
 *     error: unknown type name 'double_needs_cl_khr_fp64'
 * A program that brings its own function of that name has it renamed throughout, and still builds. */
#include "layer/pose/language.h"
#include <string.h>

/* Names that a kernel may use only if the device offers what is `needed`. '#' stands for each vector width. */
static const struct gate {
    const char *needed, *names;
} gates[] = {
    {"cl_khr_fp64", "double double# convert_double convert_double# as_double as_double# atomic_double"},
    {"cl_khr_fp16", "half# convert_half convert_half# as_half as_half# read_imageh write_imageh"},
    {"cl_khr_int64_base_atomics", "atomic_long atomic_ulong"},
    {"cl_khr_int64_extended_atomics", ""},
    {"cl_khr_subgroup_ballot",
     "sub_group_ballot sub_group_inverse_ballot sub_group_ballot_bit_count "
     "sub_group_ballot_bit_extract sub_group_ballot_inclusive_scan "
     "sub_group_ballot_exclusive_scan sub_group_ballot_find_lsb sub_group_ballot_find_msb "
     "sub_group_broadcast_first sub_group_non_uniform_broadcast get_sub_group_eq_mask "
     "get_sub_group_ge_mask get_sub_group_gt_mask get_sub_group_le_mask get_sub_group_lt_mask"},
    {"cl_khr_subgroup_shuffle", "sub_group_shuffle sub_group_shuffle_xor"},
    {"cl_khr_subgroup_shuffle_relative", "sub_group_shuffle_up sub_group_shuffle_down"},
    {"cl_khr_subgroup_non_uniform_vote",
     "sub_group_elect sub_group_non_uniform_all sub_group_non_uniform_any sub_group_non_uniform_all_equal"},
    {"cl_khr_subgroup_non_uniform_arithmetic",
     "sub_group_non_uniform_reduce_add sub_group_non_uniform_reduce_min sub_group_non_uniform_reduce_max "
     "sub_group_non_uniform_scan_inclusive_add sub_group_non_uniform_scan_exclusive_add"},
    {"cl_intel_subgroups", "intel_sub_group_shuffle intel_sub_group_shuffle_xor intel_sub_group_shuffle_up "
                           "intel_sub_group_shuffle_down intel_sub_group_block_read intel_sub_group_block_read# "
                           "intel_sub_group_block_write intel_sub_group_block_write#"},
    {"__opencl_c_work_group_collective_functions",
     "work_group_all work_group_any work_group_broadcast work_group_reduce_add work_group_reduce_min "
     "work_group_reduce_max work_group_scan_inclusive_add work_group_scan_exclusive_add"},
};

static const char sub_group_names[] =
    "get_sub_group_size get_max_sub_group_size get_num_sub_groups get_sub_group_id get_sub_group_local_id "
    "sub_group_barrier sub_group_all sub_group_any sub_group_broadcast sub_group_reduce_add sub_group_reduce_min "
    "sub_group_reduce_max sub_group_scan_inclusive_add sub_group_scan_inclusive_min sub_group_scan_inclusive_max "
    "sub_group_scan_exclusive_add sub_group_scan_exclusive_min sub_group_scan_exclusive_max";

static const char image_names[] = "image1d_t image1d_array_t image1d_buffer_t image2d_t image2d_array_t image3d_t";

/* A driver's header may have made the name a macro already. */
static void hide_name(anycl_text *text, const char *name, int length, const char *width, const char *needed) {
    anycl_text_print(text, "#undef %.*s%s\n#define %.*s%s %.*s%s_needs_%s\n", length, name, width, length, name, width,
                     length, name, width, needed + strspn(needed, "_"));
}

static void hide_names(anycl_text *text, const char *names, const char *needed) {
    static const char *const widths[] = {"2", "3", "4", "8", "16"};
    for (char name[POSE_NAME_LENGTH]; pose_next_name(&names, name);) {
        int length = (int)strcspn(name, "#");
        if (!name[length]) hide_name(text, name, length, "", needed);
        for (size_t i = 0; name[length] && i < ANYCL_COUNT_OF(widths); i++)
            hide_name(text, name, length, widths[i], needed);
    }
}

/* The 64-bit atomics share their names with the 32-bit ones, so only their overloads are hidden. Clang prefers one
 * that has enable_if to the driver's. Some drivers take both spellings of the names for 64 bits. */
static void hide_wide_atomics(anycl_text *text, const pose *self, const char *extension, const char *operations) {
    if (pose_offers(self, extension)) return;
    anycl_text_print(text,
                     "#ifdef __clang__\n#define ANYCL_POSE_HIDE(T, ...) T __VA_ARGS__ "
                     "__attribute__((overloadable, enable_if(1, \"\"), unavailable(\"it needs %s\")));\n",
                     extension);
    for (char name[POSE_NAME_LENGTH]; pose_next_name(&operations, name);) {
        for (unsigned variant = 0; variant < 8; variant++) {
            const char *type = variant & 1 ? "long" : "ulong", *space = variant & 2 ? "global" : "local";
            int operands = strcmp(name, "cmpxchg") == 0 ? 2 : strcmp(name, "inc") != 0 && strcmp(name, "dec") != 0;
            anycl_text_print(text, "ANYCL_POSE_HIDE(%s, %s_%s(volatile __%s %s *", type,
                             variant & 4 ? "atom" : "atomic", name, space, type);
            while (operands--) anycl_text_print(text, ", %s", type);
            anycl_text_print(text, "))\n");
        }
    }
    anycl_text_print(text, "#undef ANYCL_POSE_HIDE\n#endif\n");
}

/* Only Intel's extension brings sub-groups to OpenCL C 1.2. */
static void hide_sub_groups(anycl_text *text, const pose *self) {
    if (pose_offers(self, "cl_intel_subgroups")) return;
    bool from_version_2 = pose_offers(self, "cl_khr_subgroups") ||
                          (self->has[POSE_DEVICE_OPENCL_C_FEATURES] && pose_offers(self, "__opencl_c_subgroups"));
    anycl_text_print(text, "#if %s\n#undef cl_khr_subgroups\n", from_version_2 ? "__OPENCL_C_VERSION__ < 200" : "1");
    hide_names(text, sub_group_names, from_version_2 ? "OpenCL_C_2" : "cl_khr_subgroups");
    anycl_text_print(text, "#endif\n");
}

static void undefine_hidden(anycl_text *text, const pose *self, const char *names) {
    for (char name[POSE_NAME_LENGTH]; pose_next_name(&names, name);)
        if (!pose_offers(self, name)) anycl_text_print(text, "#undef %s\n", name);
}

static void hide_optional_types(anycl_text *text, const pose *self) {
    if (!pose_offers(self, "cl_khr_fp64")) anycl_text_print(text, "#undef __opencl_c_fp64\n#undef FP_FAST_FMA\n");
    if (!pose_allows(self, POSE_DEVICE_IMAGE_SUPPORT)) {
        anycl_text_print(text, "#undef __IMAGE_SUPPORT__\n#undef __opencl_c_images\n");
        hide_names(text, image_names, "image_support");
    }
    if (strcmp(pose_text(self, POSE_DEVICE_PROFILE), "EMBEDDED_PROFILE") != 0) return;
    anycl_text_print(text, "#undef __EMBEDDED_PROFILE__\n#define __EMBEDDED_PROFILE__ 1\n");
    if (!pose_offers(self, "cles_khr_int64")) hide_names(text, "long long# ulong ulong#", "cles_khr_int64");
}

/* An option that the device refuses is turned into one of these macros. The build then fails in the real compiler,
 * with a log, a status and a callback like any other. */
static const char refusals[] = "#ifdef ANYCL_POSE_REFUSES_STD\n"
                               "#error \"the device does not have the OpenCL C version that -cl-std names\"\n#endif\n"
                               "#ifdef ANYCL_POSE_REFUSES_DIVIDE\n"
                               "#error \"the device does not take -cl-fp32-correctly-rounded-divide-sqrt\"\n#endif\n";

/* The guard is for headers that are given to clCompileProgram, which are programs too. */
void pose_write_preamble(anycl_text *text, const pose *self, const pose *real) {
    anycl_text_print(text, "#ifndef ANYCL_POSE_PREAMBLE\n#define ANYCL_POSE_PREAMBLE\n%s", refusals);
    unsigned version = pose_version(self, POSE_DEVICE_VERSION);
    if (version != POSE_ANY_VERSION)
        anycl_text_print(
            text, "#if __OPENCL_VERSION__ > %u\n#undef __OPENCL_VERSION__\n#define __OPENCL_VERSION__ %u\n#endif\n",
            version, version);
    if (real) undefine_hidden(text, self, pose_text(real, POSE_DEVICE_EXTENSIONS));
    if (real) undefine_hidden(text, self, pose_text(real, POSE_DEVICE_OPENCL_C_FEATURES));
    hide_wide_atomics(text, self, "cl_khr_int64_base_atomics", "add sub xchg inc dec cmpxchg");
    hide_wide_atomics(text, self, "cl_khr_int64_extended_atomics", "min max and or xor");
    for (const struct gate *gate = gates; gate < gates + ANYCL_COUNT_OF(gates); gate++) {
        undefine_hidden(text, self, gate->needed);
        if (!pose_offers(self, gate->needed)) hide_names(text, gate->names, gate->needed);
    }
    hide_sub_groups(text, self);
    hide_optional_types(text, self);
    anycl_text_print(text, "#endif\n#line 1\n");
}

/* OpenCL 3.0 always compiles OpenCL C 3.0, whatever older version its query names. */
bool pose_compiles(const pose *self, unsigned version) {
    return version <= pose_version(self, POSE_DEVICE_OPENCL_C_VERSION) ||
           (version == 300 && pose_version(self, POSE_DEVICE_VERSION) >= 300);
}

static void write_version_option(anycl_text *text, const pose *self, const pose *real, char *named) {
    if (!self->has[POSE_DEVICE_OPENCL_C_VERSION]) return;
    unsigned version = named ? pose_version_in(named) : 0;
    if (!named) { /* The specification's default, from which pocl departs. */
        anycl_text_print(text, " -cl-std=CL1.%d", pose_compiles(self, 120) ? 2 : 1);
    } else if (version != POSE_ANY_VERSION && !pose_compiles(self, version)) {
        anycl_text_print(text, " -DANYCL_POSE_REFUSES_STD");
    } else if (version == 200 && !pose_compiles(real, 200) && pose_compiles(real, 300)) {
        *strchr(named, '2') = '3'; /* The same language, less the features that the real device lacks. */
    }
}

void pose_write_options(anycl_text *text, const pose *self, const pose *real, const char *options) {
    size_t start = text->length;
    anycl_text_print(text, "%s -cl-kernel-arg-info", options ? options : "");
    if (text->failed) return;
    uint64_t floats = pose_limit(self, POSE_DEVICE_SINGLE_FP_CONFIG);
    bool asks_exact_divide = strstr(text->data + start, "-cl-fp32-correctly-rounded-divide-sqrt");
    write_version_option(text, self, real, strstr(text->data + start, "-cl-std=CL"));
    if (asks_exact_divide && !(floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT))
        anycl_text_print(text, " -DANYCL_POSE_REFUSES_DIVIDE");
    if (!(floats & CL_FP_DENORM)) anycl_text_print(text, " -cl-denorms-are-zero");
    /* Without doubles, a compiler reads 0.1 as a float. */
    if (!pose_offers(self, "cl_khr_fp64")) anycl_text_print(text, " -cl-single-precision-constant");
}
