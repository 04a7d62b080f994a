/* Each region is called once within its assumptions and once outside them. */
#include <stdio.h>

static int data[600], size;
static int *rows[8];

static void narrow_counter(int n, int *a) {
#pragma scop
  for (int i = 0; i < n; i++) a[(unsigned char)i] += i;
#pragma endscop
}

static void unsigned_bound(unsigned n, int *a) {
#pragma scop
  for (unsigned i = 0; i < 20; i++)
    if (i < n - 3) a[i] += 1;
#pragma endscop
}

static void periodic(int n, const int *a, int *b) {
#pragma scop
  for (int i = 0; i < n; i++) b[i] = a[(i + n - 3) % n];
#pragma endscop
}

static void shared_rows(int **a) {
#pragma scop
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8; j++) a[i][j] = 2 * a[i][j] + i;
#pragma endscop
}

static void size_in_output(int *a) {
#pragma scop
  for (int i = 0; i < size; i++) a[i] = 0;
#pragma endscop
}

int main(void) {
  for (int i = 0; i < 600; i++) data[i] = i;
  for (int i = 0; i < 8; i++) rows[i] = data + 400 + 8 * i;
  for (int is_outside = 0; is_outside < 2; is_outside++) {
    narrow_counter(is_outside ? 300 : 200, data);
    unsigned_bound(is_outside ? 1 : 15, data);
    periodic(is_outside ? 2 : 30, data + 10, data + 300);
    shared_rows(rows);
    rows[7] = rows[0];
    size = is_outside ? 1 : 9;
    size_in_output(is_outside ? &size : data + 500);
  }
  for (int i = 0; i < 600; i++) printf("%d\n", data[i]);
  return size;
}
