# cmake -DPROGRAM=FILE -DTO=FOLDER -P CopyLibraries.cmake: copies all that it needs but libc.
file(GET_RUNTIME_DEPENDENCIES
  EXECUTABLES ${PROGRAM}
  RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^(ld-linux|libc\\.|libm\\.)")
file(COPY ${libraries} DESTINATION ${TO} FOLLOW_SYMLINK_CHAIN)
