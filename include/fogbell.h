/* fogbell's C API: learn from tables, and find attacks in packets and flows.  Link with -lfogbell.
 *
 * A function that can fail returns false or NULL, and says why in 'messages', which may be NULL.  None keeps a pointer
 * to its arguments unless it says so, and each *_free() accepts NULL.  Text is UTF-8.
 *
 * Threads may share a model, and a table that is no longer added to.  A detector belongs to one thread at a time.
 * The child of a fork() may use the library if no other thread was inside it at that moment. */
#ifndef FOGBELL_H
#define FOGBELL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct fogbell_messages {
    char error[1024];    /* Empty unless the call failed. */
    char warnings[3072]; /* Lines, as many as fit. */
};

const char *fogbell_version(void);
/* How many threads the calling thread's later calls may use; 0, the default, is one per core.  Results are the same. */
void fogbell_set_threads(unsigned count);
/* For the bytes and text that the library hands over. */
void fogbell_free(void *bytes);

/* Tables.  Each column has one value for every row, and is copied.  Texts are read as the cells of a CSV file are, so
 * "80" is a number and "?" is missing. */

struct fogbell_table;

struct fogbell_table *fogbell_table_new(size_t n_rows, struct fogbell_messages *messages);
/* NaN and infinity are missing. */
bool fogbell_table_add_numbers(struct fogbell_table *table, const char *name, const double *values,
                               struct fogbell_messages *messages);
/* Row i holds texts[codes[i]] or, where 'codes' is NULL, texts[i].  A negative code or a NULL text is missing. */
bool fogbell_table_add_texts(struct fogbell_table *table, const char *name, const char *const *texts, size_t n_texts,
                             const int32_t *codes, struct fogbell_messages *messages);
void fogbell_table_free(struct fogbell_table *table);

/* Models. */

struct fogbell_model;

/* The options of `fogbell train`.  Start from zeros, which are its defaults. */
struct fogbell_options {
    const char *target;     /* The column of labels; a known dataset's own, "label", "class" or the last. */
    const char *drop, *use; /* Comma-separated columns to leave out, and to use though they are addresses or times. */
    const char *weight;     /* The column of row weights. */
    const char *benign;     /* The harmless class; "benign", "normal" or "0". */
    const char *class_weights; /* "balanced", or "CLASS=WEIGHT,...". */
    double false_alarms;       /* Flag this share of held-out benign rows. */
    uint32_t seed;
    bool has_seed;     /* Otherwise it is 1. */
    bool binary;       /* Two classes: benign and attack. */
    bool plain_labels; /* Do not turn a known dataset's labels into its usual classes. */
};

/* 'recipe' is such as "default", "sem" or "zscore | forest(trees=200)".  'options' may be NULL. */
struct fogbell_model *fogbell_fit(const struct fogbell_table *table, const char *recipe,
                                  const struct fogbell_options *options, struct fogbell_messages *messages);
/* Finds the model's columns by name.  Writes for each row the number of its class, and a probability for each class.
 * Either output may be NULL. */
bool fogbell_predict(const struct fogbell_model *model, const struct fogbell_table *table, uint8_t *classes,
                     float *probabilities, struct fogbell_messages *messages);

size_t fogbell_model_n_classes(const struct fogbell_model *model);
/* Lasts as long as the model.  NULL past the last class. */
const char *fogbell_model_class(const struct fogbell_model *model, size_t number);
/* JSON, as from `fogbell inspect --json`.  Release it with fogbell_free(). */
char *fogbell_model_describe(const struct fogbell_model *model, struct fogbell_messages *messages);

/* These are the model files of the fogbell program.  A file is written whole or not at all. */
bool fogbell_model_save(const struct fogbell_model *model, const char *path, struct fogbell_messages *messages);
struct fogbell_model *fogbell_model_load(const char *path, struct fogbell_messages *messages);
/* The same in memory.  Release the bytes with fogbell_free(). */
void *fogbell_model_to_bytes(const struct fogbell_model *model, size_t *size, struct fogbell_messages *messages);
struct fogbell_model *fogbell_model_from_bytes(const void *bytes, size_t size, struct fogbell_messages *messages);
void fogbell_model_free(struct fogbell_model *model);

