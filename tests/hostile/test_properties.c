/* Promises that must hold for any input, tried on inputs drawn from fixed seeds. */
#include <omp.h>

#include "base/random.h"
#include "learn/columns.h"
#include "support/frames.h"
#include "support/tables.h"
#include "traffic/flow/table.h"
#include "traffic/packet_stream.h"

static struct fog_random draws;

#define BELOW(limit) fog_random_below(&draws, limit)
#define ONE_OF(array) (array)[BELOW(FOG_COUNT(array))]

/* Of few hosts and ports, so that flows meet again.  Some are tunnelled, fragments, cut or damaged. */
static struct bytes any_frame(void)
{
    static const char *const hosts[] = {CLIENT, SERVER, "10.0.0.6", "224.0.0.251"};
    uint8_t protocol = ONE_OF(((uint8_t[]){IPPROTO_TCP, IPPROTO_TCP, IPPROTO_UDP, IPPROTO_ICMP}));
    uint16_t port = BELOW(40), to_port = ONE_OF(((uint16_t[]){53, 80, 4789}));
    struct bytes payload = filler(8 * BELOW(6) + 8);
    payload = protocol == IPPROTO_TCP ? tcp(port, to_port, BELOW(64), BELOW(3), BELOW(3), payload)
                                      : udp(port, to_port, payload);
    const char *from = ONE_OF(hosts), *to = ONE_OF(hosts);
    uint16_t id = BELOW(4);
    struct bytes ip =
        BELOW(5) ? ipv4(from, to, protocol, payload) : ipv4_fragment(from, to, protocol, id, payload, 8 * BELOW(2), 8);
    struct bytes frame = ethernet(ETH_P_IP, BELOW(8) ? ip : ipv4(from, to, IPPROTO_IPIP, ip));
    if (!BELOW(8)) {
        size_t place = BELOW(frame.size);
        frame.data[place] = BELOW(256);
    }
    return BELOW(16) ? frame : slice(frame, 0, 1 + BELOW(frame.size));
}

struct count {
    uint64_t packets, digest;
};

static void count_flow(void *context, const struct fog_flow *flow, const struct fog_flow_detail *detail)
{
    struct count *count = context;
    (void)detail;
    count->packets += flow->packets[FOG_CLIENT] + flow->packets[FOG_SERVER];
    count->digest =
        fog_hash(flow->bytes, sizeof flow->bytes, fog_hash(&flow->tuple, sizeof flow->tuple, count->digest));
}

/* Each table has a hash key of its own. */
static struct count count_packets(const char *path, size_t threads, size_t budget)
{
    struct count count = {0};
    struct fog_error err;
    struct fog_flow_table *table = fog_flow_table_new(budget, &(struct fog_flow_reader){&count, .end = count_flow});
    struct fog_packet_stream *stream = fog_packet_stream_open(&path, 1, NULL, threads, &err);
    const struct fog_packet *packets;
    for (size_t n = 1; n; fog_flow_table_add(table, packets, n)) {
        assert_true(fog_packet_stream_next(stream, &packets, &n, &err));
    }
    fog_flow_table_finish(table);
    for (size_t cause = 0; cause < FOG_SKIP_CAUSES; cause++) {
        count.packets += fog_packet_stream_totals(stream)->decoded.skipped[cause];
    }
    fog_packet_stream_close(stream);
    fog_flow_table_free(table);
    return count;
}

TEST(every_frame_is_counted_once_and_neither_threads_nor_hash_keys_change_a_flow)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        draws = fog_random_start(seed, 0);
        struct fog_buffer file = {0};
        struct bytes header = pcap_header(LINK_ETHERNET);
        fog_buffer_add(&file, header.data, header.size);
        size_t n_frames = 1 + BELOW(4000), budget = (size_t)8192 << BELOW(8);
        int64_t time = START;
        for (size_t i = 0; i < n_frames; i++) {
            time += BELOW(200) ? FOG_MICROSECOND << BELOW(20) : ((int64_t)BELOW(4000) - 2000) * FOG_SECOND;
            struct bytes record = pcap_record(time, any_frame());
            fog_buffer_add(&file, record.data, record.size);
        }
        const char *path = scratch_file(file.bytes, file.size);
        struct count one = count_packets(path, 1, budget), two = count_packets(path, 2, budget);
        assert_int_equal(one.packets, n_frames);
        assert_memory_equal(&one, &two, sizeof one);
        fog_buffer_free(&file);
    }
}

