/* The contract of a step, selector, learner or combiner.  A new one is a file, and a line in methods.def.
 *
 * A recipe is a tree of methods with their options.  Fitting it gives a tree of stages of the same form:
 *
 *     minmax -> bpso -> stack              '->' is 'next'
 *                         |- c45           '|-' are 'members'
 *                         |- log -> mlp
 */
#pragma once

#include "learn/archive.h"
#include "learn/rows.h"

enum {
    FOG_MOST_OPTIONS = 13,
    FOG_MOST_NESTING = 16,
    FOG_BATCH_ROWS = 1024 /* The most that 'score' is given at once. */
};

enum fog_option_kind {
    FOG_OPTION_WHOLE,
    FOG_OPTION_REAL,
    FOG_OPTION_CHOICE, /* One of the comma-separated 'text'; its value is its place, and the first is the default. */
    FOG_OPTION_WORDS,  /* [a, b]: the recipe's 'words'. */
    FOG_OPTION_RECIPE  /* The recipe's last member; 'text' is the default. */
};

struct fog_option {
    const char *name; /* NULL after the last. */
    enum fog_option_kind kind;
    double usual, least, most;
    const char *text;
};

/* clang-format off */
#define FOG_WHOLE(name, usual, least, most) {name, FOG_OPTION_WHOLE, usual, least, most, NULL}
#define FOG_REAL(name, usual, least, most) {name, FOG_OPTION_REAL, usual, least, most, NULL}
/* clang-format on */

struct fog_recipe {
    const struct fog_method *method;
    double options[FOG_MOST_OPTIONS]; /* In the method's order. */
    const char **words;
    size_t n_words;
    const struct fog_recipe **members;
    size_t n_members;
    const struct fog_recipe *next;
};

struct fog_stage {
    const struct fog_method *method;
    void *state;
    struct fog_shape in, out; /* 'out' starts as 'in'.  A step that changes it does so in both 'fit' and 'pass'. */
    size_t n_classes;
    struct fog_stage **members;
    size_t n_members;
    struct fog_stage *next;
};

/* Something that fitting found out, for reports: a series over rounds, or with 'names' a score for each column. */
struct fog_finding {
    const char *title, *measure;
    const char **names;
    const float *values;
    size_t count;
    struct fog_finding *next;
};

struct fog_fitting {
    struct fog_arena *arena;   /* Holds the stage, and lasts as long as the model. */
    struct fog_arena *scratch; /* Rewound after the fit. */
    uint64_t seed;
    struct fog_finding **findings; /* The list to add to, or NULL. */
    struct fog_error *err;
    struct fog_sums *sums; /* NULL unless the rows are some of many: see sums.h. */
};

enum fog_method_kind { FOG_STEP, FOG_SELECTOR, FOG_LEARNER, FOG_COMBINER };

struct fog_method {
    const char *name; /* Stored in model files, so it never changes. */
    enum fog_method_kind kind;
    const char *summary;
    struct fog_option options[FOG_MOST_OPTIONS]; /* The first may be given without its name. */
    size_t most_members;                         /* Recipes that a combiner takes as plain arguments. */
    size_t state_size;                           /* A stage's 'state' starts as this many zeros. */
    bool mixes_columns; /* A step whose every output depends on the others, so that none may be NULL. */
    bool is_summed;     /* 'fit' learns from the rows only through fog_sums_total(), and can be given none. */
    bool is_slow;       /* Scoring a row costs far more than finding out that it is a copy of another. */
    const void *design; /* What sets it apart from other methods that share its functions. */

    /* Fills the stage, keeping no pointer into 'rows' or 'recipe'. */
    bool (*fit)(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                const struct fog_fitting *fitting);
    /* Saves or loads the stage.  It checks all that 'apply' or 'score' will rely on. */
    void (*pass)(struct fog_stage *stage, struct fog_archive *archive);

    /* Threads share the stage, and each brings its own 'scratch'.  A row's result never depends on the other rows.
     * A step fills the columns of its 'out' shape, and passes on a NULL column as NULL. */
    void (*apply)(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, const float **out);
    /* A learner or combiner writes, row after row, a probability for each class. */
    void (*score)(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, float *probs);
    /* Optional, for a learner that fits each class against the rest: those separate probabilities. */
    void (*score_each)(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, float *probs);
};

#define FOG_METHOD(name) extern const struct fog_method fog_method_##name;
#include "learn/methods.def"
#undef FOG_METHOD

extern const struct fog_method *const fog_methods[]; /* Ends with NULL. */
const struct fog_method *fog_method_find(const char *name);
