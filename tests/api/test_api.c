#include <fogbell.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/frames.h"
#include "support/testing.h"

enum { ROWS = 6000 };

static struct fogbell_messages messages;

/* The class follows from the size, but for the service "dns". */
static struct fogbell_table *sample_table(void)
{
    static const char *const services[] = {"http", " dns ", "?"};
    static double sizes[ROWS];
    static int32_t codes[ROWS];
    static const char *labels[ROWS], *addresses[ROWS];
    for (int i = 0; i < ROWS; i++) {
        sizes[i] = i % 50 ? i % 1000 : INFINITY;
        codes[i] = i % 4 - 1;
        labels[i] = codes[i] == 1 ? "tunnel" : i % 50 && i % 1000 > 500 ? "flood" : "benign";
        addresses[i] = i % 2 ? "10.0.0.1" : "10.0.0.2";
    }
    struct fogbell_table *table = fogbell_table_new(ROWS, NULL);
    assert_true(fogbell_table_add_numbers(table, "size", sizes, NULL));
    assert_true(fogbell_table_add_texts(table, "service", services, 3, codes, NULL));
    assert_true(fogbell_table_add_texts(table, "peer", addresses, ROWS, NULL, NULL));
    assert_true(fogbell_table_add_texts(table, "label", labels, ROWS, NULL, NULL));
    return table;
}

static bool predicts_well(const struct fogbell_model *model, const struct fogbell_table *table)
{
    uint8_t classes[ROWS];
    return fogbell_predict(model, table, classes, NULL, NULL) &&
           strcmp(fogbell_model_class(model, classes[1]), "benign") == 0 &&
           strcmp(fogbell_model_class(model, classes[2]), "tunnel") == 0 &&
           strcmp(fogbell_model_class(model, classes[901]), "flood") == 0;
}

TEST(a_fitted_model_survives_a_file_and_bytes)
{
    struct fogbell_table *table = sample_table();
    struct fogbell_model *model = fogbell_fit(table, "tree", NULL, &messages);
    assert_contains(messages.warnings, "left out, unless 'use' names them: peer (address)");
    assert_int_equal(fogbell_model_n_classes(model), 3);
    assert_null(fogbell_model_class(model, 3));
    char *description = fogbell_model_describe(model, NULL);
    assert_contains(description, "\"features\":[\"size\",\"service\"]");

    char path[] = "/tmp/fogbell-model-XXXXXX";
    close(mkstemp(path));
    size_t size;
    void *bytes = fogbell_model_to_bytes(model, &size, NULL);
    assert_true(fogbell_model_save(model, path, NULL));
    struct fogbell_model *models[] = {model, fogbell_model_load(path, NULL),
                                      fogbell_model_from_bytes(bytes, size, NULL)};
    unlink(path);
    for (size_t i = 0; i < 3; i++) {
        assert_true(predicts_well(models[i], table));
        fogbell_model_free(models[i]);
    }
    assert_null(fogbell_model_from_bytes(bytes, size - 1, &messages));
    assert_contains(messages.error, "damaged or cut short");
    fogbell_free(bytes);
    fogbell_free(description);
    fogbell_table_free(table);
}

#define assert_refused(call, words)                                                                                    \
    assert_false(call);                                                                                                \
    assert_contains(messages.error, words)

