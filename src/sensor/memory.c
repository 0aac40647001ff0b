#include "sensor/memory.h"

#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LEAST_TABLES = 2 << 20,
    PROGRAMS = 10 << 20, /* The code, libraries, models, store and the tables of fixed size. */
    TAP = 2 << 20,       /* A capturing process, without its ring. */
};

size_t fog_memory_for_ring(const struct fog_config *config)
{
    size_t share = (config->megabytes - 8) / 7 * (1 << 20) / FOG_MAX(config->interfaces.count, 1);
    return FOG_MIN(FOG_MAX(share, 1 << 20), 256 << 20);
}

/* All but the detector's tables. */
static size_t fixed_bytes(const struct fog_config *config)
{
    size_t libraries = config->fleet.broker ? 8 << 20 : 0;
    for (size_t i = 0; i < config->n_outputs; i++) {
        libraries = FOG_MAX(libraries, fog_output_kind_of(config->outputs[i].to)->megabytes << 20);
    }
    size_t switches = config->openflow.count ? 4 << 20 : 0;
    return PROGRAMS + libraries + switches + config->interfaces.count * (fog_memory_for_ring(config) + TAP);
}

/* The tables get half of the rest.  What grows with them takes the other half, up to 24 MB: the ARP rule's hosts, open
 * incidents, and the baseline and list of devices while they are saved. */
size_t fog_memory_for_detector(const struct fog_config *config)
{
    size_t all = config->megabytes << 20, rest = all - FOG_MIN(all, fixed_bytes(config));
    return FOG_MAX(rest - FOG_MIN(rest / 2, 24 << 20), LEAST_TABLES);
}

size_t fog_memory_needed(const struct fog_config *config)
{
    return (fixed_bytes(config) + LEAST_TABLES * 3 / 2) >> 20;
}

/* The pages of code and constants stay in the kernel's cache, from which any that is needed again comes back. */
static int unmap_read_only(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size, (void)context;
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++) {
        uintptr_t start = object->dlpi_addr + part->p_vaddr, end = (start + part->p_memsz) / page * page;
        start += -start % page;
        if (part->p_type == PT_LOAD && !(part->p_flags & PF_W) && start < end) {
            madvise((void *)start, end - start, MADV_DONTNEED); /* NOLINT(performance-no-int-to-ptr) */
        }
    }
    return 0;
}

void fog_memory_release_unused(void)
{
    malloc_trim(0);
    dl_iterate_phdr(unmap_read_only, NULL);
}
