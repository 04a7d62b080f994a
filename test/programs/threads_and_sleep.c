/* For two unbound ranks. Looks at this process's threads, and at the state of its sibling. */
#define _GNU_SOURCE
#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

enum { N = 2000000 };
static double data[N];

static int count_threads(void) {
  glob_t tasks;
  glob("/proc/self/task/*", 0, NULL, &tasks);
  const int count = (int)tasks.gl_pathc;
  globfree(&tasks);
  return count;
}

static int sibling_sleeps(void) {
  glob_t processes;
  glob("/proc/[0-9]*/stat", 0, NULL, &processes);
  int sleeps = 0;
  for (size_t at = 0; at < processes.gl_pathc; at++) {
    FILE *file = fopen(processes.gl_pathv[at], "r");
    int id, parent;
    char state;
    if (file && fscanf(file, "%d %*s %c %d", &id, &state, &parent) == 3 && parent == getppid())
      sleeps |= id != getpid() && state == 'S';
    if (file) fclose(file);
  }
  globfree(&processes);
  return sleeps;
}

int main(void) {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  const int before = count_threads();
#pragma scop
  for (int i = 0; i < N; i++) data[i] = 1.0 / (i + 1);
#pragma endscop
  const int added = count_threads() - before;
  puts(added == 0 || 2 * (added + 1) <= CPU_COUNT(&cores) ? "threads fit" : "too many threads");

  int seen = 0;
  for (int attempt = 0; attempt < 1000 && !seen; attempt++) usleep(5000), seen = sibling_sleeps();
  puts(seen ? "the other rank sleeps" : "the other rank spins");
  return data[1] == 0;
}
