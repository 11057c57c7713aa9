/* Noticing other processes that a launcher has started for the same job. */
#include "team.h"

#include <stdlib.h>
#include <string.h>

/* The first that is set counts, since mpirun may itself run in a Slurm step. SLURM_NTASKS is not
 * here: a batch script has it too, and is one process. */
static const char *const *const sizes =
    CGR_NAMES(TEAM_VARIABLE, "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS");

static const char *const *const ranks = CGR_NAMES("PMIX_RANK", "PMI_RANK", "SLURM_PROCID");

static const char *first_set(const char *const *names)
{
    while (*names && !getenv(*names))
        names++;
    return *names;
}

static bool holds(const char *name, const char *value)
{
    const char *held = getenv(name);
    return held && strcmp(held, value) == 0;
}

/* The variable that tells of other processes, or NULL. */
static const char *evidence(void)
{
    const char *size = first_set(sizes), *rank = first_set(ranks);
    if (size && !holds(size, "1"))
        return size;
    if (rank && !holds(rank, "0"))
        return rank;

    /* PMIx and PMI may give no size, and then rank 0 cannot know that it is alone. */
    return size ? NULL : first_set(CGR_NAMES("PMIX_RANK", "PMI_RANK"));
}

cgr_status team_check_alone(const char *advice, cgr_error *error)
{
    const char *name = evidence();
    if (!name)
        return CGR_OK;
    return CGR_FAIL(error, CGR_ERROR_VALUE,
                    "%s=%.20s tells of a launcher whose processes cannot be joined, so each would "
                    "train alone: %s. If they are meant to, unset the launcher's variables",
                    name, getenv(name), advice);
}
