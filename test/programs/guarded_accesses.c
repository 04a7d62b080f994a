/* The condition keeps the loop away from a null pointer, and from a page that is not there. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { N = 50 };

static void mark(int n, const int *wanted, int *marks) {
#pragma scop
  for (int i = 0; i < n; i++)
    if (wanted[i] > 0) marks[i] = i;
#pragma endscop
}

int main(void) {
  const long page = sysconf(_SC_PAGESIZE);
  char *memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory + page, page, PROT_NONE);
  int *whole = (int *)memory, *short_one = (int *)(memory + page) - 10;
  int wanted[N] = {0};
  mark(N, wanted, NULL);
  for (int i = 0; i < 10; i += 3) wanted[i] = 1;
  mark(N, wanted, short_one);
  for (int i = 0; i < N; i++) wanted[i] = i % 4, whole[i] = -1;
  mark(N, wanted, whole);
  for (int i = 0; i < N; i++) printf("%d %d\n", whole[i], short_one[i % 10]);
  return 0;
}
