/* Preloaded into a service, this adds to its wall clock the seconds in the file WALL_CLOCK_STEP. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static volatile long long *step;

__attribute__((constructor)) static void map_step(void) {
    step = mmap(NULL, sizeof *step, PROT_READ, MAP_SHARED, open(getenv("WALL_CLOCK_STEP"), O_RDONLY), 0);
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    int result = syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_REALTIME && step) now->tv_sec += *step;
    return result;
}

int gettimeofday(struct timeval *now, void *zone) {
    int result = syscall(SYS_gettimeofday, now, zone);
    if (step) now->tv_sec += *step;
    return result;
}
