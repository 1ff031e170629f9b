/* Rewriting the settings of a command line for one variant. */
#include "cli/vary/settings.h"
#include "cli/run/request.h"
#include "io/number.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool is_range(const cli_setting *setting) {
    return strcmp(setting->name, "global") == 0 || strcmp(setting->name, "local") == 0;
}

/* The part of a setting's value that is an expression, or NULL. Plain numbers are none, and keep all their spellings.
 */
static const char *expression_in(const cli_setting *setting) {
    if (is_range(setting)) return run_parse_sizes(setting->value, (uint64_t[3]){0}) ? NULL : setting->value;
    const char *equals = strcmp(setting->name, "arg") == 0 ? strchr(setting->value, '=') : NULL;
    if (!equals) return NULL;
    const char *count = run_after(equals + 1, "local:"), *after_type = strchr(equals, ':');
    if (!count && after_type) count = run_after(after_type + 1, "local:");
    return count && io_parse_number(count, ANYCL_U64, &(uint64_t){0}) != IO_PARSED ? count : NULL;
}

static bool parse(vary_expression *expression, const vary_space *space, const cli_setting *setting, anycl_error *err) {
    return vary_expression_parse(expression, expression_in(setting), is_range(setting) ? 3 : 1, &space->names, err);
}

/* As with plain numbers, a bad range is wrong usage, and a bad argument is a failure. */
static void refuse(cli_call *call, const cli_setting *setting, const anycl_error *cause) {
    if (is_range(setting))
        cli_misuse(call, "--%s takes one to three sizes, such as 64 or 16x16, not '%.200s': %s", setting->name,
                   setting->value, cause->message);
    else
        anycl_fail(call->err, cause->code, "--arg %.200s: local:N takes a count of elements: %s", setting->value,
                   cause->message);
}

bool vary_settings_check(const vary_space *space) {
    cli_call *call = space->call;
    for (const cli_setting *setting = call->settings; setting < call->settings + call->setting_count; setting++) {
        vary_expression expression = {0};
        anycl_error cause = {0};
        if (expression_in(setting) && !parse(&expression, space, setting, &cause)) refuse(call, setting, &cause);
        free(expression.nodes.items);
    }
    return !call->err->code;
}

__attribute__((format(printf, 2, 3))) static const char *print(vary_settings *settings, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = anycl_arena_format(&settings->memory, settings->call.err, format, arguments);
    va_end(arguments);
    return text;
}

static const char *with_numbers(vary_settings *settings, vary_space *space, vary_variant variant,
                                const cli_setting *setting) {
    vary_expression expression = {0};
    anycl_error cause = {0};
    const char *text = print(settings, "%.*s", (int)(expression_in(setting) - setting->value), setting->value);
    parse(&expression, space, setting, &cause);
    for (size_t part = 0; part < expression.part_count && text && !cause.code; part++) {
        int64_t size = vary_expression_evaluate(&expression, part, vary_space_values(space, variant), &cause);
        if (size < 1) anycl_fail(&cause, ANYCL_ERROR_ARGUMENT, "it gives a size of %" PRId64, size);
        text = print(settings, "%s%s%" PRId64, text, part ? "x" : "", size);
    }
    free(expression.nodes.items);
    if (cause.code) refuse(&settings->call, setting, &cause);
    return text;
}

bool vary_settings_create(vary_settings *settings, vary_space *space, vary_variant variant, anycl_error *err) {
    const cli_call *given = space->call;
    *settings = (vary_settings){.call = *given};
    cli_call *call = &settings->call;
    call->err = err;
    call->setting_count = 0;
    call->settings =
        anycl_arena_take(&settings->memory, given->setting_count + space->parameter_count, sizeof(cli_setting), err);
    for (size_t i = 0; i < given->setting_count && !err->code; i++) {
        cli_setting setting = given->settings[i];
        if (expression_in(&setting)) setting.value = with_numbers(settings, space, variant, &setting);
        call->settings[call->setting_count++] = setting;
    }
    for (size_t i = 0; i < space->parameter_count && !err->code; i++) {
        const char *define =
            print(settings, "%s=%s", space->parameters[i].name, vary_value_of(space, variant, i)->text);
        call->settings[call->setting_count++] = (cli_setting){"define", define};
    }
    return !err->code;
}

void vary_settings_free(vary_settings *settings) { anycl_arena_free(&settings->memory); }
