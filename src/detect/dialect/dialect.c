#include "detect/dialect/dialect.h"

#include "base/text.h"

#include "detect/dialect/quantities.h"
#include "table/datasets.h"

_Static_assert((int)FOG_FLOW_FEATURES <= (int)FOG_MOST_FEATURES, "a flow's row fits");

enum { LEAST_KNOWN_COLUMNS = 5 }; /* Fewer can match by chance. */

struct column {
    const char *name; /* NULL ends an array. */
    unsigned quantity;
};

/* clang-format off */
#define BOTH(client, server, quantity) {client, quantity}, {server, (quantity) + 1}

static const struct column kdd[] = {
    {"duration", FOG_KDD_DURATION}, {"protocol_type", FOG_PLAIN_PROTOCOL}, {"service", FOG_KDD_SERVICE},
    {"flag", FOG_FEATURE_STATE}, BOTH("src_bytes", "dst_bytes", FOG_FEATURE_PAYLOAD), {"land", FOG_IS_LAND},
    {"count", FOG_KDD_COUNT}, {"srv_count", FOG_KDD_SERVICE_COUNT}, {0}};

#define ARGUS {"proto", FOG_FEATURE_PROTOCOL}, {"state", FOG_ARGUS_STATE}, {"dur", FOG_FEATURE_DURATION}, \
    BOTH("spkts", "dpkts", FOG_FEATURE_PACKETS)
#define UNSW ARGUS, {"service", FOG_ZEEK_SERVICE}, BOTH("sbytes", "dbytes", FOG_IP_BYTES), \
    BOTH("sload", "dload", FOG_ARGUS_LOAD), {"is_sm_ips_ports", FOG_IS_LAND}

static const struct column unsw[] = {UNSW, {"rate", FOG_ARGUS_RATE}, BOTH("smean", "dmean", FOG_MEAN_IP_SIZE), {0}};
static const struct column unsw_raw[] = {
    UNSW, {"dsport", FOG_FEATURE_PORT}, BOTH("smeansz", "dmeansz", FOG_MEAN_IP_SIZE), {0}};
static const struct column bot_iot[] = {
    ARGUS, {"dport", FOG_FEATURE_PORT}, {"pkts", FOG_ALL_PACKETS}, {"bytes", FOG_ALL_BYTES},
    BOTH("sbytes", "dbytes", FOG_FEATURE_BYTES), {"rate", FOG_ARGUS_RATE}, BOTH("srate", "drate", FOG_ARGUS_SIDE_RATE), {0}};

#define CIC {"Protocol", FOG_PROTOCOL_NUMBER}, {"Flow Duration", FOG_CIC_DURATION}, {"Flow IAT Min", FOG_CIC_GAPS}, \
    {"Flow IAT Max", FOG_CIC_GAPS + 1}, {"Flow IAT Mean", FOG_CIC_GAPS + 2}, {"Flow IAT Std", FOG_CIC_GAPS + 3}, \
    {"Down/Up Ratio", FOG_CIC_DOWN_UP}

static const struct column cicids[] = {
    CIC, {"Destination Port", FOG_FEATURE_PORT}, BOTH("Total Fwd Packets", "Total Backward Packets", FOG_FEATURE_PACKETS),
    BOTH("Total Length of Fwd Packets", "Total Length of Bwd Packets", FOG_CIC_PAYLOAD),
    BOTH("Fwd Packet Length Mean", "Bwd Packet Length Mean", FOG_CIC_MEAN_PAYLOAD),
    BOTH("Avg Fwd Segment Size", "Avg Bwd Segment Size", FOG_CIC_MEAN_PAYLOAD),
    {"Flow Bytes/s", FOG_CIC_PAYLOAD_RATE}, {"Flow Packets/s", FOG_FEATURE_PACKET_RATE},
    BOTH("Fwd Packets/s", "Bwd Packets/s", FOG_CIC_SIDE_RATE), {0}};
