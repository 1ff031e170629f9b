/* Reading --quick, --suite, --filter, --sizes and --passes. */
#include "cli/bench/plan.h"
#include "base/error.h"
#include "base/text.h"
#include "io/number.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_EXPONENT = 40, SIZE_STEP = 4 };

static void add_suite(bench_plan *plan, cli_call *call, const char *name) {
    bool known = false;
    for (size_t suite = 0; suite < BENCH_SUITE_COUNT; suite++)
        if (strcasecmp(name, bench_suite_names[suite]) == 0 || strcasecmp(name, "all") == 0)
            known = plan->suites[suite] = true;
    if (!known) cli_misuse(call, "--suite takes limits, workloads, experiments or all, not '%s'", name);
}

/* size = count [ "K" | "M" | "G" ] | "2^" exponent. Returns 0 after an error. */
static uint64_t parse_size(cli_call *call, const char *text) {
    static const char suffixes[] = "KMG";
    size_t length = strlen(text);
    const char *suffix = length ? strchr(suffixes, toupper((unsigned char)text[length - 1])) : NULL;
    uint64_t count = 1, exponent = suffix ? 10 * (uint64_t)(suffix - suffixes + 1) : 0;
    char *digits = strndup(text, length - (suffix != NULL));
    bool power = !suffix && strncmp(text, "2^", 2) == 0;
    bool parsed = digits && io_parse_number(digits + 2 * power, ANYCL_U64, power ? &exponent : &count) == IO_PARSED;
    free(digits);
    if (parsed && count && exponent <= LARGEST_EXPONENT && count <= UINT64_C(1) << (LARGEST_EXPONENT - exponent))
        return count << exponent;
    cli_misuse(call, "in --sizes, '%s' is not a size from 1 to 2^%d, such as 5000, 64K or 2^20", text,
               LARGEST_EXPONENT);
    return 0;
}

static void insert_size(bench_plan *plan, cli_call *call, uint64_t size) {
    size_t place = 0;
    while (place < plan->size_count && plan->sizes[place] < size) place++;
    if (place < plan->size_count && plan->sizes[place] == size) return;
    if (plan->size_count == BENCH_MAX_SIZES) {
        cli_misuse(call, "--sizes takes at most %d sizes", BENCH_MAX_SIZES);
        return;
    }
    memmove(plan->sizes + place + 1, plan->sizes + place, (plan->size_count++ - place) * sizeof size);
    plan->sizes[place] = size;
}

/* sizes = size [ ":" size ] */
static void add_sizes(bench_plan *plan, cli_call *call, char *text) {
    const char *first = anycl_next_piece(&text, ':');
    uint64_t low = parse_size(call, first), high = text ? parse_size(call, text) : low;
    if (high < low) cli_misuse(call, "in --sizes, the range %s:%s runs backwards", first, text);
    for (uint64_t size = low; size < high && !call->err->code; size *= SIZE_STEP) insert_size(plan, call, size);
    insert_size(plan, call, high);
}

/* Both lists may be given several times, and with commas. */
static void read_lists(bench_plan *plan, cli_call *call) {
    for (const cli_setting *setting = call->settings; setting < call->settings + call->setting_count; setting++) {
        bool suites = strcmp(setting->name, "suite") == 0;
        if (!suites && strcmp(setting->name, "sizes") != 0) continue;
        char *copy = anycl_duplicate(setting->value, call->err), *rest = copy;
        for (char *piece; !call->err->code && (piece = anycl_next_piece(&rest, ','));) {
            if (suites)
                add_suite(plan, call, piece);
            else
                add_sizes(plan, call, piece);
        }
        free(copy);
    }
}

static void read_filter(bench_plan *plan, cli_call *call) {
    const char *pattern = cli_value(call, "filter");
    if (!pattern) return;
    int status = regcomp(&plan->filter, pattern, REG_EXTENDED | REG_NOSUB | REG_ICASE);
    plan->filtered = status == 0;
    if (plan->filtered) return;
    char problem[128];
    regerror(status, &plan->filter, problem, sizeof problem);
    cli_misuse(call, "--filter takes a regular expression, not '%s': %s", pattern, problem);
}

void bench_plan_read(bench_plan *plan, cli_call *call) {
    *plan = (bench_plan){.quick = cli_flag(call, "quick"), .charted = cli_flag(call, "html")};
    read_lists(plan, call);
    read_filter(plan, call);
    if (!cli_flag(call, "suite")) add_suite(plan, call, plan->quick ? "workloads" : "all");
    plan->passes = (uint32_t)cli_count(call, "passes", 0, 1, BENCH_MAX_PASSES);
}

void bench_plan_free(bench_plan *plan) {
    if (plan->filtered) regfree(&plan->filter);
}

bool bench_plan_selects(const bench_plan *plan, bench_key key) {
    char name[BENCH_NAME_LENGTH];
    bench_key_name(key, name);
    return plan->suites[key.suite] && (!plan->filtered || regexec(&plan->filter, name, 0, NULL, 0) == 0);
}
