# CPack runs this on the staged files, to put some where Debian expects them.
set(share "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share")
if(EXISTS "${share}/zsh")
  file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
  execute_process(COMMAND gzip -9 --no-name --recursive "${share}/man" COMMAND_ERROR_IS_FATAL ANY)
endif()