static const struct column insdn[] = {
    CIC, {"Dst Port", FOG_FEATURE_PORT}, BOTH("Tot Fwd Pkts", "Tot Bwd Pkts", FOG_FEATURE_PACKETS),
    BOTH("TotLen Fwd Pkts", "TotLen Bwd Pkts", FOG_CIC_PAYLOAD),
    BOTH("Fwd Pkt Len Mean", "Bwd Pkt Len Mean", FOG_CIC_MEAN_PAYLOAD),
    BOTH("Fwd Seg Size Avg", "Bwd Seg Size Avg", FOG_CIC_MEAN_PAYLOAD),
    {"Flow Byts/s", FOG_CIC_PAYLOAD_RATE}, {"Flow Pkts/s", FOG_FEATURE_PACKET_RATE},
    BOTH("Fwd Pkts/s", "Bwd Pkts/s", FOG_CIC_SIDE_RATE), {0}};

static const struct column ton_iot[] = {
    {"dst_port", FOG_FEATURE_PORT}, {"proto", FOG_PLAIN_PROTOCOL}, {"service", FOG_ZEEK_SERVICE},
    {"duration", FOG_FEATURE_DURATION}, {"conn_state", FOG_FEATURE_STATE},
    BOTH("src_bytes", "dst_bytes", FOG_FEATURE_PAYLOAD), BOTH("src_pkts", "dst_pkts", FOG_FEATURE_PACKETS),
    BOTH("src_ip_bytes", "dst_ip_bytes", FOG_IP_BYTES), {0}};

/* FLOW_DURATION_MILLISECONDS is left out: in the published tables it mostly holds a clock that has wrapped. */
static const struct column netflow[] = {
    {"L4_DST_PORT", FOG_FEATURE_PORT}, {"PROTOCOL", FOG_PROTOCOL_NUMBER}, BOTH("IN_BYTES", "OUT_BYTES", FOG_IP_BYTES),
    BOTH("IN_PKTS", "OUT_PKTS", FOG_FEATURE_PACKETS), {"TCP_FLAGS", FOG_ALL_FLAGS},
    BOTH("CLIENT_TCP_FLAGS", "SERVER_TCP_FLAGS", FOG_SIDE_FLAGS), {"SHORTEST_FLOW_PKT", FOG_LEAST_IP_SIZE},
    {"LONGEST_FLOW_PKT", FOG_MOST_IP_SIZE}, {"MAX_IP_PKT_LEN", FOG_MOST_IP_SIZE}, {0}};
/* clang-format on */

/* The flows that a dataset's meter makes rows of. */
enum reach { ALL_FLOWS, IP, TCP_UDP_ICMP, TCP_UDP };

static const struct dialect {
    const struct column *columns; /* NULL for the features themselves. */
    enum reach reach;
    bool skips_groups; /* It has no broadcasts or multicasts. */
} dialects[FOG_N_DIALECTS] = {
    [FOG_OWN_DIALECT] = {NULL, ALL_FLOWS, false},
    {kdd, TCP_UDP_ICMP, true},
    {unsw, ALL_FLOWS, false},
    {unsw_raw, ALL_FLOWS, false},
    {bot_iot, ALL_FLOWS, false},
    {cicids, TCP_UDP, false},
    {insdn, TCP_UDP, false},
    {ton_iot, TCP_UDP_ICMP, false},
    {netflow, IP, false},
};

/* Its name is NULL past the last. */
static struct column column_at(unsigned dialect, unsigned place)
{
    if (dialects[dialect].columns) {
        return dialects[dialect].columns[place];
    }
    return (struct column){place < FOG_FLOW_FEATURES ? fog_flow_features[place].name : NULL, place};
}

static struct column column_named(unsigned dialect, const char *name)
{
    struct column column;
    for (unsigned place = 0; (column = column_at(dialect, place)).name; place++) {
        if (fog_text_same_name(fog_span_of(column.name), fog_span_of(name))) {
            break;
        }
    }
    return column;
}