/* Detection.  Times are nanoseconds since 1970, and traffic should come roughly in their order. */

struct fogbell_detector;

/* Gets an EVE alert record when an incident opens, and another when it closes.  'json' lasts during the call, in which
 * the detector must not be used. */
typedef void fogbell_alert_handler(void *context, const char *json);

/* What a flow export or a log says of a connection.  Index 0 is the side that began it, and 1 the other. */
struct fogbell_flow {
    const char *address[2]; /* IPv4 or IPv6. */
    uint16_t port[2];       /* For ICMP, the type and the code. */
    uint8_t protocol;       /* 6 for TCP, 17 for UDP, and so on. */
    uint8_t tcp_flags[2];   /* All that each side sent; zeros if unknown. */
    uint64_t packets[2];
    uint64_t bytes[2]; /* From the IP header on. */
    int64_t first, last;
};

/* Runs the model files or, if there are none, the built-in models.  'sensor' is the records' "host". */
struct fogbell_detector *fogbell_detector_new(const char *const *model_paths, size_t n_models, const char *sensor,
                                              fogbell_alert_handler *handler, void *context,
                                              struct fogbell_messages *messages);
/* 'link_type' is a LINKTYPE_ number of pcap: 1 for Ethernet, 101 for raw IP.  A malformed frame is skipped. */
bool fogbell_detector_add_packet(struct fogbell_detector *detector, int64_t time, unsigned link_type, const void *frame,
                                 size_t captured, size_t on_wire, struct fogbell_messages *messages);
bool fogbell_detector_add_flow(struct fogbell_detector *detector, const struct fogbell_flow *flow,
                               struct fogbell_messages *messages);
/* Moves the clock while a link is silent, so that incidents open and close on time. */
bool fogbell_detector_advance(struct fogbell_detector *detector, int64_t now, struct fogbell_messages *messages);
/* Scores what is pending and closes every incident.  After that the detector can only be freed. */
bool fogbell_detector_finish(struct fogbell_detector *detector, struct fogbell_messages *messages);
void fogbell_detector_free(struct fogbell_detector *detector);

/* Commands, here or on a cluster.  docs/c-api.md says what an engine must do. */

typedef void fogbell_receiver(void *to, uint64_t key, const void *bytes, size_t size);

/* What moves a cluster's bytes, as Spark does. */
struct fogbell_engine {
    void *context;
    /* Carries out a request, which is JSON, and passes each of its replies to 'reply'. */
    bool (*serve)(void *context, const char *request, const void *bytes, size_t size, fogbell_receiver *reply, void *to,
                  struct fogbell_messages *messages);
};

/* Runs `fogbell ARGV...` for train, predict, eval, compare, scan or flows, and sets its exit status.  It prints to the
 * descriptors 'out' and 'errors'.  With an 'engine' it drives a cluster.  It uses getopt, and so resets 'optind'. */
bool fogbell_command(size_t argc, const char *const *argv, int out, int errors, const struct fogbell_engine *engine,
                     int *status, struct fogbell_messages *messages);

/* One task of an engine's run, on a worker. */
struct fogbell_task {
    const void *orders; /* The bytes that came with the request. */
    size_t orders_size;
    uint64_t number, offset;  /* Which task of the request it is, and where in its file its part starts. */
    const char *const *paths; /* Its input, as local files; */
    size_t n_paths;
    const struct fogbell_table *(*next_batch)(void *context); /* or as tables, one or more, and then NULL. */
    fogbell_receiver *emit;
    void *context;
};

bool fogbell_work(const struct fogbell_task *task, struct fogbell_messages *messages);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
