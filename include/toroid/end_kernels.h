/* Restores the compiler's settings for the program's own code; see begin_kernels.h. */
#pragma GCC system_header

#ifdef __clang__
#pragma float_control(pop)
#else
#pragma GCC pop_options
#endif
#pragma GCC diagnostic pop
