#include <stdio.h>

#include "base/buffer.h"
#include "base/random.h"
#include "support/tables.h"
#include "table/numbers.h"
#include "table/reader.h"

/* The table written back in one plain form, or the error. */
static const char *read_back(const char *bytes, size_t size)
{
    static struct fog_buffer out;
    struct fog_table table = {0};
    struct fog_error err;
    struct fog_reader *reader = fog_reader_open(scratch_file(bytes, size), &table, &err);
    bool ok = reader && fog_reader_rest(reader, &err);
    out.size = 0;
    fog_buffer_add_text(&out, ok ? "" : err.message);
    for (size_t line = 0; ok && line <= table.n_rows; line++) {
        for (size_t c = 0; c < table.n_columns; c++) {
            char room[FOG_CELL_TEXT];
            const struct fog_column *column = &table.columns[c];
            const char *text = line ? fog_cell_text(column, column->cells[line - 1], room) : column->name;
            fog_buffer_printf(&out, "%s%c", text ? text : "_", c + 1 < table.n_columns ? '|' : '\n');
        }
    }
    fog_reader_close(reader);
    fog_table_free(&table);
    return fog_buffer_text(&out);
}

#define READ(literal) read_back(literal, sizeof(literal) - 1)

TEST(totals_and_units_are_told_from_data)
{
    assert_string_equal(READ("a,b\ntotal,1\nx,2\ntotal,3\n"), "a|b\ntotal|1\nx|2\ntotal|3\n");
    assert_contains(READ("size,label\nkB,\n1,x\n"), ":2: this looks like a second header or a row of units");
    assert_contains(READ("a,b,c,d,e,label\ns,B,B,1,ms,\n1,2,3,4,5,x\n"), "a row of units");
}

TEST(a_file_reads_the_same_however_it_was_saved)
{
    const char *saved[] = {
        "a,b,c\n1.5,1200,x y\n-2,0.25,z\n",
        "a,b,c\n1.5,1200,x y\n-2,0.25,z",
        "\ufeffa,b,c\r\n1.5,1200,x y\r\n-2,0.25,z\r\n",
        "a,b,c\n1.5,1200,x y\n-2,0.25,z\nTotal,1200.25,\n",
        "a,b,c\r1.5,1200,x y\r-2,0.25,z\r",
        "a;b;c\n1,5;1.200;x y\n-2;0,25;z\n",
        "sep=;\nFlows of March;;\n\na;b;c\n1,5;1 200;x y\n;;\n\n-2;0,25;z\n\n",
        "a\tb\tc\n1.5\t1.2e3\tx y\n-2\t.25\tz\n",
        " a , \"b\" ,c\n\"1.5\",\"1,200\", x y \n-2,25%,\"z\"\n",
        "a,b,c\n１．５,1200,x y\u3000\n(2),0.25,\u200bz\n",
        "a,b,c\n1.5,1200,x y\n2-,0.25,z\n",
        "a,b,c,\n1.5,1200,x y,\n-2,0.25,z,\n",
        "a,b,c\n1.5,1200,\"x\ny\"\na,b,c\n-2,0.25,z\n",
        ("% note\n@RELATION r\n@attribute 'a' real\n@attribute b\tnumeric\n@attribute c {'x y', z}\n@data\n"
         "1.5,1200,'x y'\n% note\n-2,0.25,z\n"),
    };
    for (size_t i = 0; i < FOG_COUNT(saved); i++) {
        assert_string_equal(read_back(saved[i], strlen(saved[i])), "a|b|c\n1.5|1200|x y\n-2|0.25|z\n");
    }
}

TEST(odd_cells_are_missing_or_numbers_and_no_row_is_lost)
{
    assert_string_equal(READ("v,w\n100,a\nInfinity,a\nNaN,a\n,a\n-1,a\n0xc0a8,a\n"),
                        "v|w\n100|a\n_|a\n_|a\n_|a\n-1|a\n49320|a\n");
    assert_string_equal(READ("v,w\n1,\"say \"\"hi\"\"\"\n2,5\" disk\n"), "v|w\n1|say \"hi\"\n2|5\" disk\n");
}

/* Far from a file's end, fields are cut and remembered by quicker means.  The same text must still depend on its
 * column, and every way to write a number must give what strtod() does. */
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
TEST(the_bulk_of_a_file_reads_as_strtod_would)
{
    const char *formats[] = {"%.0f", "%.3f", "%.17g", "%.6e", "%.25f", "%+g", "%g"};
    struct fog_buffer csv = {0};
    fog_buffer_add_text(&csv, "few,many,label\n");
    enum { ROWS = 3000 };
    static float expected[ROWS];
    for (int row = 0; row < ROWS; row++) {
        char number[80];
        snprintf(number, sizeof number, formats[row % FOG_COUNT(formats)], sin(row) * pow(10, row % 47 - 25));
        expected[row] = (float)strtod(number, NULL);
        fog_buffer_printf(&csv, "%d,%s,%d\n", row % 3, number, row % 3);
    }
    struct fog_task task = task_of(fog_buffer_text(&csv));
    for (size_t row = 0; row < ROWS; row++) {
        assert_true(task.table.columns[0].cells[row] == (float)(row % 3));
        assert_true(task.table.columns[1].cells[row] == expected[row]);
        assert_int_equal(fog_cell_word(task.table.columns[2].cells[row]), row % 3);
    }
    fog_task_free(&task);
    fog_buffer_free(&csv);
}

