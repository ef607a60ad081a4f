target_sources(fuzz_manifest PRIVATE
  ${PROJECT_SOURCE_DIR}/src/cli/dump/parse.c ${PROJECT_SOURCE_DIR}/src/cli/dump/files.c)
