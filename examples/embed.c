/* Learns from a table in memory, and then finds a port scan in flows.
 *
 *     cc embed.c -lfogbell && ./a.out
 */
#include <fogbell.h>
#include <stdio.h>

enum { ROWS = 200 };

static struct fogbell_messages messages;

static bool learn(void)
{
    double packets[ROWS];
    const char *labels[ROWS];
    for (int i = 0; i < ROWS; i++) {
        packets[i] = i % 2 ? 5000 + i : 10 + i;
        labels[i] = i % 2 ? "flood" : "benign";
    }
    struct fogbell_table *table = fogbell_table_new(ROWS, &messages);
    bool ok = table && fogbell_table_add_numbers(table, "packets", packets, &messages) &&
              fogbell_table_add_texts(table, "label", labels, ROWS, NULL, &messages);
    struct fogbell_model *model = ok ? fogbell_fit(table, "forest(trees=20)", NULL, &messages) : NULL;

    uint8_t classes[ROWS];
    ok = model && fogbell_predict(model, table, classes, NULL, &messages);
    for (int i = 0; ok && i < 2; i++) {
        printf("%.0f packets: %s\n", packets[i], fogbell_model_class(model, classes[i]));
    }
    fogbell_model_free(model);
    fogbell_table_free(table);
    return ok;
}

static void print_alert(void *file, const char *json)
{
    fprintf(file, "%s\n", json);
}

static bool detect(void)
{
    struct fogbell_detector *detector = fogbell_detector_new(NULL, 0, "gateway", print_alert, stdout, &messages);
    bool ok = detector != NULL;
    for (uint16_t port = 1; ok && port <= 1000; port++) {
        int64_t time = 1772359200000000000 + port * INT64_C(2000000);
        struct fogbell_flow refused = {.address = {"10.0.0.66", "10.0.0.9"},
                                       .port = {40000, port},
                                       .protocol = 6,
                                       .tcp_flags = {0x02, 0x14},
                                       .packets = {1, 1},
                                       .bytes = {44, 40},
                                       .first = time,
                                       .last = time};
        ok = fogbell_detector_add_flow(detector, &refused, &messages);
    }
    ok = ok && fogbell_detector_finish(detector, &messages);
    fogbell_detector_free(detector);
    return ok;
}

int main(void)
{
    if (!learn() || !detect()) {
        fprintf(stderr, "%s\n", messages.error);
        return 1;
    }
    return 0;
}