size_t fog_dialect_columns(unsigned dialect, struct fog_feature_column columns[FOG_MOST_FEATURES])
{
    unsigned count = 0;
    for (struct column column; (column = column_at(dialect, count)).name; count++) {
        columns[count] = (struct fog_feature_column){column.name, fog_quantity_categories(column.quantity)};
    }
    return count;
}

static bool holds(const struct dialect *dialect, const struct fog_flow *flow)
{
    uint32_t protocol = flow->tuple.protocol;
    enum reach narrowest = protocol == IPPROTO_TCP || protocol == IPPROTO_UDP ? TCP_UDP
                           : fog_protocol_is_icmp(protocol)                   ? TCP_UDP_ICMP
                           : protocol != FOG_PROTOCOL_ARP                     ? IP
                                                                              : ALL_FLOWS;
    return dialect->reach <= narrowest && !(dialect->skips_groups && flow->signs & FOG_SIGN_TO_GROUP);
}

size_t fog_dialect_values(unsigned dialect, const struct fog_flow *flow, const struct fog_flow_detail *detail,
                          float values[FOG_MOST_FEATURES])
{
    if (!holds(&dialects[dialect], flow)) {
        return 0;
    }
    double quantities[FOG_N_QUANTITIES];
    fog_flow_row(flow, detail, quantities);
    if (dialect == FOG_OWN_DIALECT) {
        for (size_t i = 0; i < FOG_FLOW_FEATURES; i++) {
            values[i] = (float)quantities[i];
        }
        return FOG_FLOW_FEATURES;
    }
    fog_quantities_derive(flow, quantities);
    size_t count = 0;
    for (const struct column *column = dialects[dialect].columns; column->name; column++) {
        values[count++] = (float)quantities[column->quantity];
    }
    return count;
}

const char *fog_dialect_doubt(unsigned dialect, const char *column, unsigned lacks)
{
    return fog_quantity_doubt(column_named(dialect, column).quantity, lacks);
}

unsigned fog_dialect_of_model(const struct fog_model *model)
{
    unsigned best = FOG_OWN_DIALECT;
    size_t best_score = 0;
    for (unsigned dialect = 0; dialect < FOG_N_DIALECTS; dialect++) {
        size_t score = 0;
        for (size_t i = 0; i < model->n_inputs; i++) {
            score += column_named(dialect, model->inputs[i].name).name ? FOG_MOST_FEATURES : 0;
        }
        for (size_t i = 0; i < model->n_columns; i++) {
            score += column_named(dialect, model->columns[i].name).name != NULL;
        }
        if (score > best_score) {
            best = dialect;
            best_score = score;
        }
    }
    return best;
}

bool fog_task_keep_live(struct fog_task *task, struct fog_error *err)
{
    const struct fog_table *table = &task->table;
    if (table->dataset && table->dataset->is_activity) {
        return true;
    }
    unsigned best = FOG_OWN_DIALECT;
    size_t most_known = 0;
    for (unsigned dialect = 0; dialect < FOG_N_DIALECTS; dialect++) {
        size_t n_known = 0;
        for (size_t c = 0; c < table->n_columns; c++) {
            n_known += column_named(dialect, table->columns[c].name).name != NULL;
        }
        if (n_known > most_known) {
            best = dialect;
            most_known = n_known;
        }
    }
    for (size_t c = 0; c < table->n_columns; c++) {
        if (!task->left_out[c] && !column_named(best, table->columns[c].name).name) {
            task->left_out[c] = FOG_NOT_LIVE;
        }
    }
    return most_known >= LEAST_KNOWN_COLUMNS ||
           fog_fail_at(err, table->name, 0,
                       "--live does not know this table's columns; it knows KDD99, NSL-KDD, "
                       "UNSW-NB15, CICIDS2017, InSDN, ToN-IoT, BoT-IoT and the NetFlow editions");
}