TEST(numbers_read_side_by_side_are_those_read_one_by_one)
{
    const char letters[] = "000123456789..--,x/:\xb0";
    struct fog_random random = fog_random_start(1, 0);
    size_t n_parsed = 0;
    for (int round = 0; round < 2000; round++) {
        char texts[64][16] = {0}, decimal = round % 2 ? '.' : ',';
        uint64_t words[64], sizes[64];
        float numbers[64], plain;
        for (size_t i = 0; i < 64; i++) {
            for (size_t at = 0; at < 10; at++) {
                texts[i][at] = letters[fog_random_below(&random, sizeof letters - 1)];
            }
            memcpy(&words[i], texts[i], sizeof *words);
            sizes[i] = fog_random_below(&random, 11);
        }
        uint64_t parsed = fog_parse_short_numbers(words, sizes, 64 - round % 9, decimal, numbers);
        for (size_t i = 0; i < 64U - round % 9; i++) {
            bool is_plain = fog_parse_plain_number((struct fog_span){texts[i], sizes[i]}, decimal, &plain);
            bool missing = sizes[i] <= (texts[i][0] == '-');
            plain = missing ? NAN : plain;
            assert_int_equal(parsed >> i & 1, missing || (is_plain && sizes[i] <= sizeof *words));
            assert_true(!(parsed >> i & 1) || fog_float_bits(plain) == fog_float_bits(numbers[i]));
            n_parsed += parsed >> i & 1;
        }
    }
    assert_true(n_parsed > 10000);
}

TEST(names_are_trimmed_and_made_distinct)
{
    assert_string_equal(READ("A, Fwd Header Length, B, Fwd Header Length, Label\n1,2,3,4,x\n"),
                        "A|Fwd Header Length|B|Fwd Header Length.1|Label\n1|2|3|4|x\n");
    assert_string_equal(READ("1,tcp,x\n2,udp,y\n"), "column1|column2|column3\n1|tcp|x\n2|udp|y\n");
}

TEST(text_becomes_printable_utf8)
{
    assert_string_equal(READ("v,w\n1,Web \x96 XSS\n2,a\x1b[2Jb\n"), "v|w\n1|Web – XSS\n2|a [2Jb\n");
}

TEST(what_cannot_be_read_is_named)
{
    assert_contains(READ("\xff\xfev\0,\0w\0"), "UTF-16 text; save it as");
    assert_contains(READ("PK\3\4\x14\0"), "Excel workbook (.xlsx)");
    assert_contains(READ(""), "holds no table");
    assert_contains(READ("a,b,c\n1,2,3\n\n4,5\n"), ":4: row has 2 fields, but the table has 3 columns");
    assert_contains(READ("a,b,c\n1,2,3\n4,5,6,7\n1,2,3\n"), ":3: row has 4 fields");
    assert_contains(READ("a,b,c\n1,2,3\n4,\"5,6\n7,8,9\n"),
                    ":3: row has 2 fields, but the table has 3 columns; is a quote");
    assert_contains(READ("a,b\n\"1,234\",x\n"), ":2: the comma in '1,234'");
    assert_contains(READ("a,b,c\ns,bytes,name\n1,2,x\n"), ":2: this looks like a second header");
}

TEST(rows_and_words_keep_their_order_across_batches)
{
    struct fog_buffer csv = {0};
    fog_buffer_add_text(&csv, "n,word,label\n");
    for (int row = 0; row < 120000; row++) {
        fog_buffer_printf(&csv, "%d,\"word\n%d\",some-class\n", row, row / 7);
    }
    struct fog_task task = task_of(fog_buffer_text(&csv));
    assert_int_equal(task.table.n_rows, 120000);
    for (size_t row = 0; row < task.table.n_rows; row++) {
        assert_int_equal(task.table.columns[0].cells[row], row);
        assert_int_equal(fog_cell_word(task.table.columns[1].cells[row]), row / 7);
    }
    fog_task_free(&task);
    fog_buffer_free(&csv);
}

TEST(labels_that_differ_in_case_or_blanks_are_one_class)
{
    struct fog_task task = task_of("v,label\n1,DDoS\n2,DDoS \n3,ddos\n4,Normal\n");
    assert_int_equal(task.classes.count, 2);
    assert_string_equal(task.classes.names[task.classes.benign], "Normal");
    assert_memory_equal(task.labels, "\1\1\1\0", 4);
    fog_task_free(&task);
}

TEST(labels_that_differ_in_their_form_are_one_class_as_first_spelt)
{
    struct fog_task task = task_of("v,label\n1,de\u0301ni\n2,DÉNI\n3,ｓｃａｎ\n4,scan\n5,1\n6,1.0\n7,1.01\n8,deni\n");
    const char *names[] = {"de\u0301ni", "de\u0301ni", "ｓｃａｎ", "ｓｃａｎ", "1", "1", "1.01", "deni"};
    for (size_t row = 0; row < FOG_COUNT(names); row++) {
        assert_string_equal(task.classes.names[task.labels[row]], names[row]);
    }
    fog_task_free(&task);
}

