AC_INIT([plate], [1])
AM_INIT_AUTOMAKE([foreign subdir-objects])
AC_PROG_CC
AC_PROG_CXX
LT_INIT([disable-static])
AC_CHECK_HEADER([no_such_header.h], [AC_MSG_ERROR([found a header that does not exist])])
AC_SEARCH_LIBS([cbrt], [m], [], [AC_MSG_ERROR([cannot link])])
AC_CHECK_SIZEOF([long])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
