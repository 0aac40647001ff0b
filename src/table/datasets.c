#include "table/datasets.h"

#include <arpa/inet.h>
#include <netinet/ether.h>

#include "base/text.h"

static const struct fog_dataset datasets[] = {
    {
        .name = "KDD99 or NSL-KDD",
        .signature = "protocol_type,srv_count,dst_host_srv_rerror_rate",
        .header = "duration,protocol_type,service,flag,src_bytes,dst_bytes,land,wrong_fragment,urgent,hot,"
                  "num_failed_logins,logged_in,num_compromised,root_shell,su_attempted,num_root,num_file_creations,"
                  "num_shells,num_access_files,num_outbound_cmds,is_host_login,is_guest_login,count,srv_count,"
                  "serror_rate,srv_serror_rate,rerror_rate,srv_rerror_rate,same_srv_rate,diff_srv_rate,"
                  "srv_diff_host_rate,dst_host_count,dst_host_srv_count,dst_host_same_srv_rate,dst_host_diff_srv_rate,"
                  "dst_host_same_src_port_rate,dst_host_srv_diff_host_rate,dst_host_serror_rate,"
                  "dst_host_srv_serror_rate,dst_host_rerror_rate,dst_host_srv_rerror_rate,class,difficulty",
        .first_kinds = "nt.tnnnn",
        .least_columns = 41,
        .labels = "class,label,labels,attack,attack_type,outcome",
        .bookkeeping = "difficulty,difficulty_level,level",
        .families = "normal: normal,"
                    "dos: back land neptune pod smurf teardrop apache2 mailbomb processtable udpstorm worm,"
                    "probe: ipsweep nmap portsweep satan mscan saint,"
                    "r2l: ftp_write guess_passwd imap multihop phf spy warezclient warezmaster named sendmail "
                    "snmpgetattack snmpguess xlock xsnoop httptunnel,"
                    "u2r: buffer_overflow loadmodule perl rootkit ps sqlattack xterm",
        .dotted_labels = true,
    },
    {
        .name = "UNSW-NB15 (raw)",
        .signature = "dsport,sttl,ct_state_ttl",
        .header = "srcip,sport,dstip,dsport,proto,state,dur,sbytes,dbytes,sttl,dttl,sloss,dloss,service,Sload,Dload,"
                  "Spkts,Dpkts,swin,dwin,stcpb,dtcpb,smeansz,dmeansz,trans_depth,res_bdy_len,Sjit,Djit,Stime,Ltime,"
                  "Sintpkt,Dintpkt,tcprtt,synack,ackdat,is_sm_ips_ports,ct_state_ttl,ct_flw_http_mthd,is_ftp_login,"
                  "ct_ftp_cmd,ct_srv_src,ct_srv_dst,ct_dst_ltm,ct_src_ltm,ct_src_dport_ltm,ct_dst_sport_ltm,"
                  "ct_dst_src_ltm,attack_cat,Label",
        .first_kinds = "t.t.ttnnn",
        .least_columns = 47,
        .labels = "attack_cat,label",
        .families = "Backdoor: Backdoors",
        .blank_label = "Normal",
    },
    {.name = "UNSW-NB15", .signature = "sttl,ct_state_ttl,sinpkt", .labels = "attack_cat,label"},
    {.name = "CICIDS2017", .signature = "Flow Duration,Total Fwd Packets,Init_Win_bytes_forward", .labels = "Label"},
    {.name = "InSDN, or another CICFlowMeter table",
     .signature = "Flow Duration,Tot Fwd Pkts,Init Fwd Win Byts",
     .labels = "Label"},
    {.name = "ToN-IoT", .signature = "conn_state,src_ip_bytes,weird_notice", .labels = "type,label"},
    {.name = "BoT-IoT (Argus)",
     .signature = "stddev,srate,drate",
     .labels = "category,attack,subcategory",
     .bookkeeping = "seq,srcid,record,soui,doui,sco,dco"},
    {.name = "BoT-IoT, or another NetFlow edition",
     .signature = "L4_DST_PORT,L7_PROTO,IN_BYTES",
     .labels = "Attack,Label",
     .bookkeeping = "Dataset"},
    {
        .name = "DS2OS",
        .signature = "sourceType,accessedNodeType,operation",
        .header = "sourceID,sourceAddress,sourceType,sourceLocation,destinationServiceAddress,destinationServiceType,"
                  "destinationLocation,accessedNodeAddress,accessedNodeType,operation,value,timestamp,normality",
        .first_kinds = "tttttttt.t.n",
        .least_columns = 12,
        .labels = "normality",
    },
    {.name = "fogbell flows",
     .signature = "src_ip,dest_ip,community_id",
     .labels = "label",
     .bookkeeping = "vlan,network,dest_port"},
    {.name = "fogbell activity",
     .signature = "scope,subject",
     .labels = "label",
     .bookkeeping = "scope,subject",
     .is_activity = true},
};

