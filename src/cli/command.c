/* Parsing a command's options from its table, printing its help, and reading typed values. */
#include "cli/command.h"
#include "base/text.h"
#include "io/number.h"
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_OPTIONS = 48, FIRST_LONG_CODE = 256 };

static const cli_option compute_options[] = {
    {"device", "SELECTOR", "where to run: gpu, cpu, an index, part of a name... (default: ANYCL_DEVICE, or the best)",
     'd'},
    {"profile", NULL, "print where the time went, on standard error", 0},
    {"profile-json", "FILE", "write the same as JSON", 0},
    {"trace", "FILE", "write a timeline as Chrome trace events, for Perfetto", 0},
    {0}};
static const cli_option help_option = {"help", NULL, "print this", 'h'};

/* Returns how many. */
static size_t gather_options(const cli_command *command, const cli_option *all[MAX_OPTIONS]) {
    size_t count = 0;
    for (const cli_option *option = command->options; option && option->name; option++) all[count++] = option;
    for (const cli_option *option = compute_options; command->computes && option->name; option++) all[count++] = option;
    all[count++] = &help_option;
    return count;
}

void cli_print_help(const cli_command *command) {
    printf("anycl %s: %s\n\nUsage: anycl %s [options] %s\n", command->name, command->summary, command->name,
           command->operands ? command->operands : "");
    if (command->details) printf("\n%s\n", command->details);
    puts("\nOptions:");
    const cli_option *options[MAX_OPTIONS];
    for (size_t i = 0, count = gather_options(command, options); i < count; i++) {
        char form[64];
        snprintf(form, sizeof form, "--%s %s", options[i]->name, options[i]->value ? options[i]->value : "");
        if (options[i]->letter)
            printf("  -%c, %-24s %s\n", options[i]->letter, form, options[i]->help);
        else
            printf("      %-24s %s\n", form, options[i]->help);
    }
    printf("\nExample:\n  %s\n", command->example);
}

