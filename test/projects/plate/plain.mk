CPPFLAGS = -Iinclude -DBORDER=2 -MMD -MP
CFLAGS = -O1 -fPIC $(MORE_FLAGS)
CXXFLAGS = -O1 -std=c++20 $(MORE_FLAGS)
LINKER = $(CXX)

plate: app/main.o app/report.o libsmooth.a libbanner.so
	$(LINKER) app/main.o app/report.o -L. -lsmooth -lbanner -Wl,-rpath,'$$ORIGIN' -o $@

libsmooth.a: smooth/smooth.o smooth/fill.o
	$(AR) rcs $@ $^

libbanner.so: banner/banner.c
	cc -shared -fPIC $< -o $@

-include */*.d
