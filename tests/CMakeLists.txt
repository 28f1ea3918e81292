find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_executable(tsafe_tests ${sources})
target_compile_options(tsafe_tests PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_definitions(tsafe_tests PRIVATE TSAFE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(tsafe_tests PRIVATE tsafe_cli tsafe_models Boost::iostreams fmt::fmt GTest::gmock GTest::gtest_main)
gtest_discover_tests(tsafe_tests DISCOVERY_MODE PRE_TEST)

# For scripts/sanitize.
add_executable(tsafe_fuzz EXCLUDE_FROM_ALL fuzz/main.cpp)
target_compile_definitions(tsafe_fuzz PRIVATE TSAFE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(tsafe_fuzz PRIVATE tsafe_cli tsafe_models fmt::fmt GTest::gmock)
target_link_options(tsafe_fuzz PRIVATE -fsanitize=fuzzer)

add_test(NAME claims COMMAND tsafe suite ${PROJECT_SOURCE_DIR}/models/claims.toml)
add_test(NAME process COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli/process_test.sh $<TARGET_FILE:tsafe>)
if(TARGET tsafe_mpi)
  add_test(NAME mpi COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli/mpi_test.sh $<TARGET_FILE:tsafe>)
endif()
add_test(NAME examples COMMAND lease_test)
