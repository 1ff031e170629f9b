/* Results for programs: JSON in Google Benchmark's schema, and the same rows as CSV. Keys are kept for good. */
#include "base/system.h"
#include "cli/bench/analysis.h"
#include "cli/bench/writers.h"
#include "io/json.h"
#include <csv.h>
#include <math.h>

static void add_positive(cJSON *object, const char *key, double value) {
    if (value > 0) cJSON_AddNumberToObject(object, key, value);
}

static double nanoseconds(double ms) { return round(ms * 1e9) / 1e3; }

static void add_nanoseconds(cJSON *object, const char *key, double ms) {
    cJSON_AddNumberToObject(object, key, nanoseconds(ms));
}

static void describe_analysis(cJSON *object, const bench_device *device, const bench_row *row) {
    bench_shares shares = bench_shares_of(device, row);
    if (*shares.bound) cJSON_AddStringToObject(object, "bound", shares.bound);
    add_positive(object, "upload_share", shares.upload);
    add_positive(object, "compute_share", shares.compute);
    add_positive(object, "download_share", shares.download);
    add_positive(object, "overhead_share", shares.overhead);
    add_positive(object, "memory_bytes", row->demand.memory_bytes);
    add_positive(object, "operations", row->demand.operations);
    bool estimated = false;
    add_positive(object, "speedup", bench_speedup(device, row, &estimated));
    if (estimated) cJSON_AddTrueToObject(object, "speedup_estimated");
    bench_cpu_path path = bench_best_cpu_path(device, row);
    if (!path.variant) return;
    cJSON_AddStringToObject(object, "cpu_path", path.variant);
    add_nanoseconds(object, "cpu_path_time", path.ms);
    cJSON_AddNumberToObject(object, "cpu_speedup", path.speedup);
    if (path.estimated) cJSON_AddTrueToObject(object, "cpu_speedup_estimated");
}

static void describe_figure(cJSON *object, const bench_row *row) {
    static const char *const rate_keys[] = {"", "bytes_per_second", "flops_per_second", "operations_per_second",
                                            "items_per_second"};
    const bench_sample *time = &row->time;
    cJSON_AddNumberToObject(object, "iterations", (double)row->repetitions);
    add_nanoseconds(object, "real_time", time->real_ms);
    add_nanoseconds(object, "cpu_time", time->cpu_ms);
    cJSON_AddStringToObject(object, "time_unit", "ns");
    cJSON_AddNumberToObject(object, "spread", round(row->spread * 1e5) / 1e5);
    cJSON *passes = cJSON_AddArrayToObject(object, "pass_times");
    for (uint32_t pass = 0; passes && pass < row->pass_count; pass++)
        cJSON_AddItemToArray(passes, cJSON_CreateNumber(nanoseconds(row->passes[pass].real_ms)));
    cJSON_AddStringToObject(object, "clock", time->device_clock ? "device" : "host");
    if (time->clock_doubted) cJSON_AddTrueToObject(object, "clock_doubted");
    add_nanoseconds(object, "host_time", time->wall_ms);
    add_positive(object, rate_keys[row->unit], bench_rate(row));
    if (time->zero_copy) cJSON_AddTrueToObject(object, "zero_copy");
    if (row->key.suite != BENCH_WORKLOADS || time->compute_ms == 0) return;
    add_nanoseconds(object, "upload_time", time->upload_ms);
    add_nanoseconds(object, "compute_time", time->compute_ms);
    add_nanoseconds(object, "download_time", time->download_ms);
    add_nanoseconds(object, "overhead_time", bench_overhead_ms(time));
}

