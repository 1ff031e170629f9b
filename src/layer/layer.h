/* What a feature of the layer is, and how it reads its settings and reports what it sees.
 *
 * An OpenCL call passes from the program through a chain of features to the driver. Each feature is a file or a folder
 * with one install function, which is declared below and listed in chain.c. It is called once in each process:
 *
 *     static cl_icd_dispatch next;
 *
 *     static cl_int finish(cl_command_queue queue) { ...; return next.clFinish(queue); }
 *
 *     void layer_install_example(cl_icd_dispatch *table) {
 *         if (!layer_setting("example")) return;
 *         next = *table;
 *         table->clFinish = finish;
 *     }
 *
 * So a feature that is off costs nothing, and one that is on pays only for the calls that it wraps.
 *
 * A feature calls OpenCL only through its `next`, which the features above it do not see, and not while it is being
 * installed, when the loader is still starting. It may be called from any thread, and from callbacks within a call to
 * `next`, so it holds no lock across a call that may block or call back. It must leave invalid arguments for the
 * driver to refuse; only the pointer through which a creating call gives its status is never NULL. It never prints,
 * exits or aborts. The driver may be of any version from 1.2, so a feature makes a newer call only where the program
 * did. */
#ifndef ANYCL_LAYER_LAYER_H
#define ANYCL_LAYER_LAYER_H

#include "layer/calls.h"
#include "layer/journal.h"

void layer_install_capture(cl_icd_dispatch *table);
void layer_install_fail(cl_icd_dispatch *table);
void layer_install_failed_calls(cl_icd_dispatch *table);
void layer_install_oclgrind(cl_icd_dispatch *table);
void layer_install_pose(cl_icd_dispatch *table);
void layer_install_profile(cl_icd_dispatch *table);
void layer_install_guard(cl_icd_dispatch *table);
void layer_install_progress(cl_icd_dispatch *table);
void layer_install_selection(cl_icd_dispatch *table);
void layer_install_tracking(cl_icd_dispatch *table);

/* Every option of `anycl exec` is a setting, named without its dashes, and the tool may add others with exec_set. This
 * gives the last value, "" for a flag, or NULL if there is none. Values last as long as the process. */
const char *layer_setting(const char *name);

/* The values of a setting that may be repeated, in order; NULL past the last. */
const char *layer_setting_at(const char *name, size_t position);

/* A number that starts at 0 and that all threads and processes of the program share. The tool reads it with
 * exec_counter. Keep the pointer where speed matters. There is room for 4,096 names; later ones share one number. */
_Atomic uint64_t *layer_counter(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Adds a finding, a warning or a reason to the report (see journal_kind). Notes with the same title are counted as
 * one, so the title says what and where, in one line. Whatever varies between occurrences, such as an offset, goes in
 * `detail`, of which the first is kept. It may be NULL, or have several lines. */
void layer_note(journal_kind kind, const char *detail, const char *title_format, ...)
    __attribute__((format(printf, 3, 4)));

/* The journal itself, for what the calls above do not cover. */
journal *layer_journal(void);

/* Answers a clGet...Info call with `size` bytes of `value`. The last three parameters are that call's last three. */
cl_int layer_answer(const void *value, size_t size, size_t room, void *destination, size_t *size_out);

#endif
