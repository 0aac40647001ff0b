# The simulator is a library, because tests play scenes too.
file(GLOB_RECURSE lab_sources CONFIGURE_DEPENDS sim/*.c city/*.c corpus/*.c)
add_library(lab STATIC ${lab_sources})
target_include_directories(lab PUBLIC .)
target_link_libraries(lab PUBLIC libfogbell)

add_executable(fogbell-lab main.c ../src/cli/cli.c)
target_link_libraries(fogbell-lab PRIVATE lab)