static void describe_row(cJSON *object, const bench_results *results, const bench_device *device, const bench_row *row,
                         int position) {
    char label[2 * BENCH_NAME_LENGTH];
    bench_row_label(results, device, row, label);
    cJSON_AddStringToObject(object, "name", label);
    cJSON_AddNumberToObject(object, "family_index", position);
    cJSON_AddNumberToObject(object, "per_family_instance_index", 0);
    cJSON_AddStringToObject(object, "run_name", label);
    cJSON_AddStringToObject(object, "run_type", "iteration");
    cJSON_AddNumberToObject(object, "repetitions", 1);
    cJSON_AddNumberToObject(object, "repetition_index", 0);
    cJSON_AddNumberToObject(object, "threads", 1);
    cJSON_AddStringToObject(object, "device", device->info->name);
    cJSON_AddStringToObject(object, "suite", bench_suite_names[row->key.suite]);
    cJSON_AddStringToObject(object, "family", row->key.family);
    cJSON_AddStringToObject(object, "variant", row->key.variant);
    add_positive(object, "size", (double)row->key.size);
    cJSON_AddStringToObject(object, "status", bench_status_name(row->status));
    if (row->status == BENCH_MEASURED) {
        describe_figure(object, row);
        describe_analysis(object, device, row);
        return;
    }
    /* As in Google Benchmark's own files, a row with no figure has times of 0. */
    cJSON_AddTrueToObject(object, row->status == BENCH_FAILED ? "error_occurred" : "skipped");
    cJSON_AddStringToObject(object, row->status == BENCH_FAILED ? "error_message" : "skip_message", row->reason);
    cJSON_AddNumberToObject(object, "iterations", 0);
    cJSON_AddNumberToObject(object, "real_time", 0);
    cJSON_AddNumberToObject(object, "cpu_time", 0);
    cJSON_AddStringToObject(object, "time_unit", "ns");
}

static void list_rows(cJSON *array, const bench_results *results) {
    int position = 0;
    for (const bench_device *device = results->devices; device < results->devices + results->device_count; device++)
        for (const bench_row *row = device->rows; row; row = row->next)
            if (!row->hidden) describe_row(io_json_append(array), results, device, row, position++);
}

static void describe_limits(cJSON *object, const bench_device *device) {
    bench_limits limits = bench_limits_of(device);
    add_positive(object, "memory_bytes_per_second", limits.memory);
    add_positive(object, "f32_flops_per_second", limits.f32);
    add_positive(object, "integer_operations_per_second", limits.integer);
    add_positive(object, "upload_bytes_per_second", limits.upload);
    add_positive(object, "download_bytes_per_second", limits.download);
    add_positive(object, "launch_ns", limits.launch_ms * 1e6);
}

static void describe_tunables(cJSON *object, const bench_device *device) {
    for (size_t i = 0; i < ANYCL_TUNABLE_COUNT; i++)
        add_positive(object, anycl_tunable_name((anycl_tunable)i), device->tuning.values[i]);
}

static void describe_context(cJSON *context, const bench_results *results) {
    const bench_device *first = results->devices;
    cJSON_AddNumberToObject(context, "format_version", BENCH_FORMAT_VERSION);
    cJSON_AddStringToObject(context, "date", results->date);
    cJSON_AddStringToObject(context, "executable", "anycl");
    cJSON_AddNumberToObject(context, "num_cpus", anycl_core_count());
    cJSON_AddStringToObject(context, "version", anycl_version());
    cJSON_AddBoolToObject(context, "quick", results->quick);
    cJSON_AddStringToObject(context, "device", first->info->name);
    cJSON_AddStringToObject(context, "platform", first->info->platform);
    cJSON_AddStringToObject(context, "driver", first->info->driver_version);
    cJSON *devices = cJSON_CreateArray();
    for (const bench_device *device = first; device < first + results->device_count; device++) {
        cJSON *object = io_json_append(devices);
        io_json_describe_device(object, device->info);
        cJSON_AddNumberToObject(object, "passes", device->passes);
        if (*device->cpu_device) cJSON_AddStringToObject(object, "cpu_device", device->cpu_device);
        describe_tunables(cJSON_AddObjectToObject(object, "tunables"), device);
        describe_limits(cJSON_AddObjectToObject(object, "limits"), device);
    }
    /* The first device's traits and tunables stand at the top alone, so that each is in one place. */
    cJSON *described = cJSON_GetArrayItem(devices, 0);
    cJSON_AddItemToObject(context, "traits", cJSON_DetachItemFromObject(described, "traits"));
    cJSON_AddItemToObject(context, "tunables", cJSON_DetachItemFromObject(described, "tunables"));
    if (!cJSON_AddItemToObject(context, "devices", devices)) cJSON_Delete(devices);
}

static cJSON *append_about(cJSON *array, const bench_device *device, const char *key, const char *name) {
    cJSON *object = io_json_append(array);
    cJSON_AddNumberToObject(object, "device_index", (double)device->info->index);
    cJSON_AddStringToObject(object, key, name);
    return object;
}

