/* Parsing the options of `anycl run`, where order matters: --then starts another launch. */
#include "cli/run/request.h"
#include "io/number.h"
#include <stdlib.h>
#include <string.h>

const char *run_after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

uint32_t run_parse_sizes(const char *text, uint64_t sizes[3]) {
    for (uint32_t count = 0; count < 3;) {
        char number[IO_NUMBER_LENGTH] = {0};
        size_t length = strcspn(text, "x,:");
        if (length >= sizeof number) return 0;
        if (io_parse_number(memcpy(number, text, length), ANYCL_U64, &sizes[count++]) != IO_PARSED) return 0;
        if (!text[length] || text[length] == ':') return count;
        text += length + 1;
    }
    return 0;
}

static uint32_t parse_extent(cli_call *call, const cli_setting *setting, uint64_t sizes[3], uint64_t least) {
    uint32_t count = strchr(setting->value, ':') ? 0 : run_parse_sizes(setting->value, sizes);
    bool valid = count > 0;
    for (uint32_t axis = 0; axis < count; axis++) valid &= sizes[axis] >= least;
    if (!valid)
        cli_misuse(call, "--%s takes one to three sizes, such as 64 or 16x16, not '%s'", setting->name, setting->value);
    return count;
}

/* With `fallback`, the separator and the text may be left out. */
static void add_pair(run_request *request, run_pairs *pairs, const cli_setting *setting, char separator,
                     const char *fallback) {
    const char *split = strchr(setting->value, separator);
    size_t length = split ? (size_t)(split - setting->value) : strlen(setting->value);
    if (!length || (split ? !split[1] : !fallback)) {
        cli_misuse(request->call, "--%s takes NAME%c%s, not '%s'", setting->name, separator,
                   separator == ',' || pairs == &request->pointers ? "NAME"
                   : pairs == &request->arguments                  ? "VALUE"
                                                                   : "FILE",
                   setting->value);
        return;
    }
    char *name = anycl_allocate(length + 1, 1, request->call->err);
    if (!name) return;
    pairs->items[pairs->count++] =
        (run_pair){memcpy(name, setting->value, length), split ? split + 1 : fallback, request->launch_count - 1};
}

static void take_setting(run_request *request, const cli_setting *setting) {
    cli_call *call = request->call;
    run_launch *launch = &request->launches[request->launch_count - 1];
    const char *name = setting->name;
    if ((strcmp(name, "kernel") == 0 && launch->kernel) || (strcmp(name, "global") == 0 && launch->range.dimensions))
        cli_misuse(call, "--%s is given twice for one launch; put --then between launches", name);
    if (strcmp(name, "then") == 0) request->launch_count++;
    if (strcmp(name, "kernel") == 0) launch->kernel = setting->value;
    if (strcmp(name, "independent") == 0) launch->independent = true;
    if (strcmp(name, "global") == 0) launch->range.dimensions = parse_extent(call, setting, launch->range.global, 0);
    if (strcmp(name, "local") == 0) launch->local_dimensions = parse_extent(call, setting, launch->range.local, 1);
    if (strcmp(name, "offset") == 0) launch->offset_dimensions = parse_extent(call, setting, launch->range.offset, 0);
    if (strcmp(name, "arg") == 0) add_pair(request, &request->arguments, setting, '=', NULL);
    if (strcmp(name, "save") == 0) add_pair(request, &request->saves, setting, '=', "-");
    if (strcmp(name, "expect") == 0) add_pair(request, &request->expects, setting, '=', NULL);
    if (strcmp(name, "pointer") == 0) add_pair(request, &request->pointers, setting, '=', NULL);
    if (strcmp(name, "swap") == 0) add_pair(request, &request->swaps, setting, ',', NULL);
}

/* A launch with no --global has the range of the one before. */
static void complete_launch(run_request *request, size_t position) {
    run_launch *launch = &request->launches[position];
    if (!launch->range.dimensions && position) {
        const run_launch *before = launch - 1;
        launch->range.dimensions = before->range.dimensions;
        memcpy(launch->range.global, before->range.global, sizeof launch->range.global);
        if (!launch->local_dimensions) memcpy(launch->range.local, before->range.local, sizeof launch->range.local);
        if (!launch->offset_dimensions) memcpy(launch->range.offset, before->range.offset, sizeof launch->range.offset);
    }
    if (!launch->range.dimensions) cli_misuse(request->call, "--global must give the number of work-items");
    if (launch->local_dimensions && launch->local_dimensions != launch->range.dimensions)
        cli_misuse(request->call, "--local has %u dimensions, and --global has %u", launch->local_dimensions,
                   launch->range.dimensions);
    if (launch->offset_dimensions && launch->offset_dimensions != launch->range.dimensions)
        cli_misuse(request->call, "--offset has %u dimensions, and --global has %u", launch->offset_dimensions,
                   launch->range.dimensions);
}

static void check_repeats(const run_request *request) {
    const run_pair *arguments = request->arguments.items;
    for (size_t i = 0; i < request->arguments.count; i++)
        for (size_t earlier = i; earlier-- > 0 && arguments[earlier].launch == arguments[i].launch;)
            if (strcmp(arguments[earlier].name, arguments[i].name) == 0)
                cli_misuse(request->call, "--arg %s is given twice for one launch", arguments[i].name);
}

static double non_negative(cli_call *call, const char *name) {
    double value = cli_real(call, name, 0);
    if (!(value >= 0)) cli_misuse(call, "--%s cannot be negative", name);
    return value;
}

bool run_request_parse(run_request *request, cli_call *call) {
    *request = (run_request){.call = call, .launch_count = 1, .flag = cli_value(call, "while")};
    request->list = cli_flag(call, "list");
    request->check = cli_flag(call, "check");
    request->time = cli_flag(call, "time");
    request->rounds = cli_count(call, "repeat", request->flag ? UINT64_MAX : 1, 1, UINT64_MAX - 1);
    request->seed = cli_count(call, "seed", 0, 0, UINT64_MAX);
    request->timeout_seconds = non_negative(call, "timeout");
    request->tolerance.relative = non_negative(call, "rtol");
    request->tolerance.absolute = non_negative(call, "atol");
    request->tolerance.ulp = cli_count(call, "ulp", 0, 0, UINT64_MAX);
    if (!call->operand_count) cli_misuse(call, "name the .cl files, or a bundle");

    run_pairs *lists[] = {&request->arguments, &request->saves, &request->expects, &request->swaps, &request->pointers};
    for (size_t i = 0; i < ANYCL_COUNT_OF(lists); i++)
        lists[i]->items = anycl_allocate(call->setting_count, sizeof(run_pair), call->err);
    request->launches = anycl_allocate(call->setting_count + 1, sizeof *request->launches, call->err);
    for (size_t i = 0; i < call->setting_count && !call->err->code; i++) take_setting(request, &call->settings[i]);
    for (size_t i = 0; i < request->launch_count && !request->list && !call->err->code; i++)
        complete_launch(request, i);
    check_repeats(request);
    if (request->list && (request->saves.count || request->expects.count))
        cli_misuse(call, "--list runs nothing, so it cannot --save or --expect");
    return !call->err->code;
}

void run_request_free(run_request *request) {
    const run_pairs *lists[] = {&request->arguments, &request->saves, &request->expects, &request->swaps,
                                &request->pointers};
    for (size_t i = 0; i < ANYCL_COUNT_OF(lists); i++) {
        for (size_t item = 0; item < lists[i]->count; item++) free(lists[i]->items[item].name);
        free(lists[i]->items);
    }
    free(request->launches);
}
