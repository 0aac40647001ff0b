file(GLOB workload_sources CONFIGURE_DEPENDS workloads/*.c)
add_executable(fogbell-workload ${workload_sources})
target_link_libraries(fogbell-workload PRIVATE libfogbell)

add_executable(fogbell-feed console/feed.c)
target_link_libraries(fogbell-feed PRIVATE libfogbell)

add_executable(fogbell-marks marks.c)
target_link_libraries(fogbell-marks PRIVATE lab)

add_executable(fogbell-embedded embedded.c)
target_link_libraries(fogbell-embedded PRIVATE fogbell_shared libfogbell)
