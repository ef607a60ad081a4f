<abi-corpus version='2.1' architecture='elf-amd-x86_64' soname='libgprof.so.0'>
  <elf-function-symbols>
    <elf-symbol name='gprof_add_file_sink' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_add_sink' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_add_subscriber' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_add_switch_handler' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_call_argument_count' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_call_argument_name' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_call_find_argument' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_call_format' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_call_function' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_call_numbers' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_call_object' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_configure_file' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_configure_json' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_counter_add' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_counter_register' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_counter_set' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_counter_value' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_disable_dump' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_disable_profiling' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_dump_flags' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_enable_dump' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_enable_profiling' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_flush' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_host_tensors' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_init' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_last_error' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_mark' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_opencl_attach_table' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_opencl_detach_table' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_pause' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_phase_begin' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_phase_name' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_pool_alloc' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_pool_create' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_pool_free' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_pool_release' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_pool_reserve' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_pool_reset' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_profiling_flags' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_range_begin' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_range_begin_site' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_range_begin_with' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_range_end' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_record_kind_name' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_remove_sink' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_remove_subscriber' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_remove_switch_handler' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_resume' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_set_log_callback' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_shutdown' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_sink_rename_calls' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_span_begin' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_span_end' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_stack_at' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_stack_depth' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_step_begin' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_step_end' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_tensor_view' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_trace_close' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_trace_next' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_trace_open' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_trace_progress' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_trace_replay' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_trigger' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_version' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <elf-variable-symbols>
    <elf-symbol name='gprof_active' size='4' version='GPROF_0.1' is-default-version='yes' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-variable-symbols>
  <abi-instr address-size='64' path='host_table.c' language='LANG_C11'>
    <class-decl name='gprof_opencl_function' size-in-bits='128' is-struct='yes' visibility='default' id='9136c2b2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='slot' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_opencl_table' size-in-bits='256' is-struct='yes' visibility='default' id='e4cf4ff2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='functions' type-id='36db7741' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='library' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gprof_opencl_function' type-id='9136c2b2' id='d75efbe1'/>
    <typedef-decl name='gprof_opencl_table' type-id='e4cf4ff2' id='83733c37'/>
    <qualified-type-def type-id='d75efbe1' const='yes' id='a32a7871'/>
    <pointer-type-def type-id='a32a7871' size-in-bits='64' id='36db7741'/>
    <qualified-type-def type-id='83733c37' const='yes' id='67a36587'/>
    <pointer-type-def type-id='67a36587' size-in-bits='64' id='d3390f57'/>
    <function-decl name='gprof_opencl_attach_table' mangled-name='gprof_opencl_attach_table' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_opencl_attach_table@@GPROF_0.1'>
      <parameter type-id='d3390f57' name='given'/>
      <return type-id='70b81f7d'/>
    </function-decl>
    <function-decl name='gprof_opencl_detach_table' mangled-name='gprof_opencl_detach_table' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_opencl_detach_table@@GPROF_0.1'>
      <parameter type-id='d3390f57' name='given'/>
      <return type-id='70b81f7d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='error.c' language='LANG_C11'>
    <enum-decl name='gprof_log_level' id='2234f2d6'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GPROF_LOG_ERROR' value='0'/>
      <enumerator name='GPROF_LOG_WARNING' value='1'/>
      <enumerator name='GPROF_LOG_INFO' value='2'/>
    </enum-decl>
    <typedef-decl name='gprof_log_callback' type-id='79d8acdc' id='613fd867'/>
    <typedef-decl name='gprof_log_level' type-id='2234f2d6' id='507caab2'/>
    <pointer-type-def type-id='ab95a64a' size-in-bits='64' id='79d8acdc'/>
    <function-decl name='gprof_last_error' mangled-name='gprof_last_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_last_error@@GPROF_0.1'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gprof_set_log_callback' mangled-name='gprof_set_log_callback' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_set_log_callback@@GPROF_0.1'>
      <parameter type-id='613fd867' name='callback'/>
      <parameter type-id='eaa32e2f' name='user'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='ab95a64a'>
      <parameter type-id='507caab2'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='names.c' language='LANG_C11'>
    <function-decl name='gprof_version' mangled-name='gprof_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_version@@GPROF_0.1'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gprof_record_kind_name' mangled-name='gprof_record_kind_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_record_kind_name@@GPROF_0.1'>
      <parameter type-id='8f92235e' name='kind'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gprof_phase_name' mangled-name='gprof_phase_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_phase_name@@GPROF_0.1'>
      <parameter type-id='8f92235e' name='phase'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='gprof.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <enum-decl name='gprof_file_format' id='625ca749'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GPROF_FILE_TRACE' value='0'/>
      <enumerator name='GPROF_FILE_JSONL' value='1'/>
      <enumerator name='GPROF_FILE_CHROME' value='2'/>
    </enum-decl>
    <enum-decl name='gprof_status' id='3ffeefc9'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GPROF_OK' value='0'/>
      <enumerator name='GPROF_PARTIAL' value='1'/>
      <enumerator name='GPROF_ERROR_ARGUMENT' value='-1'/>
      <enumerator name='GPROF_ERROR_CONFIG' value='-2'/>
      <enumerator name='GPROF_ERROR_IO' value='-3'/>
      <enumerator name='GPROF_ERROR_UNSUPPORTED' value='-4'/>
      <enumerator name='GPROF_ERROR_LIMIT' value='-5'/>
      <enumerator name='GPROF_ERROR_STATE' value='-6'/>
      <enumerator name='GPROF_ERROR_CONFLICT' value='-7'/>
      <enumerator name='GPROF_ERROR_TIMEOUT' value='-8'/>
      <enumerator name='GPROF_ERROR_FORMAT' value='-9'/>
      <enumerator name='GPROF_ERROR_DRIVER' value='-10'/>
    </enum-decl>
    <type-decl name='long int' size-in-bits='64' id='95e97e5e'/>
    <class-decl name='gprof_event' size-in-bits='832' is-struct='yes' visibility='default' id='665e9a2e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='type' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='backend' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='op' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='step' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='correlation' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='kernel_id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='queue' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='address' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='start_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='end_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='status' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_launch_shape' size-in-bits='768' is-struct='yes' visibility='default' id='270260cb'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='dimensions' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='global' type-id='c5bff621' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='local' type-id='c5bff621' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='offset' type-id='c5bff621' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='local_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='private_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_options' size-in-bits='384' is-struct='yes' visibility='default' id='d375b69c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='config_file' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='config_json' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='output' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='profiling' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='dump' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_record' size-in-bits='2560' is-struct='yes' visibility='default' id='515a2357'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='phase' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='pid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='tid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='start_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='end_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='step' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='correlation' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='op' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='detail' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='backend' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='tables' type-id='3bde25a0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='stack' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='' type-id='ac5ab595' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_record_call' size-in-bits='384' is-struct='yes' visibility='default' id='8c724478'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='status' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='function' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='traits' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='definition' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='word_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='words' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='data' type-id='9f7200cf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='data_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_record_command' size-in-bits='1600' is-struct='yes' visibility='default' id='f9420971'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='enqueue_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='queued_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='submitted_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='kernel_id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='queue' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='context' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='parent' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='range' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='weight' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='status' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='type' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='672'>
        <var-decl name='direction' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='device' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='device_name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='shape' type-id='85468ef2' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_record_counter' size-in-bits='192' is-struct='yes' visibility='default' id='d615202c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='value' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='category' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='unit' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_record_device' size-in-bits='832' is-struct='yes' visibility='default' id='53e2d712'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='id' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='type' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='vendor' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='platform' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='version' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='driver' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='compute_units' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='clock_mhz' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='memory_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='local_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='max_group_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='wave_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='unified_memory' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_record_dump' size-in-bits='128' is-struct='yes' visibility='default' id='b66417de'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='index' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_record_end' size-in-bits='384' is-struct='yes' visibility='default' id='dbb64d3d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='complete' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='closed' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='lost' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='lost_endings' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='unfinished' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='gaps' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='clock_error_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_record_fault' size-in-bits='192' is-struct='yes' visibility='default' id='2afc4d0c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='status' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='address' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='queue' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_record_memory' size-in-bits='704' is-struct='yes' visibility='default' id='3eaf697b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='address' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='live_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='pool_id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='pool' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='alloc_op' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='alloc_step' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='context' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='device' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='device_name' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_record_object' size-in-bits='320' is-struct='yes' visibility='default' id='0e2ede4f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='handle' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='parent' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='device' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='device_name' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_record_process' size-in-bits='256' is-struct='yes' visibility='default' id='2f989995'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='host' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='version' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='rank' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='wall_offset_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_record_range' size-in-bits='320' is-struct='yes' visibility='default' id='904c438d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='parent' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flops' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='gap_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='depth' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='end_tid' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_record_stall' size-in-bits='128' is-struct='yes' visibility='default' id='28d9356a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='queue' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='cause' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_record_switches' size-in-bits='128' is-struct='yes' visibility='default' id='62e53060'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='profiling' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='dump' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_sink' size-in-bits='320' is-struct='yes' visibility='default' id='4ee16331'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='write' type-id='68c3176e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flush' type-id='b7f9d8e6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='close' type-id='b7f9d8e6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_subscriber' size-in-bits='256' is-struct='yes' visibility='default' id='f1a16894'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='events' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='on_event' type-id='ce2b4dd6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int64_t' type-id='95e97e5e' id='0c9942d2'/>
    <typedef-decl name='__uint32_t' type-id='f0981eeb' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eec' id='8910171f'/>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='gprof_event' type-id='665e9a2e' id='4a494179'/>
    <typedef-decl name='gprof_file_format' type-id='625ca749' id='e584043d'/>
    <typedef-decl name='gprof_launch_shape' type-id='270260cb' id='85468ef2'/>
    <typedef-decl name='gprof_options' type-id='d375b69c' id='ee85e3af'/>
    <typedef-decl name='gprof_record' type-id='515a2357' id='8b0381ca'/>
    <typedef-decl name='gprof_record_call' type-id='8c724478' id='ab3f9e5f'/>
    <typedef-decl name='gprof_record_command' type-id='f9420971' id='6208ae6c'/>
    <typedef-decl name='gprof_record_counter' type-id='d615202c' id='487a7701'/>
    <typedef-decl name='gprof_record_device' type-id='53e2d712' id='5882dec5'/>
    <typedef-decl name='gprof_record_dump' type-id='b66417de' id='58101ab9'/>
    <typedef-decl name='gprof_record_end' type-id='dbb64d3d' id='d94ba01c'/>
    <typedef-decl name='gprof_record_fault' type-id='2afc4d0c' id='6a97eea9'/>
    <typedef-decl name='gprof_record_memory' type-id='3eaf697b' id='04b76208'/>
    <typedef-decl name='gprof_record_object' type-id='0e2ede4f' id='330647ac'/>
    <typedef-decl name='gprof_record_process' type-id='2f989995' id='adab47bc'/>
    <typedef-decl name='gprof_record_range' type-id='904c438d' id='255124e4'/>
    <typedef-decl name='gprof_record_stall' type-id='28d9356a' id='df7529f3'/>
    <typedef-decl name='gprof_record_switches' type-id='62e53060' id='cd129817'/>
    <typedef-decl name='gprof_sink' type-id='4ee16331' id='96b11644'/>
    <typedef-decl name='gprof_status' type-id='3ffeefc9' id='70b81f7d'/>
    <typedef-decl name='gprof_subscriber' type-id='f1a16894' id='379f2235'/>
    <typedef-decl name='gprof_tables' type-id='03fd228f' id='5179325a'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='size_t' type-id='f0981eec' id='b59d7dce'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='192' id='c5bff621'>
      <subrange length='3' type-id='f0981eec' id='56f209d2'/>
    </array-type-def>
    <union-decl name='__anonymous_union__' size-in-bits='1600' is-anonymous='yes' visibility='default' id='ac5ab595'>
      <data-member access='public'>
        <var-decl name='process' type-id='adab47bc' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='end' type-id='d94ba01c' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='switches' type-id='cd129817' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='range' type-id='255124e4' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='call' type-id='ab3f9e5f' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='command' type-id='6208ae6c' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='stall' type-id='df7529f3' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='device' type-id='5882dec5' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='memory' type-id='04b76208' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='object' type-id='330647ac' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='counter' type-id='487a7701' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='fault' type-id='6a97eea9' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='dump' type-id='58101ab9' visibility='default'/>
      </data-member>
    </union-decl>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eeb'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eec'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='4a494179' const='yes' id='3c508b89'/>
    <pointer-type-def type-id='3c508b89' size-in-bits='64' id='95cbd199'/>
    <qualified-type-def type-id='ee85e3af' const='yes' id='915eeddf'/>
    <pointer-type-def type-id='915eeddf' size-in-bits='64' id='cd7098af'/>
    <qualified-type-def type-id='8b0381ca' const='yes' id='db5dd4fa'/>
    <pointer-type-def type-id='db5dd4fa' size-in-bits='64' id='24b60370'/>
    <qualified-type-def type-id='24b60370' const='yes' id='dd37ad83'/>
    <pointer-type-def type-id='dd37ad83' size-in-bits='64' id='e7a6610b'/>
    <qualified-type-def type-id='96b11644' const='yes' id='8461c414'/>
    <pointer-type-def type-id='8461c414' size-in-bits='64' id='a3e7ed9a'/>
    <qualified-type-def type-id='379f2235' const='yes' id='802c9d05'/>
    <pointer-type-def type-id='802c9d05' size-in-bits='64' id='f53b70fd'/>
    <qualified-type-def type-id='5179325a' const='yes' id='4eff47ca'/>
    <pointer-type-def type-id='4eff47ca' size-in-bits='64' id='3bde25a0'/>
    <qualified-type-def type-id='9c313c2d' const='yes' id='c3b7ba7d'/>
    <pointer-type-def type-id='c3b7ba7d' size-in-bits='64' id='713a56f5'/>
    <qualified-type-def type-id='b96825af' const='yes' id='2b61797f'/>
    <pointer-type-def type-id='2b61797f' size-in-bits='64' id='9f7200cf'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <pointer-type-def type-id='5a7a4e84' size-in-bits='64' id='ce2b4dd6'/>
    <pointer-type-def type-id='83dee43c' size-in-bits='64' id='68c3176e'/>
    <pointer-type-def type-id='c5c76c9c' size-in-bits='64' id='b7f9d8e6'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <type-decl name='void' id='48b5725f'/>
    <class-decl name='gprof_tables' is-struct='yes' visibility='default' is-declaration-only='yes' id='03fd228f'/>
    <function-decl name='gprof_flush' mangled-name='gprof_flush' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_flush@@GPROF_0.1'>
      <return type-id='70b81f7d'/>
    </function-decl>
    <function-decl name='gprof_init' mangled-name='gprof_init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_init@@GPROF_0.1'>
      <parameter type-id='cd7098af' name='options'/>
      <return type-id='70b81f7d'/>
    </function-decl>
    <function-decl name='gprof_shutdown' mangled-name='gprof_shutdown' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_shutdown@@GPROF_0.1'>
      <return type-id='70b81f7d'/>
    </function-decl>
    <function-decl name='gprof_configure_file' mangled-name='gprof_configure_file' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_configure_file@@GPROF_0.1'>
      <parameter type-id='80f4b756' name='path'/>
      <return type-id='70b81f7d'/>
    </function-decl>
    <function-decl name='gprof_configure_json' mangled-name='gprof_configure_json' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_configure_json@@GPROF_0.1'>
      <parameter type-id='80f4b756' name='text'/>
      <return type-id='70b81f7d'/>
    </function-decl>
    <function-decl name='gprof_enable_profiling' mangled-name='gprof_enable_profiling' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_enable_profiling@@GPROF_0.1'>
      <parameter type-id='9c313c2d' name='flags'/>
      <return type-id='70b81f7d'/>
    </function-decl>
    <function-decl name='gprof_enable_dump' mangled-name='gprof_enable_dump' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_enable_dump@@GPROF_0.1'>
      <parameter type-id='9c313c2d' name='flags'/>
      <return type-id='70b81f7d'/>
    </function-decl>
    <function-decl name='gprof_add_sink' mangled-name='gprof_add_sink' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_add_sink@@GPROF_0.1'>
      <parameter type-id='a3e7ed9a' name='sink'/>
      <parameter type-id='5d6479ae' name='id'/>
      <return type-id='70b81f7d'/>
    </function-decl>
    <function-decl name='gprof_add_file_sink' mangled-name='gprof_add_file_sink' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_add_file_sink@@GPROF_0.1'>
      <parameter type-id='e584043d' name='format'/>
      <parameter type-id='80f4b756' name='path'/>
      <parameter type-id='5d6479ae' name='id'/>
      <return type-id='70b81f7d'/>
    </function-decl>
    <function-decl name='gprof_add_subscriber' mangled-name='gprof_add_subscriber' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_add_subscriber@@GPROF_0.1'>
      <parameter type-id='f53b70fd' name='subscriber'/>
      <parameter type-id='5d6479ae' name='id'/>
      <return type-id='70b81f7d'/>
    </function-decl>
    <function-type size-in-bits='64' id='5a7a4e84'>
      <parameter type-id='95cbd199'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='83dee43c'>
      <parameter type-id='e7a6610b'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='c5c76c9c'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='format.c' language='LANG_C11'>
    <enum-decl name='gprof_call_style' id='ba67c435'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GPROF_CALL_JSON' value='0'/>
      <enumerator name='GPROF_CALL_TEXT' value='1'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='95e97e5f'/>
    <typedef-decl name='gprof_call_style' type-id='ba67c435' id='ac3a96c1'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <function-decl name='gprof_call_format' mangled-name='gprof_call_format' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_call_format@@GPROF_0.1'>
      <parameter type-id='24b60370' name='record'/>
      <parameter type-id='95e97e5f' name='index'/>
      <parameter type-id='ac3a96c1' name='style'/>
      <parameter type-id='26a90f95' name='text'/>
      <parameter type-id='b59d7dce' name='capacity'/>
      <return type-id='b59d7dce'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='frames.c' language='LANG_C11'>
    <class-decl name='gprof_stack_frame' size-in-bits='256' is-struct='yes' visibility='default' id='33eeeb0c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='module' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='build_id' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gprof_stack_frame' type-id='33eeeb0c' id='44742d57'/>
    <pointer-type-def type-id='44742d57' size-in-bits='64' id='5e9c162a'/>
    <function-decl name='gprof_stack_depth' mangled-name='gprof_stack_depth' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_stack_depth@@GPROF_0.1'>
      <parameter type-id='24b60370' name='record'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='gprof_stack_at' mangled-name='gprof_stack_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_stack_at@@GPROF_0.1'>
      <parameter type-id='24b60370' name='record'/>
      <parameter type-id='b59d7dce' name='index'/>
      <parameter type-id='5e9c162a' name='frame'/>
      <return type-id='70b81f7d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='rename.c' language='LANG_C11'>
    <typedef-decl name='gprof_call_namer' type-id='19b4e30c' id='a301e2cf'/>
    <pointer-type-def type-id='5abbec4a' size-in-bits='64' id='19b4e30c'/>
    <pointer-type-def type-id='96b11644' size-in-bits='64' id='25cf4329'/>
    <class-decl name='gprof_tables' is-struct='yes' visibility='default' is-declaration-only='yes' id='03fd2290'/>
    <function-decl name='gprof_sink_rename_calls' mangled-name='gprof_sink_rename_calls' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_sink_rename_calls@@GPROF_0.1'>
      <parameter type-id='25cf4329' name='sink'/>
      <parameter type-id='a301e2cf' name='namer'/>
      <return type-id='70b81f7d'/>
    </function-decl>
    <function-type size-in-bits='64' id='5abbec4a'>
      <parameter type-id='24b60370'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='80f4b756'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='value.c' language='LANG_C11'>
    <function-decl name='gprof_call_function' mangled-name='gprof_call_function' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_call_function@@GPROF_0.1'>
      <parameter type-id='24b60370' name='record'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gprof_call_argument_count' mangled-name='gprof_call_argument_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_call_argument_count@@GPROF_0.1'>
      <parameter type-id='24b60370' name='record'/>
      <return type-id='95e97e5f'/>
    </function-decl>
    <function-decl name='gprof_call_argument_name' mangled-name='gprof_call_argument_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_call_argument_name@@GPROF_0.1'>
      <parameter type-id='24b60370' name='record'/>
      <parameter type-id='95e97e5f' name='index'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gprof_call_find_argument' mangled-name='gprof_call_find_argument' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_call_find_argument@@GPROF_0.1'>
      <parameter type-id='24b60370' name='record'/>
      <parameter type-id='80f4b756' name='name'/>
      <return type-id='95e97e5f'/>
    </function-decl>
    <function-decl name='gprof_call_numbers' mangled-name='gprof_call_numbers' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_call_numbers@@GPROF_0.1'>
      <parameter type-id='24b60370' name='record'/>
      <parameter type-id='95e97e5f' name='index'/>
      <parameter type-id='5d6479ae' name='numbers'/>
      <parameter type-id='b59d7dce' name='capacity'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='gprof_call_object' mangled-name='gprof_call_object' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_call_object@@GPROF_0.1'>
      <parameter type-id='24b60370' name='record'/>
      <parameter type-id='95e97e5f' name='index'/>
      <return type-id='9c313c2d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='live.c' language='LANG_C11'>
    <function-decl name='gprof_remove_sink' mangled-name='gprof_remove_sink' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_remove_sink@@GPROF_0.1'>
      <parameter type-id='9c313c2d' name='id'/>
      <return type-id='70b81f7d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='reader.c' language='LANG_C11'>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <typedef-decl name='gprof_trace' type-id='f633972f' id='67623e80'/>
    <pointer-type-def type-id='e7a6610b' size-in-bits='64' id='cbeae6f3'/>
    <qualified-type-def type-id='67623e80' const='yes' id='864f0e50'/>
    <pointer-type-def type-id='864f0e50' size-in-bits='64' id='e873ca0e'/>
    <pointer-type-def type-id='67623e80' size-in-bits='64' id='3b8340a7'/>
    <pointer-type-def type-id='3b8340a7' size-in-bits='64' id='3c9e9df7'/>
    <pointer-type-def type-id='b59d7dce' size-in-bits='64' id='78c01427'/>
    <class-decl name='gprof_trace' is-struct='yes' visibility='default' is-declaration-only='yes' id='f633972f'/>
    <function-decl name='gprof_trace_open' mangled-name='gprof_trace_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_trace_open@@GPROF_0.1'>
      <parameter type-id='80f4b756' name='path'/>
      <parameter type-id='3c9e9df7' name='trace'/>
      <return type-id='70b81f7d'/>
    </function-decl>
    <function-decl name='gprof_trace_next' mangled-name='gprof_trace_next' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_trace_next@@GPROF_0.1'>
      <parameter type-id='3b8340a7' name='trace'/>
      <parameter type-id='cbeae6f3' name='records'/>
      <parameter type-id='78c01427' name='count'/>
      <return type-id='70b81f7d'/>
    </function-decl>
    <function-decl name='gprof_trace_replay' mangled-name='gprof_trace_replay' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_trace_replay@@GPROF_0.1'>
      <parameter type-id='3b8340a7' name='trace'/>
      <parameter type-id='a3e7ed9a' name='sink'/>
      <return type-id='70b81f7d'/>
    </function-decl>
    <function-decl name='gprof_trace_progress' mangled-name='gprof_trace_progress' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_trace_progress@@GPROF_0.1'>
      <parameter type-id='e873ca0e' name='trace'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='gprof_trace_close' mangled-name='gprof_trace_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_trace_close@@GPROF_0.1'>
      <parameter type-id='3b8340a7' name='trace'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='counters.c' language='LANG_C11'>
    <class-decl name='gprof_counter_info' size-in-bits='448' is-struct='yes' visibility='default' id='ce55f1f3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='category' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='description' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='unit' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='kind' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='stream_scale' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gprof_counter' type-id='915c8e32' id='d3261dad'/>
    <typedef-decl name='gprof_counter_info' type-id='ce55f1f3' id='464e31a6'/>
    <qualified-type-def type-id='464e31a6' const='yes' id='78069d56'/>
    <pointer-type-def type-id='78069d56' size-in-bits='64' id='6e69ea34'/>
    <pointer-type-def type-id='d3261dad' size-in-bits='64' id='0d5037f0'/>
    <pointer-type-def type-id='0d5037f0' size-in-bits='64' id='cf47ec2e'/>
    <function-decl name='gprof_counter_register' mangled-name='gprof_counter_register' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_counter_register@@GPROF_0.1'>
      <parameter type-id='6e69ea34' name='given'/>
      <parameter type-id='cf47ec2e' name='counter'/>
      <return type-id='70b81f7d'/>
    </function-decl>
    <class-decl name='gprof_counter' is-struct='yes' visibility='default' is-declaration-only='yes' id='915c8e32'/>
  </abi-instr>
  <abi-instr address-size='64' path='table.c' language='LANG_C11'>
    <qualified-type-def type-id='d3261dad' const='yes' id='e10fdcdd'/>
    <pointer-type-def type-id='e10fdcdd' size-in-bits='64' id='42f8d8d5'/>
    <function-decl name='gprof_counter_add' mangled-name='gprof_counter_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_counter_add@@GPROF_0.1'>
      <parameter type-id='0d5037f0' name='counter'/>
      <parameter type-id='9da381c4' name='amount'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gprof_counter_set' mangled-name='gprof_counter_set' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_counter_set@@GPROF_0.1'>
      <parameter type-id='0d5037f0' name='counter'/>
      <parameter type-id='9da381c4' name='value'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gprof_counter_value' mangled-name='gprof_counter_value' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_counter_value@@GPROF_0.1'>
      <parameter type-id='42f8d8d5' name='counter'/>
      <return type-id='9da381c4'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='host.c' language='LANG_C11'>
    <class-decl name='gprof_tensor' size-in-bits='1472' is-struct='yes' visibility='default' id='9223046b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='handle' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='dtype' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='role' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='rank' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='shape' type-id='c5d13f42' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='strides' type-id='c5d13f42' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gprof_tensor' type-id='9223046b' id='e6c4d6e2'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='512' id='c5d13f42'>
      <subrange length='8' type-id='f0981eec' id='56e0c0b1'/>
    </array-type-def>
    <qualified-type-def type-id='e6c4d6e2' const='yes' id='56793fb2'/>
    <pointer-type-def type-id='56793fb2' size-in-bits='64' id='b8df1c48'/>
    <function-decl name='gprof_host_tensors' mangled-name='gprof_host_tensors' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_host_tensors@@GPROF_0.1'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='b8df1c48' name='tensors'/>
      <parameter type-id='b59d7dce' name='count'/>
      <return type-id='70b81f7d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='local.c' language='LANG_C11'>
    <function-decl name='gprof_tensor_view' mangled-name='gprof_tensor_view' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_tensor_view@@GPROF_0.1'>
      <parameter type-id='b8df1c48' name='tensor'/>
      <return type-id='70b81f7d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='external.c' language='LANG_C11'>
    <function-decl name='gprof_remove_subscriber' mangled-name='gprof_remove_subscriber' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_remove_subscriber@@GPROF_0.1'>
      <parameter type-id='9c313c2d' name='id'/>
      <return type-id='70b81f7d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='memory.c' language='LANG_C11'>
    <typedef-decl name='gprof_pool' type-id='9c313c2d' id='d8336429'/>
    <function-decl name='gprof_pool_create' mangled-name='gprof_pool_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_pool_create@@GPROF_0.1'>
      <parameter type-id='80f4b756' name='name'/>
      <return type-id='d8336429'/>
    </function-decl>
    <function-decl name='gprof_pool_reserve' mangled-name='gprof_pool_reserve' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_pool_reserve@@GPROF_0.1'>
      <parameter type-id='d8336429' name='pool'/>
      <parameter type-id='eaa32e2f' name='block'/>
      <parameter type-id='9c313c2d' name='bytes'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gprof_pool_release' mangled-name='gprof_pool_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_pool_release@@GPROF_0.1'>
      <parameter type-id='d8336429' name='pool'/>
      <parameter type-id='eaa32e2f' name='block'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gprof_pool_alloc' mangled-name='gprof_pool_alloc' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_pool_alloc@@GPROF_0.1'>
      <parameter type-id='d8336429' name='pool'/>
      <parameter type-id='eaa32e2f' name='block'/>
      <parameter type-id='9c313c2d' name='offset'/>
      <parameter type-id='9c313c2d' name='bytes'/>
      <parameter type-id='80f4b756' name='name'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gprof_pool_free' mangled-name='gprof_pool_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_pool_free@@GPROF_0.1'>
      <parameter type-id='d8336429' name='pool'/>
      <parameter type-id='eaa32e2f' name='block'/>
      <parameter type-id='9c313c2d' name='offset'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gprof_pool_reset' mangled-name='gprof_pool_reset' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_pool_reset@@GPROF_0.1'>
      <parameter type-id='d8336429' name='pool'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='ranges.c' language='LANG_C11'>
    <enum-decl name='gprof_phase' id='d55dacda'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GPROF_PHASE_NONE' value='0'/>
      <enumerator name='GPROF_PHASE_DATA' value='1'/>
      <enumerator name='GPROF_PHASE_FORWARD' value='2'/>
      <enumerator name='GPROF_PHASE_BACKWARD' value='3'/>
      <enumerator name='GPROF_PHASE_UPDATE' value='4'/>
    </enum-decl>
    <class-decl name='gprof_range_attributes' size-in-bits='320' is-struct='yes' visibility='default' id='257c2089'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='detail' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flops' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='phase' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_site' size-in-bits='128' is-struct='yes' visibility='default' id='5d222091'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='id' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gprof_phase' type-id='d55dacda' id='8feb3216'/>
    <typedef-decl name='gprof_range' type-id='9c313c2d' id='fa11dbc0'/>
    <typedef-decl name='gprof_range_attributes' type-id='257c2089' id='8bbfc5ac'/>
    <typedef-decl name='gprof_site' type-id='5d222091' id='887ae640'/>
    <qualified-type-def type-id='8bbfc5ac' const='yes' id='e578de5c'/>
    <pointer-type-def type-id='e578de5c' size-in-bits='64' id='b34633c2'/>
    <pointer-type-def type-id='887ae640' size-in-bits='64' id='ca9fce89'/>
    <function-decl name='gprof_range_begin_with' mangled-name='gprof_range_begin_with' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_range_begin_with@@GPROF_0.1'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='b34633c2' name='attributes'/>
      <return type-id='fa11dbc0'/>
    </function-decl>
    <function-decl name='gprof_range_begin' mangled-name='gprof_range_begin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_range_begin@@GPROF_0.1'>
      <parameter type-id='80f4b756' name='name'/>
      <return type-id='fa11dbc0'/>
    </function-decl>
    <function-decl name='gprof_phase_begin' mangled-name='gprof_phase_begin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_phase_begin@@GPROF_0.1'>
      <parameter type-id='8feb3216' name='phase'/>
      <return type-id='fa11dbc0'/>
    </function-decl>
    <function-decl name='gprof_range_begin_site' mangled-name='gprof_range_begin_site' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_range_begin_site@@GPROF_0.1'>
      <parameter type-id='ca9fce89' name='site'/>
      <return type-id='fa11dbc0'/>
    </function-decl>
    <function-decl name='gprof_range_end' mangled-name='gprof_range_end' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_range_end@@GPROF_0.1'>
      <parameter type-id='fa11dbc0' name='range'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='spans.c' language='LANG_C11'>
    <typedef-decl name='gprof_span' type-id='9c313c2d' id='5b1867ff'/>
    <function-decl name='gprof_span_begin' mangled-name='gprof_span_begin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_span_begin@@GPROF_0.1'>
      <parameter type-id='80f4b756' name='name'/>
      <return type-id='5b1867ff'/>
    </function-decl>
    <function-decl name='gprof_span_end' mangled-name='gprof_span_end' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_span_end@@GPROF_0.1'>
      <parameter type-id='5b1867ff' name='span'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gprof_mark' mangled-name='gprof_mark' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_mark@@GPROF_0.1'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='80f4b756' name='detail'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='training_trace.c' language='LANG_C11'>
    <function-decl name='gprof_step_begin' mangled-name='gprof_step_begin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_step_begin@@GPROF_0.1'>
      <parameter type-id='9c313c2d' name='step'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gprof_step_end' mangled-name='gprof_step_end' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_step_end@@GPROF_0.1'>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='triggers.c' language='LANG_C11'>
    <function-decl name='gprof_trigger' mangled-name='gprof_trigger' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_trigger@@GPROF_0.1'>
      <parameter type-id='80f4b756' name='reason'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='handlers.c' language='LANG_C11'>
    <typedef-decl name='gprof_switch_handler' type-id='0bbd130e' id='5b459f10'/>
    <pointer-type-def type-id='d750a654' size-in-bits='64' id='0bbd130e'/>
    <function-decl name='gprof_add_switch_handler' mangled-name='gprof_add_switch_handler' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_add_switch_handler@@GPROF_0.1'>
      <parameter type-id='5b459f10' name='handler'/>
      <parameter type-id='eaa32e2f' name='user'/>
      <parameter type-id='5d6479ae' name='id'/>
      <return type-id='70b81f7d'/>
    </function-decl>
    <function-decl name='gprof_remove_switch_handler' mangled-name='gprof_remove_switch_handler' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_remove_switch_handler@@GPROF_0.1'>
      <parameter type-id='9c313c2d' name='id'/>
      <return type-id='70b81f7d'/>
    </function-decl>
    <function-type size-in-bits='64' id='d750a654'>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='switch.c' language='LANG_C11'>
    <var-decl name='gprof_active' type-id='8f92235e' mangled-name='gprof_active' visibility='default' elf-symbol-id='gprof_active@@GPROF_0.1'/>
    <function-decl name='gprof_profiling_flags' mangled-name='gprof_profiling_flags' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_profiling_flags@@GPROF_0.1'>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gprof_dump_flags' mangled-name='gprof_dump_flags' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_dump_flags@@GPROF_0.1'>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gprof_disable_profiling' mangled-name='gprof_disable_profiling' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_disable_profiling@@GPROF_0.1'>
      <parameter type-id='9c313c2d' name='flags'/>
      <return type-id='70b81f7d'/>
    </function-decl>
    <function-decl name='gprof_disable_dump' mangled-name='gprof_disable_dump' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_disable_dump@@GPROF_0.1'>
      <parameter type-id='9c313c2d' name='flags'/>
      <return type-id='70b81f7d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='window.c' language='LANG_C11'>
    <function-decl name='gprof_pause' mangled-name='gprof_pause' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_pause@@GPROF_0.1'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gprof_resume' mangled-name='gprof_resume' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_resume@@GPROF_0.1'>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
