#ifndef PLATE_SMOOTH_H
#define PLATE_SMOOTH_H

#ifdef __cplusplus
extern "C" {
#endif

void smooth(int n, int steps, double *u, double *v);
void fill(int n, double *u);
int banner_width(void);

#ifdef __cplusplus
}
#endif

#endif
