/* A library that knows nothing of toroid. Its constructor must still run only once. */
#include <stdio.h>

static int width;

__attribute__((constructor)) static void greet(void) {
  width = puts("plate") >= 0 ? 5 : 0;
  fflush(stdout);
}

int banner_width(void) { return width; }