TEST(bad_arguments_are_errors)
{
    struct fogbell_table *table = sample_table(), *other = fogbell_table_new(2, NULL);
    const char *const texts[] = {"a"};
    assert_refused(fogbell_table_new(SIZE_MAX, &messages), "limit of");
    assert_refused(fogbell_table_add_numbers(NULL, "x", (double[]){1, 2}, &messages), "'table' is NULL");
    assert_refused(fogbell_table_add_numbers(other, "x", NULL, &messages), "'values' is NULL");
    assert_refused(fogbell_table_add_texts(other, "x", texts, 1, NULL, &messages), "1 texts for 2 rows");
    assert_refused(fogbell_table_add_texts(other, "x", texts, 1, (int32_t[]){0, 1}, &messages), "codes[1] is 1");
    assert_refused(fogbell_fit(other, "tree", NULL, &messages), "no columns");
    assert_refused(fogbell_fit(table, NULL, NULL, &messages), "'recipe' is NULL");
    assert_refused(fogbell_fit(table, "forrest", NULL, &messages), "did you mean 'forest'");
    assert_refused(fogbell_fit(table, "tree", &(struct fogbell_options){.target = "lable"}, &messages), "'label'");
    assert_refused(fogbell_fit(table, "tree", &(struct fogbell_options){.false_alarms = NAN}, &messages), "0 to 0.5");
    assert_refused(fogbell_predict(NULL, table, NULL, NULL, &messages), "'model' is NULL");
    assert_refused(fogbell_model_load("/no/such/file", &messages), "No such file");

    struct fogbell_model *model = fogbell_fit(table, "tree", NULL, &messages);
    assert_string_equal(messages.error, "");
    assert_refused(fogbell_predict(model, other, NULL, NULL, &messages), "it lacks 2 of the 2 columns");
    fogbell_model_free(model);
    fogbell_table_free(table);
    fogbell_table_free(other);
}

static void *fit_and_check(void *table)
{
    fogbell_set_threads(2);
    struct fogbell_model *model = fogbell_fit(table, "forest(trees=4)", NULL, NULL);
    bool ok = predicts_well(model, table);
    fogbell_model_free(model);
    return ok ? table : NULL;
}

TEST(threads_share_a_table_and_a_child_process_can_go_on)
{
    struct fogbell_table *table = sample_table();
    pthread_t threads[3];
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, fit_and_check, table), 0);
    }
    for (size_t i = 0; i < 3; i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
    assert_non_null(fit_and_check(table));
    pid_t child = fork();
    if (child == 0) {
        alarm(120);
        _exit(!fit_and_check(table));
    }
    int status;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    fogbell_table_free(table);
}

static void count_scans(void *count, const char *json)
{
    *(int *)count += strstr(json, "\"kind\":\"scan\"") && strstr(json, "\"src_ip\":\"" CLIENT "\"");
}

TEST(packets_open_an_incident_and_silence_closes_it)
{
    int alerts = 0;
    struct fogbell_detector *detector = fogbell_detector_new(NULL, 0, "s", count_scans, &alerts, NULL);
    struct bytes frame = {0};
    for (uint16_t port = 1; port <= 1000; port++) {
        frame = ethernet(ETH_P_IP, ipv4(CLIENT, SERVER, IPPROTO_TCP, tcp(40000, port, FOG_SYN, 1, 0, filler(0))));
        assert_true(fogbell_detector_add_packet(detector, START + port * FOG_SECOND / 100, LINK_ETHERNET, frame.data,
                                                frame.size, frame.size, NULL));
    }
    assert_int_equal(alerts, 1);
    assert_true(fogbell_detector_advance(detector, START + FOG_DAY, NULL));
    assert_int_equal(alerts, 2);

    assert_refused(fogbell_detector_add_packet(detector, -1, 1, frame.data, 54, 54, &messages), "no time");
    assert_refused(fogbell_detector_add_packet(detector, START, 9999, frame.data, 54, 54, &messages), "link type 9999");
    assert_refused(fogbell_detector_add_packet(detector, START, 1, frame.data, 54, 10, &messages), "54 bytes captured");
    assert_refused(fogbell_detector_add_flow(detector, &(struct fogbell_flow){.address = {"gw"}}, &messages), "'gw'");
    assert_true(fogbell_detector_finish(detector, NULL));
    assert_refused(fogbell_detector_advance(detector, START, &messages), "has finished");
    fogbell_detector_free(detector);
    assert_refused(fogbell_detector_new(NULL, 1, "s", count_scans, NULL, &messages), "'model_paths' is NULL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fitted_model_survives_a_file_and_bytes),
        cmocka_unit_test(bad_arguments_are_errors),
        cmocka_unit_test(threads_share_a_table_and_a_child_process_can_go_on),
        cmocka_unit_test(packets_open_an_incident_and_silence_closes_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
