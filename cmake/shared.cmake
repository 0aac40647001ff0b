# libfogbell.so, for embedders and for Python.  It exports include/fogbell.h and nothing else.
add_library(fogbell_shared SHARED ${api_sources})
set(exports ${PROJECT_SOURCE_DIR}/src/api/exports.map)
set_target_properties(fogbell_shared PROPERTIES OUTPUT_NAME fogbell VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR} C_VISIBILITY_PRESET hidden LINK_DEPENDS ${exports})
target_include_directories(fogbell_shared PUBLIC include)
target_link_libraries(fogbell_shared PRIVATE commands)
target_link_options(fogbell_shared PRIVATE LINKER:--version-script=${exports},--no-undefined)
