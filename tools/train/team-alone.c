/* The team of a build without MPI. */
#include "team.h"

#include <stdlib.h>
#include <string.h>

cgr_status team_join(team *self, cgr_error *error)
{
    *self = (team){.ranks = 1};
    const char *ranks = getenv(TEAM_VARIABLE);
    if (!ranks || strcmp(ranks, "1") == 0)
        return CGR_OK;
    return CGR_FAIL(error, CGR_ERROR_VALUE,
                    "mpirun started %.20s ranks, but this build has no MPI: configure --with-mpi",
                    ranks);
}

void team_leave(team *self, int exit_status)
{
    (void)self, (void)exit_status;
}
