# A script that writes the man page. The options come from `toroid --help` and the variables from
# usage.md, so that neither is described twice. It takes TRANSLATOR, VERSION, DOCS and OUTPUT.
cmake_minimum_required(VERSION 3.25)

function(escape_for_roff variable)
  string(REPLACE "\\" "\\e" text "${${variable}}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REPLACE "'" "\\(aq" text "${text}")
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

execute_process(COMMAND ${TRANSLATOR} --help OUTPUT_VARIABLE OPTIONS COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "^.*\nOPTIONS:\n" "" OPTIONS "${OPTIONS}")
string(REGEX REPLACE "\n[A-Z][^\n]*:\n" "\n" OPTIONS "${OPTIONS}")
string(REGEX REPLACE "<([^>\n]*)>" "\\1" OPTIONS "${OPTIONS}")
escape_for_roff(OPTIONS)
string(REGEX REPLACE "\n    =([^ ]+) +\\\\- +" "\n.br\n\\\\fB\\1\\\\fR: " OPTIONS "${OPTIONS}")
string(REGEX REPLACE "\n  (\\\\-[^ \n]+( [A-Za-z][^ \n]*)?) +\\\\- " "\n.TP\n.B \\1\n" OPTIONS "${OPTIONS}")
string(REGEX REPLACE "\n[ \n]+" "\n" OPTIONS "${OPTIONS}")
string(STRIP "${OPTIONS}" OPTIONS)

file(READ ${DOCS}/usage.md VARIABLES)
string(REGEX REPLACE "^.*\n\\| Variable \\|[^\n]*\n[^\n]*" "" VARIABLES "${VARIABLES}")
string(REGEX REPLACE "\n\n.*" "" VARIABLES "${VARIABLES}")
string(REGEX REPLACE "\\[([^]]*)\\]\\([^)]*\\)" "\\1" VARIABLES "${VARIABLES}")
escape_for_roff(VARIABLES)
string(REGEX REPLACE "`([^`]*)`" "\\\\fB\\1\\\\fR" VARIABLES "${VARIABLES}")
string(REGEX REPLACE "\n\\| ([^|\n]*) \\| ([^\n]*) \\|" "\n.TP\n\\1\n\\2" VARIABLES "${VARIABLES}")
string(STRIP "${VARIABLES}" VARIABLES)

configure_file(${DOCS}/toroid.1.in ${OUTPUT} @ONLY)
file(TOUCH ${OUTPUT})
