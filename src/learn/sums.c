#include "learn/sums.h"

void fog_sums_add(double *into, const double *from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        into[i] += from[i];
    }
}

bool fog_sums_are_known(const struct fog_sums *sums)
{
    return sums && sums->n_used < sums->n_known;
}

bool fog_sums_total(struct fog_sums *sums, double *values, size_t count, fog_sums_join *join)
{
    if (!sums) {
        return true;
    }
    if (count <= sums->n_known - sums->n_used) {
        memcpy(values, sums->known + sums->n_used, count * sizeof *values);
        sums->n_used += count;
        return true;
    }
    sums->asked = memcpy(fog_resize(NULL, count, sizeof *values), values, count * sizeof *values);
    sums->n_asked = count;
    sums->join = join;
    return false;
}

void fog_sums_settle(struct fog_sums *sums)
{
    sums->known = fog_resize(sums->known, sums->n_known + sums->n_asked, sizeof *sums->known);
    memcpy(sums->known + sums->n_known, sums->asked, sums->n_asked * sizeof *sums->known);
    free(sums->asked);
    *sums = (struct fog_sums){.known = sums->known, .n_known = sums->n_known + sums->n_asked};
}

void fog_sums_free(struct fog_sums *sums)
{
    free(sums->known);
    free(sums->asked);
    *sums = (struct fog_sums){0};
}

bool fog_is_summed(const struct fog_recipe *recipe)
{
    bool is_summed = recipe->method->is_summed;
    for (size_t m = 0; m < recipe->n_members; m++) {
        for (const struct fog_recipe *stage = recipe->members[m]; stage; stage = stage->next) {
            is_summed &= fog_is_summed(stage);
        }
    }
    return is_summed;
}
