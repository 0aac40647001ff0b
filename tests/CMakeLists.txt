# Each test_*.c is a cmocka program, each *.bats a suite of command-line tests, and each *.test.js a suite for Node.js.
# All share support/.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PRIVATE USUAL_DATA="${PROJECT_SOURCE_DIR}/../shared/data")
target_link_libraries(test_support PUBLIC libfogbell lab PkgConfig::CMOCKA)

set(tools craft hostile)
if(NOT FOG_SENSOR_ONLY)
    list(APPEND tools link_console)
endif()
foreach(tool ${tools})
    add_executable(${tool} tools/${tool}.c)
    target_link_libraries(${tool} PRIVATE test_support)
endforeach()

if(TARGET fogbell_shared)
    add_executable(example ../examples/embed.c)
    target_link_libraries(example PRIVATE fogbell_shared)
endif()

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
if(CMAKE_CROSSCOMPILING) # The core, under an emulator.  Nets are scored there by cli/processors.bats.
    list(FILTER unit_tests INCLUDE REGEX "^(base|table|traffic|detect)/|^learn/test_(trees|metrics|product)")
endif()
foreach(source ${unit_tests})
    string(REGEX REPLACE "\\.c$" "" name ${source})
    string(REPLACE "/" "_" program ${name})
    add_executable(${program} ${source})
    target_link_libraries(${program} PRIVATE test_support)
    if(source MATCHES "^api/")
        target_link_libraries(${program} PRIVATE fogbell_shared)
    endif()
    add_test(NAME ${name} COMMAND ${program})
endforeach()

file(GLOB_RECURSE suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.bats *.test.js)
list(REMOVE_ITEM suites packaging/alone.bats)
if(CMAKE_CROSSCOMPILING)
    set(suites)
endif()
foreach(suite ${suites})
    set(runner bats --tap --print-output-on-failure)
    if(suite MATCHES "\\.js$")
        set(runner node)
    endif()
    add_test(NAME ${suite} COMMAND ${runner} ${CMAKE_CURRENT_SOURCE_DIR}/${suite})
    set_tests_properties(${suite} PROPERTIES ENVIRONMENT "FOGBELL_BUILD=${CMAKE_BINARY_DIR}")
endforeach()

# The longest start first.
if(NOT CMAKE_CROSSCOMPILING)
    set_tests_properties(python/spark.bats sensor/blocking.bats cli/openflow.bats sensor/live.bats sensor/commands.bats
                         PROPERTIES COST 100)
endif()

# GCC 12's ASan can misjudge the thread-local storage of a library that was loaded late, and its leak check then crashes
# at exit.  Leaks are still checked.
get_property(all_tests DIRECTORY PROPERTY TESTS)
set_property(TEST ${all_tests} APPEND PROPERTY ENVIRONMENT "ASAN_OPTIONS=intercept_tls_get_addr=0")