static void list_crossovers(cJSON *array, const bench_device *device) {
    static const char *const outcomes[] = {"", "crosses", "always", "never"};
    for (const bench_workload *workload = bench_workloads; workload->name; workload++) {
        for (bench_mode mode = 0; mode < BENCH_C_LOOP; mode++) {
            bench_crossover crossover = bench_crossover_of(device, workload->name, mode);
            if (!crossover.outcome) continue;
            cJSON *object = append_about(array, device, "workload", workload->name);
            cJSON_AddStringToObject(object, "mode", bench_mode_name(mode));
            cJSON_AddStringToObject(object, "outcome", outcomes[crossover.outcome]);
            cJSON_AddNumberToObject(object, "size", round(crossover.size));
            cJSON_AddBoolToObject(object, "estimated", crossover.estimated);
        }
    }
}

static void list_findings(cJSON *array, const bench_device *device) {
    for (const bench_experiment *experiment = bench_experiments; experiment->name; experiment++) {
        for (const bench_variant *variant = experiment->variants + 1; variant->name; variant++) {
            bench_finding finding;
            if (!bench_finding_of(device, experiment, variant, &finding)) continue;
            cJSON *object = append_about(array, device, "experiment", experiment->name);
            cJSON_AddStringToObject(object, "variant", variant->name);
            cJSON_AddStringToObject(object, "against", experiment->variants[0].name);
            cJSON_AddNumberToObject(object, "ratio", finding.ratio);
            cJSON_AddStringToObject(object, "sentence", finding.sentence);
        }
    }
}

void bench_write_json(FILE *stream, const bench_results *results, anycl_error *err) {
    cJSON *document = cJSON_CreateObject();
    describe_context(cJSON_AddObjectToObject(document, "context"), results);
    list_rows(cJSON_AddArrayToObject(document, "benchmarks"), results);
    cJSON *crossovers = cJSON_AddArrayToObject(document, "crossovers");
    cJSON *findings = cJSON_AddArrayToObject(document, "findings");
    for (size_t i = 0; i < results->device_count; i++) {
        list_crossovers(crossovers, &results->devices[i]);
        list_findings(findings, &results->devices[i]);
    }
    char *text = cJSON_Print(document);
    if (text)
        fprintf(stream, "%s\n", text);
    else
        anycl_fail(err, ANYCL_ERROR_MEMORY, "not enough memory to write JSON");
    cJSON_free(text);
    cJSON_Delete(document);
}

/* A spreadsheet would run text that starts as a formula does, quoted or not, so that gets an apostrophe. */
static void write_text_field(FILE *stream, const char *text) {
    char field[1024];
    snprintf(field, sizeof field, "%s%s", *text && strchr("=+-@\t\r", *text) ? "'" : "", text);
    csv_fwrite(stream, field, strlen(field));
}

void bench_write_csv(FILE *stream, const bench_results *results, anycl_error *err) {
    /* clang-format off */
    static const char *const columns[] = {
        "name", "device", "suite", "family", "variant", "size", "status", "iterations", "real_time", "cpu_time",
        "time_unit", "spread", "clock", "clock_doubted", "host_time", "bytes_per_second", "flops_per_second", "operations_per_second",
        "items_per_second", "upload_time", "compute_time", "download_time", "overhead_time", "zero_copy", "bound",
        "upload_share", "compute_share", "download_share", "overhead_share", "speedup", "speedup_estimated",
        "error_message", "skip_message", "cpu_path", "cpu_path_time", "cpu_speedup", "cpu_speedup_estimated", NULL};
    /* clang-format on */
    cJSON *rows = cJSON_CreateArray();
    if (!rows) anycl_fail(err, ANYCL_ERROR_MEMORY, "not enough memory to write CSV");
    list_rows(rows, results);
    for (const char *const *column = columns; *column; column++)
        fprintf(stream, "%s%c", *column, column[1] ? ',' : '\n');
    for (const cJSON *row = rows ? rows->child : NULL; row; row = row->next) {
        bool has_figure = cJSON_HasObjectItem(row, "spread");
        for (const char *const *column = columns; *column; column++) {
            const cJSON *value = cJSON_GetObjectItem(row, *column);
            if (cJSON_IsString(value)) write_text_field(stream, value->valuestring);
            if (cJSON_IsNumber(value) && (has_figure || value->valuedouble != 0))
                fprintf(stream, "%.13g", value->valuedouble);
            if (cJSON_IsTrue(value)) fputs("true", stream);
            fputc(column[1] ? ',' : '\n', stream);
        }
    }
    cJSON_Delete(rows);
}
