/* What each feature of activity rows and flow rows is called in a reason. */
#pragma once

enum fog_unit {
    FOG_UNIT_UNKNOWN,
    FOG_UNIT_PLAIN,
    FOG_UNIT_TALLY, /* A count that grows with the row's span. */
    FOG_UNIT_SHARE,
    FOG_UNIT_SECONDS,
    FOG_UNIT_BYTES,
    FOG_UNIT_FLAG,
    FOG_UNIT_PORT,
};

struct fog_feature_phrase {
    const char *feature, *words;
    enum fog_unit unit;
    const char *rows; /* Set where the name means something else in other rows. */
};

/* 'rows' is a scope's name or "flows".  Returns NULL if there is none. */
const struct fog_feature_phrase *fog_feature_phrase(const char *rows, const char *feature);
