/* Prints the process ids of the job's ranks, and then lets something go wrong. Usage: faults FAULT */
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static void smooth(int n, int steps, double u[n][n], double v[n][n]) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 0; j < n; j++) v[i][j] = u[i - 1][j] + u[i + 1][j];
    for (int i = 1; i < n - 1; i++)
      for (int j = 0; j < n; j++) u[i][j] = v[i][j] / 2;
  }
#pragma endscop
}

static pid_t other;

static void kill_other(int signal) { (void)signal, kill(other, SIGKILL); }
static void interrupt_launcher(int signal) { (void)signal, kill(getppid(), SIGINT); }

int main(int argc, char **argv) {
  const int n = 3000;
  void *u = calloc(n * n, sizeof(double)), *v = calloc(n * n, sizeof(double));
  smooth(50, 1, u, v);

  char path[64];
  snprintf(path, sizeof path, "/proc/%d/task/%d/children", getppid(), getppid());
  FILE *ranks = fopen(path, "r");
  for (int pid; fscanf(ranks, "%d", &pid) == 1; printf("%d\n", pid))
    if (pid != getpid()) other = pid;
  fflush(stdout);

  const char *fault = argc > 1 ? argv[1] : "";
  if (!strcmp(fault, "exit")) exit(7);
  if (!strcmp(fault, "quick_exit")) quick_exit(0);
  if (!strcmp(fault, "_exit")) _exit(5);
  if (!strcmp(fault, "none")) return 0;
  if (!strcmp(fault, "abort")) abort();
  if (!strcmp(fault, "memory")) prlimit(other, RLIMIT_AS, &(struct rlimit){1 << 20, 1 << 20}, NULL);
  if (!strcmp(fault, "kill")) signal(SIGALRM, kill_other), ualarm(200000, 0);
  if (!strcmp(fault, "interrupt")) signal(SIGALRM, interrupt_launcher), ualarm(200000, 0);
  smooth(n, 1000000, u, v);
}