/* Columns of any table that let a model learn the test bed, or read the answer. */
static const struct {
    const char *reason, *names;
} unfair[] = {
    {"address", "src_ip,dst_ip,dest_ip,source_ip,destination_ip,saddr,daddr,src_addr,dst_addr,ipv4_src_addr,"
                "ipv4_dst_addr,id.orig_h,id.resp_h,smac,dmac,src_mac,dst_mac,flow_id,community_id,sourceID,"
                "sourceAddress,destinationServiceAddress,accessedNodeAddress"},
    {"source port", "sport,src_port,source_port,l4_src_port,id.orig_p"},
    {"time", "ts,time,timestamp,date,datetime,start,end,stime,ltime,start_time,end_time,flow_start_milliseconds,"
             "flow_end_milliseconds"},
    {"row number", "id,uid,index,row,row_id,no.,pkSeqID,Unnamed: 0"},
    {"second label", "label,class,attack,attack_cat,attack_type,attack_label,detailed_label"},
};

const struct fog_dataset *fog_dataset_recognise(const struct fog_table *table)
{
    for (const struct fog_dataset *dataset = datasets; dataset < datasets + FOG_COUNT(datasets); dataset++) {
        const char *list = dataset->signature;
        bool all = true;
        for (struct fog_span name; all && fog_span_next_item(&list, &name);) {
            all = false;
            for (size_t c = 0; c < table->n_columns && !all; c++) {
                all = fog_text_same_name(name, fog_span_of(table->columns[c].name));
            }
        }
        if (all) {
            return dataset;
        }
    }
    return NULL;
}

const char *fog_dataset_header(const char *kinds)
{
    for (const struct fog_dataset *dataset = datasets; dataset < datasets + FOG_COUNT(datasets); dataset++) {
        size_t most_columns = 0;
        const char *list = dataset->header;
        for (struct fog_span name; fog_span_next_item(&list, &name);) {
            most_columns++;
        }
        bool fits = dataset->header && strlen(kinds) >= dataset->least_columns && strlen(kinds) <= most_columns;
        for (size_t i = 0; fits && dataset->first_kinds[i]; i++) {
            fits = dataset->first_kinds[i] == '.' || dataset->first_kinds[i] == kinds[i];
        }
        if (fits) {
            return dataset->header;
        }
    }
    return NULL;
}

static bool holds_addresses(const struct fog_column *column)
{
    size_t tried = FOG_MIN(column->words.count, 20), addresses = 0;
    for (size_t i = 0; i < tried; i++) {
        const char *word = column->words.items[i];
        struct in6_addr ip;
        struct ether_addr mac;
        addresses += inet_pton(AF_INET, word, &ip) || inet_pton(AF_INET6, word, &ip) || ether_aton_r(word, &mac);
    }
    return 2 * addresses > tried;
}

static bool holds_times(const struct fog_column *column)
{
    const char *word = column->words.count ? column->words.items[0] : "";
    size_t date = strspn(word, "0123456789-/.");
    return date >= 8 && date <= 10 && (word[date] == ' ' || word[date] == 'T') && strchr(word, ':');
}

static bool counts_rows(const struct fog_table *table, const struct fog_column *column)
{
    size_t tried = FOG_MIN(table->n_rows, 1000), row = 1;
    while (row < tried && column->cells[row] == column->cells[row - 1] + 1) {
        row++;
    }
    return row == tried && tried >= 20;
}

const char *fog_dataset_unfair(const struct fog_table *table, size_t column)
{
    const struct fog_column *it = &table->columns[column];
    for (size_t i = 0; i < FOG_COUNT(unfair); i++) {
        if (fog_text_listed(unfair[i].names, it->name)) {
            return unfair[i].reason;
        }
    }
    if (table->dataset && fog_text_listed(table->dataset->labels, it->name)) {
        return "second label";
    }
    if (table->dataset && fog_text_listed(table->dataset->bookkeeping, it->name)) {
        return "bookkeeping";
    }
    if (column == 0 && table->n_columns > 2 && strcmp(it->name, "column1") == 0 &&
        (strcmp(table->columns[1].name, "column2") != 0 || counts_rows(table, it))) {
        return "row number"; /* The nameless index that pandas and R write. */
    }
    return holds_addresses(it) ? "address" : holds_times(it) ? "time" : NULL;
}

bool fog_dataset_names_labels(const char *name)
{
    static const char *const parts[] = {"label", "class", "target", "attack", "type", "category", "outcome", "family"};
    bool found = fog_text_listed("y", name);
    for (size_t i = 0; !found && i < FOG_COUNT(parts); i++) {
        found = strcasestr(name, parts[i]);
    }
    return found;
}

bool fog_dataset_benign_label(const char *label)
{
    return fog_text_listed("benign,normal,benign_traffic,normal_traffic,legitimate,0,0.0,false,no", label);
}
