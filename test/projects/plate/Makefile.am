AM_CPPFLAGS = -I$(srcdir)/include -DBORDER=2
AM_CXXFLAGS = -std=c++20

lib_LTLIBRARIES = libsmooth.la
libsmooth_la_SOURCES = smooth/smooth.c smooth/fill.c banner/banner.c

bin_PROGRAMS = plate
plate_SOURCES = app/main.cpp app/report.cpp
plate_LDADD = libsmooth.la
