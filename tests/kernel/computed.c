/* The names that computed includes come to. Each expected name is what `cpp` gives for the same lines. */
#include "runtime/programs/computed.h"
#include "support/support.h"

static anycl_error err;

/* `definitions` are lines of #define. Gives "" where the line comes to no name. */
static void expect_name(const char *definitions, const char *line, const char *expected) {
    anycl_macros macros = {0};
    anycl_arena arena = {0};
    for (const char *at = definitions; *at;) {
        anycl_line read = anycl_read_line(at);
        const char *rest = read.operand.start + read.operand.length;
        anycl_macros_change(&macros, read.operand, &(anycl_span){rest, (size_t)(read.end - rest)}, &err);
        at = read.end;
    }
    const anycl_computed_name *name = anycl_compute_names(&macros, line, &arena, &err);
    ASSERT_OK(err);
    cr_expect_str_eq(name ? name->operand : "", expected, "%s gave %s", line, name ? name->operand : "nothing");
    anycl_arena_free(&arena);
    anycl_macros_free(&macros);
}

static const char usual[] = "#define STR(x) #x\n#define XSTR(x) STR(x)\n#define CAT(a, b) a ## b\n"
                            "#define XCAT(a, b) CAT(a, b)\n#define N 2 /* two */\n#define EMPTY\n#define ALIAS XSTR\n"
                            "#define self self/x\n#define ANGLED(f) <f.h>\n#define LAST(a, ...) #__VA_ARGS__\n"
                            "#define NONE() \"none.h\"\n#define THREE(a, b, c) a b ## c\n#define DIR \\\n ../a\n";

Test(computed, macros_are_replaced_as_the_preprocessor_replaces_them) {
    expect_name(usual, "STR(N.h)", "\"N.h\"");
    expect_name(usual, "XSTR( DIR/N.h ) // why", "\"../a/2.h\"");
    expect_name(usual, "XSTR(CAT(v, N).h)", "\"vN.h\"");
    expect_name(usual, "XSTR(XCAT(v, N).h)", "\"v2.h\"");
    expect_name(usual, "XSTR(CAT(, a)CAT(b, )EMPTY.h)", "\"ab.h\"");
    expect_name(usual, "XSTR(THREE(a, , c))", "\"a c\"");
    expect_name(usual, "ALIAS(self.h)", "\"self/x.h\"");
    expect_name(usual, "CAT(X, STR)(STR/N)", "\"STR/2\"");
    expect_name(usual, "ANGLED(DIR/b)", "<../a/b.h>");
    expect_name(usual, "LAST((1, 2), a,b.h)", "\"a,b.h\"");
    expect_name(usual, "NONE()", "\"none.h\"");
}

Test(computed, a_line_that_is_malformed_or_grows_without_end_names_nothing) {
    expect_name(usual, "UNKNOWN", "");
    expect_name(usual, "XSTR(a", "");
    expect_name(usual, "XSTR(a, b)", "");
    expect_name("#define D(x) x x x x\n#define S(x) #x\n#define X(x) S(x)\n", "X(D(D(D(D(D(D(D(D(D(D(a)))))))))))", "");
}
