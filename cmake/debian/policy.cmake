# cpack runs this on the staged files, for what Debian wants otherwise than cmake --install has it.
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
set(doc ${share}/doc/perfmill)

file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
file(REMOVE ${doc}/LICENSE)
file(COPY ${CMAKE_CURRENT_LIST_DIR}/copyright DESTINATION ${doc} NO_SOURCE_PERMISSIONS)
configure_file(${CMAKE_CURRENT_LIST_DIR}/lintian-overrides ${share}/lintian/overrides/perfmill
  COPYONLY NO_SOURCE_PERMISSIONS)

string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${doc}/changelog "perfmill (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium

  * Built from source. The changes are in its git history.

 -- ${CPACK_PACKAGE_CONTACT}  ${now}
")

file(GLOB pages ${share}/man/*/*)
execute_process(COMMAND gzip -9n ${pages} ${doc}/changelog COMMAND_ERROR_IS_FATAL ANY)
# Whatever the builder's umask.
execute_process(COMMAND chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY}/usr
  COMMAND_ERROR_IS_FATAL ANY)
