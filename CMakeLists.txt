cmake_minimum_required(VERSION 3.22)
project(fogbell VERSION 0.1.0 LANGUAGES C)

option(FOG_CHECK "Build the tests, with sanitizers and warnings as errors" OFF)
option(FOG_FUZZ "Build the fuzz targets, with clang" OFF)
option(FOG_RACE "Build with clang's ThreadSanitizer" OFF)
option(FOG_LTO "Optimise a release across files, which makes linking slow" ON)
option(FOG_SENSOR_ONLY "Build the program for a gateway: no console, and no other program or library" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
set_property(GLOBAL PROPERTY RULE_MESSAGES OFF)
set_property(GLOBAL PROPERTY TARGET_MESSAGES OFF)

add_compile_definitions(_GNU_SOURCE FOG_VERSION="${PROJECT_VERSION}")
# Fused multiply-add, and Arm's unsigned char, would make results depend on the processor.
add_compile_options(-g -ffp-contract=off -fsigned-char -fno-math-errno -fno-trapping-math -Wall -Wextra -Wshadow
                    -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    add_compile_options(-mprfchw) # Processors without it take it as a no-op.
endif()
if(FOG_CHECK)
    add_compile_options(-O1 -g1 -Werror -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=address,undefined)
elseif(FOG_FUZZ)
    add_compile_options(-O1 -gline-tables-only -w -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
    add_compile_options(-fno-sanitize=pointer-overflow) # Clang's also refuses NULL + 0, which loops over empty arrays do.
    add_compile_definitions(__SANITIZE_ADDRESS__) # As GCC defines it.
    add_link_options(-fsanitize=address,undefined)
elseif(FOG_RACE)
    add_compile_options(-O1 -gline-tables-only -w -fsanitize=thread)
    add_link_options(-fsanitize=thread)
else()
    set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ${FOG_LTO}) # A packet passes through many small files.
    # It reads hostile input all day.
    add_compile_options(-fstack-protector-strong -fstack-clash-protection $<$<CONFIG:Release>:-D_FORTIFY_SOURCE=2>)
    add_link_options(LINKER:-z,relro,-z,now)
endif()

find_package(OpenMP REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBS REQUIRED IMPORTED_TARGET zlib libzstd libxxhash jansson libpsl libmd)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
file(GLOB api_sources CONFIGURE_DEPENDS src/api/*.c src/cli/library/*.c)
list(REMOVE_ITEM library_sources ${cli_sources} ${api_sources})
if(FOG_SENSOR_ONLY)
    list(FILTER library_sources EXCLUDE REGEX /src/console/)
    list(FILTER cli_sources EXCLUDE REGEX /src/cli/console)
    set_source_files_properties(src/cli/main.c PROPERTIES COMPILE_DEFINITIONS FOG_SENSOR_ONLY)
endif()

add_library(libfogbell STATIC ${library_sources})
# The shared library is made of the same objects.  With hidden names, they are as fast as a program's own.
set_target_properties(libfogbell PROPERTIES OUTPUT_NAME fogbell POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(libfogbell PUBLIC src include)
target_link_libraries(libfogbell PUBLIC PkgConfig::LIBS OpenMP::OpenMP_C Threads::Threads m resolv unistring :libinih.a)

include(cmake/embed.cmake)
file(GLOB built_in_models CONFIGURE_DEPENDS models/*.model)
fog_embed(libfogbell fog_built_in_models ${built_in_models})
if(NOT FOG_SENSOR_ONLY)
    file(GLOB reference_files CONFIGURE_DEPENDS models/reference/*.zst)
    fog_embed(libfogbell fog_reference_files ${reference_files})
endif()

find_file(IEEE_LIST oui.txt PATHS /usr/share/ieee-data REQUIRED NO_CMAKE_FIND_ROOT_PATH)
add_custom_command(OUTPUT vendors.txt COMMAND ${PROJECT_SOURCE_DIR}/cmake/vendors.sh ${IEEE_LIST} vendors.txt
                   DEPENDS cmake/vendors.sh ${IEEE_LIST})
fog_embed(libfogbell fog_vendor_list ${CMAKE_CURRENT_BINARY_DIR}/vendors.txt)

find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED NO_CMAKE_FIND_ROOT_PATH)
file(GLOB page_files CONFIGURE_DEPENDS src/report/page/*)
fog_embed(libfogbell fog_page_files ${CHART_JS} ${page_files})

if(NOT FOG_SENSOR_ONLY)
    file(GLOB_RECURSE console_pages CONFIGURE_DEPENDS src/console/pages/*)
    list(FILTER console_pages EXCLUDE REGEX \\.d\\.ts$)
    fog_embed(libfogbell fog_console_pages ${console_pages})
    fog_embed(libfogbell fog_console_schema ${PROJECT_SOURCE_DIR}/src/console/data/schema.sql)
    fog_embed(libfogbell fog_console_shapes ${PROJECT_SOURCE_DIR}/src/console/data/shapes.json)
endif()

list(FILTER cli_sources EXCLUDE REGEX /src/cli/main.c)
add_library(commands STATIC ${cli_sources})
set_target_properties(commands PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_link_libraries(commands PUBLIC libfogbell)

add_executable(fogbell src/cli/main.c)
target_link_libraries(fogbell PRIVATE commands)

if(FOG_SENSOR_ONLY)
    add_subdirectory(lab EXCLUDE_FROM_ALL)
else()
    include(cmake/shared.cmake)
    if(FOG_CHECK)
        add_subdirectory(bench)
    else()
        add_subdirectory(bench EXCLUDE_FROM_ALL)
    endif()
    add_subdirectory(lab)
endif()

if(FOG_CHECK OR CMAKE_CROSSCOMPILING)
    enable_testing()
    add_subdirectory(tests)
endif()
if(FOG_CHECK OR FOG_FUZZ) # The first only for the linter's sake.
    add_subdirectory(tests/fuzz)
endif()
