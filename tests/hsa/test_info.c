/* *_get_info results. Every attribute that the runtime answers is asked again with its value
 * against a guard page, so that reading more than the runtime wrote is a crash. */
#include "calls/decoded.h"
#include "checks.h"

#include <hsa/hsa_ext_finalize.h>
#include <hsa/hsa_ven_amd_aqlprofile.h>
#include <hsa/hsa_ven_amd_loader.h>
#include <sys/mman.h>

HSA_SUITE(info);

enum {
    PAGE = 4096
};

static struct {
    gpu *device;
    hsa_region_t region;
    hsa_cache_t cache;
    hsa_isa_t isa;
    hsa_wavefront_t wavefront;
    hsa_executable_symbol_t symbol;
    hsa_loaded_code_object_t loaded;
    hsa_ven_amd_loader_1_01_pfn_t loader;
    hsa_code_object_t code;
    hsa_code_symbol_t code_symbol;
    hsa_ven_amd_aqlprofile_1_00_pfn_t profiler;
    hsa_ven_amd_aqlprofile_profile_t profile;
} the;

/* Debian's ROCr asserts on an attribute that it has no answer to. */
static hsa_status_t ask_code_object(int attribute, void *value)
{
    const bool is_answered = attribute != HSA_CODE_OBJECT_INFO_TYPE &&
                             attribute <= HSA_CODE_OBJECT_INFO_DEFAULT_FLOAT_ROUNDING_MODE;
    return is_answered ? hsa_code_object_get_info(the.code, attribute, value) : HSA_STATUS_ERROR;
}

/* X(name, call) */
#define QUERIES(X)                                                                           \
    X(system, hsa_system_get_info(attribute, value))                                         \
    X(agent, hsa_agent_get_info(the.device->agent, attribute, value))                        \
    X(cpu, hsa_agent_get_info(the.device->cpu, attribute, value))                            \
    X(region, hsa_region_get_info(the.region, attribute, value))                             \
    X(pool, hsa_amd_memory_pool_get_info(the.device->device_pool, attribute, value))         \
    X(link, hsa_amd_agent_memory_pool_get_info(the.device->agent, the.device->host_pool,     \
                                               attribute, value))                            \
    X(cache, hsa_cache_get_info(the.cache, attribute, value))                                \
    X(isa, hsa_isa_get_info_alt(the.isa, attribute, value))                                  \
    X(wavefront, hsa_wavefront_get_info(the.wavefront, attribute, value))                    \
    X(executable, hsa_executable_get_info(the.device->executable, attribute, value))         \
    X(symbol, hsa_executable_symbol_get_info(the.symbol, attribute, value))                  \
    X(code, ask_code_object(attribute, value))                                               \
    X(code_symbol, hsa_code_symbol_get_info(the.code_symbol, attribute, value))              \
    X(program, hsa_ext_program_get_info((hsa_ext_program_t){1}, attribute, value))           \
    X(profile, the.profiler.hsa_ven_amd_aqlprofile_get_info(&the.profile, attribute, value)) \
    X(loaded,                                                                                \
      the.loader.hsa_ven_amd_loader_loaded_code_object_get_info(the.loaded, attribute, value))

#define DEFINE_QUERY(name, call)                               \
    static hsa_status_t ask_##name(int attribute, void *value) \
    {                                                          \
        return call;                                           \
    }
QUERIES(DEFINE_QUERY)

