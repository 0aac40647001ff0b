#include "console/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

static bool check_and_lock(int folder, const char *path, struct fog_error *err)
{
    struct stat status;
    if (folder < 0 || fstat(folder, &status) != 0) {
        return fog_fail_at(err, path, 0, "cannot keep the console's data here: %s", strerror(errno));
    }
    if (status.st_uid != geteuid() || status.st_mode & (S_IWGRP | S_IWOTH)) {
        return fog_fail_at(err, path, 0, "another user can write here; run as its only owner, or choose --data");
    }
    return flock(folder, LOCK_EX | LOCK_NB) == 0 || fog_fail_at(err, path, 0, "another console keeps its data here");
}

int fog_folder_claim(const char *path, struct fog_error *err)
{
    fog_file_make_parents(path);
    int folder = mkdir(path, 0700) == 0 || errno == EEXIST ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (check_and_lock(folder, path, err)) {
        return folder;
    }
    if (folder >= 0) {
        close(folder);
    }
    return -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

void fog_folder_remove(const char *path)
{
    nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}