bool cli_misuse(cli_call *call, const char *format, ...) {
    if (call->err->code) return false;
    char message[sizeof call->err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    call->misused = true;
    return anycl_fail(call->err, ANYCL_ERROR_ARGUMENT, "%s", message);
}

static const cli_option *option_with_code(const cli_option *const *options, size_t count, int code) {
    for (size_t i = 0; i < count; i++)
        if (code == FIRST_LONG_CODE + (int)i || (code && code == options[i]->letter)) return options[i];
    return NULL;
}

/* getopt_long takes any unique prefix, which a later option could make ambiguous. */
static bool is_abbreviated(const cli_option *option, char **argv) {
    bool value_apart = option->value && optarg == argv[optind - 1];
    return strcspn(argv[optind - 1 - value_apart] + 2, "=") != strlen(option->name);
}

static void read_settings(cli_call *call, int argc, char **argv, const cli_option *const *options, size_t count) {
    struct option long_options[MAX_OPTIONS + 1] = {0};
    char letters[2 * MAX_OPTIONS + 2] = ":", *next_letter = letters + 1;
    for (size_t i = 0; i < count; i++) {
        long_options[i] = (struct option){options[i]->name, options[i]->value ? required_argument : no_argument, NULL,
                                          FIRST_LONG_CODE + (int)i};
        if (options[i]->letter) *next_letter++ = options[i]->letter;
        if (options[i]->letter && options[i]->value) *next_letter++ = ':';
    }
    optind = 0;
    for (int code; !call->err->code && (code = getopt_long(argc, argv, letters, long_options, NULL)) != -1;) {
        const cli_option *option = option_with_code(options, count, code),
                         *misused = option_with_code(options, count, optopt);
        if (option && code >= FIRST_LONG_CODE && is_abbreviated(option, argv))
            cli_misuse(call, "write --%s in full", option->name);
        else if (option && call->setting_count < (size_t)argc)
            call->settings[call->setting_count++] = (cli_setting){option->name, option->value ? optarg : ""};
        else if (misused)
            cli_misuse(call, code == ':' ? "--%s needs a value" : "--%s takes no value", misused->name);
        else if (optopt >= '0' && optopt <= '9')
            cli_misuse(call, "an operand cannot be a negative number");
        else if (optopt)
            cli_misuse(call, "there is no option -%c", optopt);
        else
            cli_misuse(call, "there is no option %s", argv[optind - 1]);
    }
}

bool cli_parse(cli_call *call, int argc, char **argv) {
    const cli_option *options[MAX_OPTIONS];
    call->settings = anycl_allocate((uint64_t)argc, sizeof *call->settings, call->err);
    read_settings(call, argc, argv, options, gather_options(call->command, options));
    if (call->err->code) return false;
    if (cli_flag(call, "help")) return cli_print_help(call->command), false;
    call->operands = argv + optind;
    call->operand_count = (size_t)(argc - optind);
    return call->command->operands || !call->operand_count || cli_misuse(call, "unexpected '%s'", call->operands[0]);
}

const char *cli_value(const cli_call *call, const char *name) {
    for (size_t i = call->setting_count; i-- > 0;)
        if (strcmp(call->settings[i].name, name) == 0) return call->settings[i].value;
    return NULL;
}

const char **cli_values(const cli_call *call, const char *name, anycl_error *err) {
    const char **values = (const char **)anycl_allocate(call->setting_count + 1, sizeof *values, err);
    for (size_t i = 0, count = 0; values && i < call->setting_count; i++)
        if (strcmp(call->settings[i].name, name) == 0) values[count++] = call->settings[i].value;
    return values;
}

bool cli_flag(const cli_call *call, const char *name) { return cli_value(call, name) != NULL; }

uint64_t cli_count(cli_call *call, const char *name, uint64_t fallback, uint64_t least, uint64_t most) {
    const char *text = cli_value(call, name);
    uint64_t count = 0;
    if (!text || call->err->code) return fallback;
    if (io_parse_number(text, ANYCL_U64, &count) == IO_PARSED && count >= least && count <= most) return count;
    cli_misuse(call, "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", name, least, most, text);
    return fallback;
}

double cli_real(cli_call *call, const char *name, double fallback) {
    const char *text = cli_value(call, name);
    double real = 0;
    if (!text || call->err->code) return fallback;
    if (io_parse_number(text, ANYCL_F64, &real) == IO_PARSED && isfinite(real)) return real;
    cli_misuse(call, "--%s takes a finite number, not '%s'", name, text);
    return fallback;
}

anycl_type cli_type(cli_call *call, const char *name, anycl_type fallback) {
    const char *text = cli_value(call, name);
    if (!text || call->err->code) return fallback;
    anycl_type type = io_type_named(text);
    if (type != ANYCL_RECORD && type != ANYCL_F16) return type;
    cli_misuse(call, "--%s takes i8, i16, i32, i64, u8, u16, u32, u64, f32 or f64, not '%s'", name, text);
    return fallback;
}

int cli_choice(cli_call *call, const char *name, const char *const *choices, int fallback) {
    const char *text = cli_value(call, name);
    if (!text || call->err->code) return fallback;
    for (int i = 0; choices[i]; i++)
        if (strcasecmp(text, choices[i]) == 0) return i;
    anycl_text listed = {0};
    for (int i = 0; choices[i]; i++) {
        const char *joint = choices[i + 1] ? ", " : " or ";
        anycl_text_print(&listed, "%s%s", i ? joint : "", choices[i]);
    }
    const char *all = anycl_text_get(&listed, call->err);
    if (all) cli_misuse(call, "--%s takes %s, not '%s'", name, all, text);
    anycl_text_free(&listed);
    return fallback;
}

bool cli_pair(cli_call *call, const char *name, char separator, anycl_type type, void *pair) {
    const char *text = cli_value(call, name);
    if (!text || call->err->code) return false;
    const char *second = strcasestr(text, (char[]){separator, '\0'});
    if (!second) return cli_misuse(call, "--%s takes two numbers around '%c', not '%s'", name, separator, text);
    char first[128];
    uint64_t values[2];
    snprintf(first, sizeof first, "%.*s", (int)(second - text), text);
    const char *parts[] = {first, second + 1};
    for (size_t i = 0; i < 2; i++) {
        io_parsed parsed = io_parse_number(parts[i], type, &values[i]);
        if (parsed != IO_PARSED)
            return cli_misuse(call, "in --%s, '%s' is %s", name, parts[i], io_parse_problem(parsed));
    }
    size_t size = anycl_type_size(type);
    memcpy(pair, &values[0], size);
    memcpy((char *)pair + size, &values[1], size);
    return true;
}