#define DEFINE_TAKER(kind)                                         \
    static hsa_status_t take_##kind(hsa_##kind##_t item, void *to) \
    {                                                              \
        *(hsa_##kind##_t *)to = item;                              \
        return HSA_STATUS_INFO_BREAK;                              \
    }
DEFINE_TAKER(region)
DEFINE_TAKER(cache)
DEFINE_TAKER(wavefront)

static hsa_status_t take_loaded(hsa_executable_t executable, hsa_loaded_code_object_t item,
                                void *to)
{
    (void)executable;
    *(hsa_loaded_code_object_t *)to = item;
    return HSA_STATUS_INFO_BREAK;
}

static hsa_status_t take_code_symbol(hsa_code_object_t code, hsa_code_symbol_t item, void *to)
{
    (void)code;
    *(hsa_code_symbol_t *)to = item;
    return HSA_STATUS_INFO_BREAK;
}

static void find_subjects(void)
{
    setenv("HSA_TOOLS_LIB", EXTENSIONS " " COMPANION, 1);
    start_with(0, NULL);
    the.device = gpu_open();
    const hsa_agent_t agent = the.device->agent;
    GPU_CHECK(hsa_agent_iterate_regions(agent, take_region, &the.region));
    GPU_CHECK(hsa_agent_iterate_caches(agent, take_cache, &the.cache));
    GPU_CHECK(hsa_agent_get_info(agent, HSA_AGENT_INFO_ISA, &the.isa));
    GPU_CHECK(hsa_isa_iterate_wavefronts(the.isa, take_wavefront, &the.wavefront));
    GPU_CHECK(
        hsa_executable_get_symbol_by_name(the.device->executable, "scale.kd", &agent, &the.symbol));
    GPU_CHECK(hsa_system_get_major_extension_table(HSA_EXTENSION_AMD_LOADER, 1, sizeof the.loader,
                                                   &the.loader));
    GPU_CHECK(the.loader.hsa_ven_amd_loader_executable_iterate_loaded_code_objects(
        the.device->executable, take_loaded, &the.loaded));

    size_t size = 0;
    char *bytes = read_file(NOTED_CODE, &size);
    GPU_CHECK(hsa_code_object_deserialize(bytes, size, NULL, &the.code));
    GPU_CHECK(hsa_code_object_iterate_symbols(the.code, take_code_symbol, &the.code_symbol));
    GPU_CHECK(hsa_system_get_major_extension_table(HSA_EXTENSION_AMD_AQLPROFILE,
                                                   hsa_ven_amd_aqlprofile_VERSION_MAJOR,
                                                   sizeof the.profiler, &the.profiler));
}

/* Two fillings show the last byte that the runtime writes, whatever its value. 0 if it refuses. */
static size_t written_size(hsa_status_t (*ask)(int, void *), int attribute)
{
    size_t size = 0;
    for (int filling = 0x55; filling <= 0xaa; filling += 0x55) {
        _Alignas(8) unsigned char value[PAGE];
        if (ask(attribute, memset(value, filling, PAGE)) != HSA_STATUS_SUCCESS) {
            return 0;
        }
        for (size_t i = size; i < PAGE; i++) {
            size = value[i] != filling ? i + 1 : size;
        }
    }
    return size;
}

static void ask_at_the_edge(hsa_status_t (*ask)(int, void *), int attribute)
{
    static char *edge;
    if (!edge) {
        edge = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        edge += PAGE;
        cr_assert_eq(mprotect(edge, PAGE, PROT_NONE), 0);
    }
    const size_t size = written_size(ask, attribute);
    if (size > 0) {
        memset(edge - PAGE, 'x', PAGE);
        assert_ok(gprof_enable_profiling(GPROF_PROFILING_API));
        GPU_CHECK(ask(attribute, edge - size));
        assert_ok(gprof_disable_profiling(GPROF_PROFILING_API));
    }
}

static const cJSON *answer_to(const call_list *calls, const char *attribute)
{
    for (size_t i = 0; i < calls->count; i++) {
        const char *asked = cJSON_GetStringValue(json_at(calls->items[i].json, "attribute"));
        if (asked && strcmp(asked, attribute) == 0) {
            return json_at(calls->items[i].json, "value");
        }
    }
    cr_assert_fail("nothing asked for %s", attribute);
    return NULL;
}

static void assert_answer(const call_list *calls, const char *attribute, const char *part)
{
    assert_contains((const char *)keep(cJSON_PrintUnformatted(answer_to(calls, attribute))), part);
}

Test(info, every_answer_is_typed_and_read_within_its_size)
{
    static const int firsts[] = {0, 0x200, 0x3000, 0xa000, 0xa100};
#define QUERY_ROW(name, call) ask_##name,
    static hsa_status_t (*const queries[])(int, void *) = {QUERIES(QUERY_ROW)};
    find_subjects();
    for (size_t query = 0; query < sizeof queries / sizeof *queries; query++) {
        for (size_t range = 0; range < sizeof firsts / sizeof *firsts; range++) {
            for (int attribute = firsts[range]; attribute < firsts[range] + 40; attribute++) {
                ask_at_the_edge(queries[query], attribute);
            }
        }
    }
    assert_ok(gprof_shutdown());
    const call_list *calls = read_calls(TRACE);
    cr_assert_gt(calls->count, 150);
    for (size_t i = 0; i < calls->count; i++) {
        const decoded *call = &calls->items[i];
        cr_expect(cJSON_IsString(json_at(call->json, "attribute")) &&
                      strncmp(json_at(call->json, "attribute")->valuestring, "HSA_", 4) == 0,
                  "%s has an unnamed attribute: %s", call->name, call->arguments);
    }
    assert_answer(calls, "HSA_AGENT_INFO_NAME", "\"gfx");
    assert_answer(calls, "HSA_AGENT_INFO_DEVICE", "\"HSA_DEVICE_TYPE_GPU\"");
    assert_answer(calls, "HSA_AGENT_INFO_WORKGROUP_MAX_DIM", "[1024,1024,1024]");
    assert_answer(calls, "HSA_SYSTEM_INFO_EXTENSIONS", "HSA_EXTENSION_AMD_PROFILER");
    assert_answer(calls, "HSA_ISA_INFO_NAME", "\"amdgcn-amd-amdhsa--gfx");
    assert_answer(calls, "HSA_EXECUTABLE_INFO_STATE", "HSA_EXECUTABLE_STATE_FROZEN");
    assert_answer(calls, "HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO", "[{\"min_latency\":");
    assert_answer(calls, "HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS", "COARSE_GRAINED");
    assert_answer(calls, "HSA_CODE_OBJECT_INFO_VERSION", "2.1");
    assert_answer(calls, "HSA_CODE_OBJECT_INFO_MACHINE_MODEL", "HSA_MACHINE_MODEL_LARGE");
    assert_answer(calls, "HSA_CODE_SYMBOL_INFO_TYPE", "HSA_SYMBOL_KIND_");
    assert_answer(calls, "HSA_EXT_PROGRAM_INFO_PROFILE", "HSA_PROFILE_FULL");
    assert_answer(calls, "HSA_VEN_AMD_AQLPROFILE_INFO_PMC_DATA", "\"sample_id\":4096");
    cr_assert_str_eq(answer_to(calls, "HSA_EXECUTABLE_SYMBOL_INFO_NAME")->valuestring, "scale.kd");
    cr_assert(cJSON_IsBool(answer_to(calls, "HSA_AGENT_INFO_FAST_F16_OPERATION")));
    assert_count(answer_to(calls, "HSA_WAVEFRONT_INFO_SIZE")->valueint, 64);
}

Test(info, a_failed_query_is_not_read)
{
    find_subjects();
    void *nowhere = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_API));
    cr_assert_neq(hsa_agent_get_info((hsa_agent_t){0}, HSA_AGENT_INFO_NAME, nowhere), 0);
    cr_assert_neq(ask_agent(12345, nowhere), 0);
    assert_ok(gprof_shutdown());
    const call_list *calls = read_calls(TRACE);
    assert_count(calls->count, 2);
    cr_assert_str_eq(json_at(calls->items[0].json, "value")->valuestring, text_of("%p", nowhere));
}
