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
    <elf-symbol name='gprof_context_adopt' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_context_capture' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_context_restore' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_counter_add' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_counter_register' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_counter_set' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_counter_value' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_device_alloc' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_device_command_register' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_device_complete' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_device_declare' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_device_faulted' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_device_fence' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_device_fence_passed' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_device_free' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_device_host_ns' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_device_queue_create' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_device_queue_destroy' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_device_report' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_device_stalled' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_device_submit' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_device_submitted' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_device_sync_clock' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_disable_dump' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_disable_profiling' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_dump_flags' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_enable_dump' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_enable_profiling' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_file_sink_path' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_flush' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_host_tensors' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_init' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_last_error' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_mark' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_name_register' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_opencl_attach_table' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_opencl_detach_table' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_output_path' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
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
    <elf-symbol name='gprof_range_begin_named' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_range_begin_named_with' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_range_begin_site' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_range_begin_with' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_range_end' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_range_resume' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_range_suspend' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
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
    <elf-symbol name='gprof_step_begin_kind' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_step_end' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_step_resume' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gprof_step_suspend' version='GPROF_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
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
  <abi-instr address-size='64' path='context.c' language='LANG_C11'>
    <typedef-decl name='gprof_adoption' type-id='9c313c2d' id='2051b433'/>
    <pointer-type-def type-id='57043572' size-in-bits='64' id='38c3488d'/>
    <function-decl name='gprof_context_capture' mangled-name='gprof_context_capture' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_context_capture@@GPROF_0.1'>
      <parameter type-id='38c3488d' name='context'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gprof_context_adopt' mangled-name='gprof_context_adopt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_context_adopt@@GPROF_0.1'>
      <parameter type-id='9fef0b18' name='context'/>
      <return type-id='2051b433'/>
    </function-decl>
    <function-decl name='gprof_context_restore' mangled-name='gprof_context_restore' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_context_restore@@GPROF_0.1'>
      <parameter type-id='2051b433' name='adoption'/>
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
  <abi-instr address-size='64' path='local.c' language='LANG_C11'>
    <function-decl name='gprof_tensor_view' mangled-name='gprof_tensor_view' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_tensor_view@@GPROF_0.1'>
      <parameter type-id='b8df1c48' name='tensor'/>
      <return type-id='70b81f7d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='stalls.c' language='LANG_C11'>
    <class-decl name='gprof_device_fault' size-in-bits='448' is-struct='yes' visibility='default' id='ba9b2723'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='detail' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='status' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='address' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='queue' type-id='3f6f27ed' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='correlation' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_device_stall' size-in-bits='384' is-struct='yes' visibility='default' id='05863c35'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='641155b0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='cause' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='start_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='end_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='queue' type-id='3f6f27ed' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='correlation' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gprof_device' type-id='9c313c2d' id='0ba99021'/>
    <typedef-decl name='gprof_device_fault' type-id='ba9b2723' id='9b6447b6'/>
    <typedef-decl name='gprof_device_queue' type-id='9c313c2d' id='3f6f27ed'/>
    <typedef-decl name='gprof_device_stall' type-id='05863c35' id='9fe7979c'/>
    <typedef-decl name='gprof_name' type-id='8f92235e' id='641155b0'/>
    <qualified-type-def type-id='9b6447b6' const='yes' id='2e20b0e6'/>
    <pointer-type-def type-id='2e20b0e6' size-in-bits='64' id='69765124'/>
    <qualified-type-def type-id='9fe7979c' const='yes' id='5df0d50c'/>
    <pointer-type-def type-id='5df0d50c' size-in-bits='64' id='081f8ad2'/>
    <function-decl name='gprof_device_stalled' mangled-name='gprof_device_stalled' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_device_stalled@@GPROF_0.1'>
      <parameter type-id='0ba99021' name='device'/>
      <parameter type-id='081f8ad2' name='stall'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gprof_device_faulted' mangled-name='gprof_device_faulted' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_device_faulted@@GPROF_0.1'>
      <parameter type-id='0ba99021' name='device'/>
      <parameter type-id='69765124' name='fault'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='work.c' language='LANG_C11'>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <class-decl name='gprof_context' size-in-bits='320' is-struct='yes' visibility='default' id='5c82519d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='step' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='op' type-id='641155b0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='phase' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='capture' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='tid' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_device_argument' size-in-bits='384' is-struct='yes' visibility='default' id='c16e4fc2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='type' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='value' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='address' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='role' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_device_outcome' size-in-bits='384' is-struct='yes' visibility='default' id='35680997'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='start_ticks' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='end_ticks' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='status' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='error' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='shape' type-id='c5552898' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_device_work' size-in-bits='576' is-struct='yes' visibility='default' id='7d35fc6c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='command' type-id='33a0f4ab' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='direction' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='shape' type-id='c5552898' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='arguments' type-id='25d581bd' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='argument_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='parent' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_submission' size-in-bits='768' is-struct='yes' visibility='default' id='eee45c7e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='correlation' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='reserved' type-id='f30a67da' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gprof_context' type-id='5c82519d' id='57043572'/>
    <typedef-decl name='gprof_device_argument' type-id='c16e4fc2' id='c3f7ab15'/>
    <typedef-decl name='gprof_device_command' type-id='9c313c2d' id='33a0f4ab'/>
    <typedef-decl name='gprof_device_outcome' type-id='35680997' id='9bbc102e'/>
    <typedef-decl name='gprof_device_work' type-id='7d35fc6c' id='6d33429f'/>
    <typedef-decl name='gprof_submission' type-id='eee45c7e' id='7dae74bf'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='704' id='f30a67da'>
      <subrange length='11' type-id='f0981eeb' id='847bc017'/>
    </array-type-def>
    <qualified-type-def type-id='57043572' const='yes' id='0f4e17a2'/>
    <pointer-type-def type-id='0f4e17a2' size-in-bits='64' id='9fef0b18'/>
    <qualified-type-def type-id='c3f7ab15' const='yes' id='cee7c145'/>
    <pointer-type-def type-id='cee7c145' size-in-bits='64' id='25d581bd'/>
    <qualified-type-def type-id='9bbc102e' const='yes' id='8f9c0dde'/>
    <pointer-type-def type-id='8f9c0dde' size-in-bits='64' id='06a9f71c'/>
    <qualified-type-def type-id='6d33429f' const='yes' id='f3981b6f'/>
    <pointer-type-def type-id='f3981b6f' size-in-bits='64' id='bd72ed9f'/>
    <qualified-type-def type-id='85468ef2' const='yes' id='4df7f422'/>
    <pointer-type-def type-id='4df7f422' size-in-bits='64' id='c5552898'/>
    <pointer-type-def type-id='7dae74bf' size-in-bits='64' id='b1803b24'/>
    <function-decl name='gprof_device_submit' mangled-name='gprof_device_submit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_device_submit@@GPROF_0.1'>
      <parameter type-id='3f6f27ed' name='queue'/>
      <parameter type-id='bd72ed9f' name='work'/>
      <parameter type-id='b1803b24' name='submission'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='gprof_device_submitted' mangled-name='gprof_device_submitted' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_device_submitted@@GPROF_0.1'>
      <parameter type-id='9da381c4' name='status'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gprof_device_complete' mangled-name='gprof_device_complete' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_device_complete@@GPROF_0.1'>
      <parameter type-id='b1803b24' name='submission'/>
      <parameter type-id='06a9f71c' name='outcome'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gprof_device_fence' mangled-name='gprof_device_fence' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_device_fence@@GPROF_0.1'>
      <parameter type-id='3f6f27ed' name='queue'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gprof_device_fence_passed' mangled-name='gprof_device_fence_passed' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_device_fence_passed@@GPROF_0.1'>
      <parameter type-id='3f6f27ed' name='queue'/>
      <parameter type-id='9c313c2d' name='fence'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gprof_device_report' mangled-name='gprof_device_report' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_device_report@@GPROF_0.1'>
      <parameter type-id='3f6f27ed' name='queue'/>
      <parameter type-id='bd72ed9f' name='work'/>
      <parameter type-id='06a9f71c' name='outcome'/>
      <parameter type-id='9fef0b18' name='context'/>
      <parameter type-id='9c313c2d' name='enqueue_ns'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='memory.c' language='LANG_C11'>
    <function-decl name='gprof_device_alloc' mangled-name='gprof_device_alloc' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_device_alloc@@GPROF_0.1'>
      <parameter type-id='0ba99021' name='device'/>
      <parameter type-id='9c313c2d' name='address'/>
      <parameter type-id='9c313c2d' name='bytes'/>
      <parameter type-id='641155b0' name='sort'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gprof_device_free' mangled-name='gprof_device_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_device_free@@GPROF_0.1'>
      <parameter type-id='0ba99021' name='device'/>
      <parameter type-id='9c313c2d' name='address'/>
      <parameter type-id='9c313c2d' name='bytes'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='module.c' language='LANG_C11'>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <class-decl name='gprof_device_info' size-in-bits='1280' is-struct='yes' visibility='default' id='64063889'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='backend' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='type' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='vendor' type-id='80f4b756' visibility='default'/>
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
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='ns_per_tick' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='tick_bits' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='poll' type-id='2b2b0cb0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='wait' type-id='83cc3c64' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='read' type-id='73897384' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='graph' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gprof_device_info' type-id='64063889' id='9e19e7e2'/>
    <qualified-type-def type-id='9e19e7e2' const='yes' id='9fe52ab2'/>
    <pointer-type-def type-id='9fe52ab2' size-in-bits='64' id='4dc20d48'/>
    <pointer-type-def type-id='0ba99021' size-in-bits='64' id='8deb3be2'/>
    <pointer-type-def type-id='8ffec542' size-in-bits='64' id='73897384'/>
    <pointer-type-def type-id='ff4352a2' size-in-bits='64' id='83cc3c64'/>
    <pointer-type-def type-id='e54274f6' size-in-bits='64' id='2b2b0cb0'/>
    <function-decl name='gprof_device_declare' mangled-name='gprof_device_declare' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_device_declare@@GPROF_0.1'>
      <parameter type-id='4dc20d48' name='info'/>
      <parameter type-id='8deb3be2' name='device'/>
      <return type-id='70b81f7d'/>
    </function-decl>
    <function-type size-in-bits='64' id='8ffec542'>
      <parameter type-id='3f6f27ed'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='70b81f7d'/>
    </function-type>
    <function-type size-in-bits='64' id='ff4352a2'>
      <parameter type-id='3f6f27ed'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='70b81f7d'/>
    </function-type>
    <function-type size-in-bits='64' id='e54274f6'>
      <parameter type-id='3f6f27ed'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='device.c' language='LANG_C11'>
    <enum-decl name='gprof_record_kind' id='711be221'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GPROF_RECORD_PROCESS' value='0'/>
      <enumerator name='GPROF_RECORD_END' value='1'/>
      <enumerator name='GPROF_RECORD_THREAD' value='2'/>
      <enumerator name='GPROF_RECORD_SWITCH' value='3'/>
      <enumerator name='GPROF_RECORD_NOTE' value='4'/>
      <enumerator name='GPROF_RECORD_LOSS' value='5'/>
      <enumerator name='GPROF_RECORD_STEP' value='6'/>
      <enumerator name='GPROF_RECORD_RANGE' value='7'/>
      <enumerator name='GPROF_RECORD_SPAN' value='8'/>
      <enumerator name='GPROF_RECORD_MARK' value='9'/>
      <enumerator name='GPROF_RECORD_API' value='10'/>
      <enumerator name='GPROF_RECORD_KERNEL' value='11'/>
      <enumerator name='GPROF_RECORD_COPY' value='12'/>
      <enumerator name='GPROF_RECORD_COMMAND' value='13'/>
      <enumerator name='GPROF_RECORD_STALL' value='14'/>
      <enumerator name='GPROF_RECORD_DEVICE' value='15'/>
      <enumerator name='GPROF_RECORD_ALLOC' value='16'/>
      <enumerator name='GPROF_RECORD_FREE' value='17'/>
      <enumerator name='GPROF_RECORD_RESERVE' value='18'/>
      <enumerator name='GPROF_RECORD_RELEASE' value='19'/>
      <enumerator name='GPROF_RECORD_LEAK' value='20'/>
      <enumerator name='GPROF_RECORD_OBJECT' value='21'/>
      <enumerator name='GPROF_RECORD_COUNTER' value='22'/>
      <enumerator name='GPROF_RECORD_FAULT' value='23'/>
      <enumerator name='GPROF_RECORD_OVERFLOW' value='24'/>
      <enumerator name='GPROF_RECORD_DUMP' value='25'/>
      <enumerator name='GPROF_RECORD_CHECK' value='26'/>
    </enum-decl>
    <typedef-decl name='gprof_record_kind' type-id='711be221' id='c23c0ec5'/>
    <pointer-type-def type-id='3f6f27ed' size-in-bits='64' id='93a3c37a'/>
    <function-decl name='gprof_device_host_ns' mangled-name='gprof_device_host_ns' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_device_host_ns@@GPROF_0.1'>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gprof_device_sync_clock' mangled-name='gprof_device_sync_clock' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_device_sync_clock@@GPROF_0.1'>
      <parameter type-id='0ba99021' name='device'/>
      <parameter type-id='9c313c2d' name='ticks'/>
      <parameter type-id='9c313c2d' name='before_ns'/>
      <parameter type-id='9c313c2d' name='after_ns'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gprof_device_command_register' mangled-name='gprof_device_command_register' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_device_command_register@@GPROF_0.1'>
      <parameter type-id='0ba99021' name='device'/>
      <parameter type-id='c23c0ec5' name='kind'/>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='9c313c2d' name='variant'/>
      <return type-id='33a0f4ab'/>
    </function-decl>
    <function-decl name='gprof_device_queue_create' mangled-name='gprof_device_queue_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_device_queue_create@@GPROF_0.1'>
      <parameter type-id='0ba99021' name='device'/>
      <parameter type-id='9c313c2d' name='flags'/>
      <parameter type-id='93a3c37a' name='queue'/>
      <return type-id='70b81f7d'/>
    </function-decl>
    <function-decl name='gprof_device_queue_destroy' mangled-name='gprof_device_queue_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_device_queue_destroy@@GPROF_0.1'>
      <parameter type-id='3f6f27ed' name='queue'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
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
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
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
    <class-decl name='gprof_launch_shape' size-in-bits='896' is-struct='yes' visibility='default' id='270260cb'>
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
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='vector_registers' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='800'>
        <var-decl name='scalar_registers' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='vector_spills' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='864'>
        <var-decl name='scalar_spills' type-id='8f92235e' visibility='default'/>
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
    <class-decl name='gprof_path' size-in-bits='320' is-struct='yes' visibility='default' id='43fbd131'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='parent' type-id='09da7612' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='detail' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='id' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='depth' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_record' size-in-bits='3072' is-struct='yes' visibility='default' id='515a2357'>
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
      <data-member access='public' layout-offset-in-bits='3008'>
        <var-decl name='path' type-id='09da7613' visibility='default'/>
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
    <class-decl name='gprof_record_command' size-in-bits='1920' is-struct='yes' visibility='default' id='f9420971'>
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
      <data-member access='public' layout-offset-in-bits='1728'>
        <var-decl name='host_cost_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1792'>
        <var-decl name='device_cost_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1856'>
        <var-decl name='clock_error_ns' type-id='9c313c2d' visibility='default'/>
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
    <class-decl name='gprof_record_device' size-in-bits='896' is-struct='yes' visibility='default' id='53e2d712'>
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
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='graph' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_record_dump' size-in-bits='448' is-struct='yes' visibility='default' id='b66417de'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='index' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='verdict' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='values' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='chain' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='ranges' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='evidence' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='unchecked' type-id='80f4b756' visibility='default'/>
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
    <class-decl name='gprof_record_range' size-in-bits='448' is-struct='yes' visibility='default' id='904c438d'>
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
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='origin' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='suspended_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gprof_record_stall' size-in-bits='256' is-struct='yes' visibility='default' id='28d9356a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='queue' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='cause' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='own_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='status' type-id='9da381c4' visibility='default'/>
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
    <class-decl name='gprof_sink' size-in-bits='384' is-struct='yes' visibility='default' id='4ee16331'>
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
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='check' type-id='22fc50ac' visibility='default'/>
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
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='__uint32_t' type-id='f0981eec' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='gprof_event' type-id='665e9a2e' id='4a494179'/>
    <typedef-decl name='gprof_file_format' type-id='625ca749' id='e584043d'/>
    <typedef-decl name='gprof_launch_shape' type-id='270260cb' id='85468ef2'/>
    <typedef-decl name='gprof_options' type-id='d375b69c' id='ee85e3af'/>
    <typedef-decl name='gprof_path' type-id='43fbd131' id='e1d32bdc'/>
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
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='2048' id='c830a673'>
      <subrange length='32' type-id='f0981eeb' id='ae5bde82'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='192' id='c5bff621'>
      <subrange length='3' type-id='f0981eeb' id='56f209d2'/>
    </array-type-def>
    <union-decl name='__anonymous_union__' size-in-bits='2048' is-anonymous='yes' visibility='default' id='ac5ab595'>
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
      <data-member access='public'>
        <var-decl name='room' type-id='c830a673' visibility='default'/>
      </data-member>
    </union-decl>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eec'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='4a494179' const='yes' id='3c508b89'/>
    <pointer-type-def type-id='3c508b89' size-in-bits='64' id='95cbd199'/>
    <qualified-type-def type-id='ee85e3af' const='yes' id='915eeddf'/>
    <pointer-type-def type-id='915eeddf' size-in-bits='64' id='cd7098af'/>
    <qualified-type-def type-id='43fbd131' const='yes' id='ab9a44cc'/>
    <qualified-type-def type-id='e1d32bdc' const='yes' id='ab9a44cd'/>
    <pointer-type-def type-id='ab9a44cc' size-in-bits='64' id='09da7612'/>
    <pointer-type-def type-id='ab9a44cd' size-in-bits='64' id='09da7613'/>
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
    <pointer-type-def type-id='fe93357a' size-in-bits='64' id='22fc50ac'/>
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
    <function-type size-in-bits='64' id='fe93357a'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='70b81f7d'/>
    </function-type>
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
    <typedef-decl name='gprof_call_style' type-id='ba67c435' id='ac3a96c1'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <function-decl name='gprof_call_format' mangled-name='gprof_call_format' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_call_format@@GPROF_0.1'>
      <parameter type-id='24b60370' name='record'/>
      <parameter type-id='95e97e5e' name='index'/>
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
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='gprof_call_argument_name' mangled-name='gprof_call_argument_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_call_argument_name@@GPROF_0.1'>
      <parameter type-id='24b60370' name='record'/>
      <parameter type-id='95e97e5e' name='index'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gprof_call_find_argument' mangled-name='gprof_call_find_argument' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_call_find_argument@@GPROF_0.1'>
      <parameter type-id='24b60370' name='record'/>
      <parameter type-id='80f4b756' name='name'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='gprof_call_numbers' mangled-name='gprof_call_numbers' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_call_numbers@@GPROF_0.1'>
      <parameter type-id='24b60370' name='record'/>
      <parameter type-id='95e97e5e' name='index'/>
      <parameter type-id='5d6479ae' name='numbers'/>
      <parameter type-id='b59d7dce' name='capacity'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='gprof_call_object' mangled-name='gprof_call_object' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_call_object@@GPROF_0.1'>
      <parameter type-id='24b60370' name='record'/>
      <parameter type-id='95e97e5e' name='index'/>
      <return type-id='9c313c2d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='reader.c' language='LANG_C11'>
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
  <abi-instr address-size='64' path='live.c' language='LANG_C11'>
    <function-decl name='gprof_remove_sink' mangled-name='gprof_remove_sink' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_remove_sink@@GPROF_0.1'>
      <parameter type-id='9c313c2d' name='id'/>
      <return type-id='70b81f7d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='paths.c' language='LANG_C11'>
    <function-decl name='gprof_output_path' mangled-name='gprof_output_path' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_output_path@@GPROF_0.1'>
      <parameter type-id='26a90f95' name='path'/>
      <parameter type-id='b59d7dce' name='capacity'/>
      <return type-id='70b81f7d'/>
    </function-decl>
    <function-decl name='gprof_file_sink_path' mangled-name='gprof_file_sink_path' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_file_sink_path@@GPROF_0.1'>
      <parameter type-id='9c313c2d' name='id'/>
      <parameter type-id='26a90f95' name='path'/>
      <parameter type-id='b59d7dce' name='capacity'/>
      <return type-id='70b81f7d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='pools.c' language='LANG_C11'>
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
    <function-decl name='gprof_name_register' mangled-name='gprof_name_register' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_name_register@@GPROF_0.1'>
      <parameter type-id='80f4b756' name='text'/>
      <return type-id='641155b0'/>
    </function-decl>
    <function-decl name='gprof_range_begin_named_with' mangled-name='gprof_range_begin_named_with' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_range_begin_named_with@@GPROF_0.1'>
      <parameter type-id='641155b0' name='name'/>
      <parameter type-id='b34633c2' name='attributes'/>
      <return type-id='fa11dbc0'/>
    </function-decl>
    <function-decl name='gprof_range_begin_named' mangled-name='gprof_range_begin_named' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_range_begin_named@@GPROF_0.1'>
      <parameter type-id='641155b0' name='name'/>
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
  <abi-instr address-size='64' path='suspend.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='8192' id='b54ce520'>
      <subrange length='1024' type-id='f0981eeb' id='c60446f8'/>
    </array-type-def>
    <class-decl name='gprof_suspension' size-in-bits='9216' is-struct='yes' visibility='default' id='253e6443'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='state' type-id='b316cf0d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='name' type-id='b54ce520' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gprof_suspension' type-id='253e6443' id='e9f8726a'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='1024' id='b316cf0d'>
      <subrange length='16' type-id='f0981eeb' id='848d0938'/>
    </array-type-def>
    <qualified-type-def type-id='e9f8726a' const='yes' id='9b9f853a'/>
    <pointer-type-def type-id='9b9f853a' size-in-bits='64' id='0c1e7830'/>
    <pointer-type-def type-id='e9f8726a' size-in-bits='64' id='b49b7043'/>
    <function-decl name='gprof_range_suspend' mangled-name='gprof_range_suspend' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_range_suspend@@GPROF_0.1'>
      <parameter type-id='fa11dbc0' name='range'/>
      <parameter type-id='b49b7043' name='suspension'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gprof_range_resume' mangled-name='gprof_range_resume' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_range_resume@@GPROF_0.1'>
      <parameter type-id='0c1e7830' name='suspension'/>
      <return type-id='fa11dbc0'/>
    </function-decl>
    <function-decl name='gprof_step_suspend' mangled-name='gprof_step_suspend' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_step_suspend@@GPROF_0.1'>
      <parameter type-id='b49b7043' name='suspension'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gprof_step_resume' mangled-name='gprof_step_resume' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_step_resume@@GPROF_0.1'>
      <parameter type-id='0c1e7830' name='suspension'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='training_trace.c' language='LANG_C11'>
    <function-decl name='gprof_step_begin_kind' mangled-name='gprof_step_begin_kind' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_step_begin_kind@@GPROF_0.1'>
      <parameter type-id='9c313c2d' name='step'/>
      <parameter type-id='80f4b756' name='kind'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gprof_step_begin' mangled-name='gprof_step_begin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_step_begin@@GPROF_0.1'>
      <parameter type-id='9c313c2d' name='step'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gprof_step_end' mangled-name='gprof_step_end' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_step_end@@GPROF_0.1'>
      <return type-id='48b5725f'/>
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
      <subrange length='8' type-id='f0981eeb' id='56e0c0b1'/>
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
  <abi-instr address-size='64' path='external.c' language='LANG_C11'>
    <function-decl name='gprof_remove_subscriber' mangled-name='gprof_remove_subscriber' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gprof_remove_subscriber@@GPROF_0.1'>
      <parameter type-id='9c313c2d' name='id'/>
      <return type-id='70b81f7d'/>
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
