/* The CSV reader's own splitting and number reading, against libcsv and strtod. */
#include "io/csv/cell.h"
#include "support/csv_oracle.h"
#include "support/support.h"
#include <stdio.h>

Test(query_csv, cells_are_those_of_libcsv) {
    static const char *const pieces[] = {",",
                                         ",",
                                         "\t",
                                         "\n",
                                         "\r\n",
                                         "\r",
                                         " ",
                                         "a",
                                         "12345678901234567890",
                                         "\"",
                                         ",\"b\",",
                                         ",\"\",",
                                         "\n\" c,\"\"\r\n\" ,",
                                         ",\"\"\"\"\n"};
    unsigned seed = 1;
    int compared = 0;
    for (int round = 0; round < 40000; round++) {
        anycl_text text = {0};
        anycl_text_print(&text, "%*s", round % 70, "x");
        for (int count = rand_r(&seed) % 24; count > 0; count--)
            anycl_text_print(&text, "%s", pieces[rand_r(&seed) % ANYCL_COUNT_OF(pieces)]);
        csv_comparison outcome = csv_compare(text.data, text.length, round % 5 ? ',' : '\t');
        if (outcome == CSV_DIFFERS) cr_assert_fail("they differ on [%s]", text.data);
        compared += outcome == CSV_AGREES;
        anycl_text_free(&text);
    }
    cr_expect_gt(compared, 10000);
}

static void expect_nearest(const char *text) {
    csv_value value = io_csv_read_cell((csv_cell){text, strlen(text), false}, POINT_F64);
    if (value.readings != POINT_F64 || value.real != strtod(text, NULL))
        cr_assert_fail("%s was read as %.17g", text, value.real);
}

Test(query_csv, decimals_become_the_nearest_double) {
    expect_nearest("9007199254740993.0"); /* a tie */
    unsigned seed = 1;
    for (int round = 0; round < 300000; round++) {
        char text[60];
        snprintf(text, sizeof text, "%.*f", round % 19, (rand_r(&seed) - 1e9) / (1.0 + rand_r(&seed)));
        expect_nearest(text);
    }
}