/* Columns of small, huge, constant, mostly missing or text cells. */
static void write_any_table(struct fog_buffer *csv)
{
    static const char *const cells[][4] = {{"0", "1", "2", "3"},
                                           {"-3e38", "3e38", "1e-40", "0"},
                                           {"7", "7", "7", "7"},
                                           {"", "", "NaN", "0.5"},
                                           {"tcp", "udp", "", "80"}};
    size_t n_columns = 2 + BELOW(6), n_rows = (size_t)40 << BELOW(7), n_classes = 2 + BELOW(5), first = BELOW(5);
    for (size_t c = 0; c < n_columns; c++) {
        fog_buffer_printf(csv, "c%zu,", c);
    }
    fog_buffer_add_text(csv, "x,label\n");
    for (size_t row = 0; row < n_rows; row++) {
        for (size_t c = 0; c < n_columns; c++) {
            fog_buffer_printf(csv, "%s,", ONE_OF(cells[(first + c) % FOG_COUNT(cells)]));
        }
        fog_buffer_printf(csv, "%f,k%zu\n", (double)(row % n_classes) + 2 * fog_random_unit(&draws), row % n_classes);
    }
}

static const float *predict(const struct fog_model *model, struct fog_table *table, int threads)
{
    struct fog_error err;
    omp_set_num_threads(threads);
    const size_t *binding = fog_model_bind(model, table, &table->arena, &err);
    return fog_model_predict(model, fog_model_encode(model, table, binding, fog_table_all(table), &table->arena),
                             &table->arena);
}

TEST(a_saved_model_predicts_as_before_and_threads_change_nothing)
{
    static const char *const steps[] = {"",           "minmax |", "zscore |",      "log |",
                                        "quantile |", "onehot |", "infogain(3) |", "qidi(3, rounds=1) |"};
    static const char *const learners[] = {"boost(4)",
                                           "forest(4)",
                                           "c45",
                                           "knn",
                                           "mlp(4, epochs=1)",
                                           "svm(epochs=1)",
                                           "cascade(elm(8))",
                                           "adaboost(tree(2), rounds=2)",
                                           "rmml(8, epochs=1)",
                                           "stack(tree(2), meta=logistic(epochs=1), folds=2)"};
    for (uint64_t seed = 0; seed < 40; seed++) {
        draws = fog_random_start(seed, 1);
        struct fog_buffer csv = {0}, recipe = {0}, file = {0}, other_file = {0};
        write_any_table(&csv);
        fog_buffer_printf(&recipe, "%s %s", ONE_OF(steps), learners[seed % FOG_COUNT(learners)]);
        omp_set_num_threads(1);
        struct fog_model *trained = model_of(csv.bytes, recipe.bytes);
        omp_set_num_threads(2 + (int)BELOW(3));
        struct fog_model *other = model_of(csv.bytes, recipe.bytes);
        fog_model_to_bytes(trained, &file);
        fog_model_to_bytes(other, &other_file);
        struct fog_error err;
        struct fog_model *loaded = fog_model_from_bytes(file.bytes, file.size, "m", &err);
        if (!loaded || file.size != other_file.size || memcmp(file.bytes, other_file.bytes, file.size) != 0) {
            fail_msg("seed %d, %s: %s", (int)seed, recipe.bytes, loaded ? "threads change the model" : err.message);
        }
        struct fog_task task = task_of(csv.bytes);
        size_t count = task.table.n_rows * trained->classes.count;
        const float *before = predict(trained, &task.table, 1), *after = predict(loaded, &task.table, 3);
        for (size_t i = 0; i < count; i++) {
            if (before[i] != after[i] || before[i] < 0 || before[i] > 1.0001F) {
                fail_msg("seed %d, %s: %g, then %g", (int)seed, recipe.bytes, before[i], after[i]);
            }
        }
        fog_task_free(&task);
        fog_model_free(trained);
        fog_model_free(other);
        fog_model_free(loaded);
        fog_buffer_free(&csv);
        fog_buffer_free(&recipe);
        fog_buffer_free(&file);
        fog_buffer_free(&other_file);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_frame_is_counted_once_and_neither_threads_nor_hash_keys_change_a_flow),
        cmocka_unit_test(a_saved_model_predicts_as_before_and_threads_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
