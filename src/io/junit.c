/* Writing JUnit XML. */
#include "io/junit.h"
#include "io/output.h"
#include "io/xml.h"

static void write_attribute(FILE *stream, const char *name, const char *value) {
    fprintf(stream, " %s=\"", name);
    io_xml_write_text(stream, value);
    fputc('"', stream);
}

static void write_case(FILE *stream, const io_junit_case *test) {
    fputs("    <testcase", stream);
    write_attribute(stream, "classname", test->group);
    write_attribute(stream, "name", test->name);
    fprintf(stream, " time=\"%.3f\">", test->seconds);
    if (test->failure) {
        fputs("<failure", stream);
        write_attribute(stream, "message", test->failure);
        fputc('>', stream);
        io_xml_write_text(stream, test->failure);
        fputs("</failure>", stream);
    } else if (test->skipped) {
        fputs("<skipped", stream);
        write_attribute(stream, "message", test->skipped);
        fputs("/>", stream);
    }
    fputs("</testcase>\n", stream);
}

bool io_junit_write(const char *path, const char *suite, const io_junit_case *cases, size_t count, anycl_error *err) {
    FILE *stream = io_output(path, err);
    if (!stream) return false;
    size_t failures = 0, skipped = 0;
    double seconds = 0;
    for (size_t i = 0; i < count; i++) {
        failures += cases[i].failure != NULL;
        skipped += !cases[i].failure && cases[i].skipped;
        seconds += cases[i].seconds;
    }
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite", stream);
    write_attribute(stream, "name", suite);
    fprintf(stream, " tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\" time=\"%.3f\">\n", count, failures,
            skipped, seconds);
    for (size_t i = 0; i < count; i++) write_case(stream, &cases[i]);
    fputs("  </testsuite>\n</testsuites>\n", stream);
    return true;
}
