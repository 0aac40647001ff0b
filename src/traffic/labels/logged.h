/* Labels from a flow log that has them, as those of IoT-23 and Stratosphere do.  A row takes the commonest class among
 * the log's flows that it covers. */
#pragma once

#include "base/input.h"
#include "traffic/labels/query.h"

struct fog_logged_labels;

struct fog_logged_labels *fog_logged_labels_read(struct fog_input *input, bool for_activity, struct fog_words *classes,
                                                 struct fog_error *err);
void fog_logged_labels_free(struct fog_logged_labels *labels);

/* FOG_NONE if the log does not know the row. */
size_t fog_logged_labels_find(struct fog_logged_labels *labels, const struct fog_label_query *query);
/* Says how many of the log's flows matched nothing, and returns whether any did. */
bool fog_logged_labels_report(const struct fog_logged_labels *labels, const char *path);
