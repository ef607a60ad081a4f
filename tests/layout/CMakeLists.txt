add_test(NAME layout COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_layout.py)
gprof_test_defaults(layout)