TEST(the_target_is_the_last_column_unless_another_is_plainly_the_labels)
{
    const char *tables[] = {"a,b\n1,x\n", "Label,b\nx,1\n", "a,class,note\n1,x,y\n", "label,attack_name\n1,x\n"};
    const char *targets[] = {"b", "Label", "class", "attack_name"};
    for (size_t i = 0; i < FOG_COUNT(tables); i++) {
        struct fog_task task = task_of(tables[i]);
        assert_string_equal(task.labelling.target, targets[i]);
        fog_task_free(&task);
    }
}

TEST(quotes_hide_delimiters_also_in_the_bulk_of_a_file)
{
    struct fog_buffer csv = {0};
    fog_buffer_add_text(&csv, "a,b,label\n");
    for (int row = 0; row < 200; row++) {
        fog_buffer_printf(&csv, "\"%d.5\",\"%*s%s\",\"x\"\n", row, row, "", row % 2 ? "p,q" : "p\"\"q");
    }
    struct fog_task task = task_of(fog_buffer_text(&csv));
    for (size_t row = 0; row < 200; row++) {
        const struct fog_column *columns = task.table.columns;
        assert_true(columns[0].cells[row] == (float)row + 0.5F);
        assert_string_equal(columns[1].words.items[fog_cell_word(columns[1].cells[row])], row % 2 ? "p,q" : "p\"q");
    }
    fog_task_free(&task);

    fog_buffer_printf(&csv, "1,\"%70s\"\n", "p,q"); /* As many commas as a good row has. */
    for (int row = 0; row < 200; row++) {
        fog_buffer_add_text(&csv, "1,p,x\n");
    }
    assert_contains(read_back(csv.bytes, csv.size), ":202: row has 2 fields");
    fog_buffer_free(&csv);
}

TEST(a_stream_keeps_the_words_of_few_rows)
{
    enum { ROWS = 200000 };
    struct fog_buffer csv = {0};
    fog_buffer_add_text(&csv, "n,word\n");
    for (int row = 0; row < ROWS; row++) {
        fog_buffer_printf(&csv, "%d,word-%d\n", row, row % 2 ? row : row % 10);
    }
    fog_buffer_add_text(&csv, "Total,\n");
    struct fog_table table = {0};
    struct fog_error err;
    struct fog_reader *reader = fog_reader_open(scratch_file(csv.bytes, csv.size), &table, &err);
    long seen = 0;
    for (bool more = true; more; fog_reader_drop_rows(reader)) {
        assert_true(fog_reader_next(reader, &more, &err));
        assert_true(table.columns[1].words.count < ROWS / 8);
        for (size_t row = 0; row < table.n_rows; row++, seen++) {
            const char *word = table.columns[1].words.items[fog_cell_word(table.columns[1].cells[row])];
            assert_int_equal(strtol(word + strlen("word-"), NULL, 10), seen % 2 ? seen : seen % 10);
        }
    }
    assert_int_equal(seen, ROWS);
    fog_reader_close(reader);
    fog_table_free(&table);
    fog_buffer_free(&csv);
}

TEST(identifiers_are_left_out_by_name_and_by_content)
{
    struct fog_task task = task_of(",Src IP,Src Port,Dst Port,peer,seen,attack_cat,Label\n"
                                   "0,a,1,2,10.0.0.1,2026-03-01 10:00,x,1\n");
    const char *reasons[] = {"row number", "address", "source port", "", "address", "time", "second label", "target"};
    for (size_t c = 0; c < FOG_COUNT(reasons); c++) {
        assert_string_equal(task.left_out[c] ? task.left_out[c] : "", reasons[c]);
    }
    fog_task_free(&task);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_and_units_are_told_from_data),
        cmocka_unit_test(a_file_reads_the_same_however_it_was_saved),
        cmocka_unit_test(odd_cells_are_missing_or_numbers_and_no_row_is_lost),
        cmocka_unit_test(the_bulk_of_a_file_reads_as_strtod_would),
        cmocka_unit_test(numbers_read_side_by_side_are_those_read_one_by_one),
        cmocka_unit_test(names_are_trimmed_and_made_distinct),
        cmocka_unit_test(text_becomes_printable_utf8),
        cmocka_unit_test(what_cannot_be_read_is_named),
        cmocka_unit_test(rows_and_words_keep_their_order_across_batches),
        cmocka_unit_test(labels_that_differ_in_case_or_blanks_are_one_class),
        cmocka_unit_test(labels_that_differ_in_their_form_are_one_class_as_first_spelt),
        cmocka_unit_test(the_target_is_the_last_column_unless_another_is_plainly_the_labels),
        cmocka_unit_test(quotes_hide_delimiters_also_in_the_bulk_of_a_file),
        cmocka_unit_test(a_stream_keeps_the_words_of_few_rows),
        cmocka_unit_test(identifiers_are_left_out_by_name_and_by_content),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
