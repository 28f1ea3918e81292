cmake_minimum_required(VERSION 3.22)
project(examples LANGUAGES CXX)

if(NOT TARGET tsafe::tsafe)
  find_package(tsafe REQUIRED)
endif()

add_executable(lease lease.cpp)
target_link_libraries(lease PRIVATE tsafe::tsafe)

add_executable(max_register max_register.cpp)
target_link_libraries(max_register PRIVATE tsafe::tsafe)

find_package(GTest REQUIRED)
add_executable(lease_test lease_test.cpp)
target_link_libraries(lease_test PRIVATE tsafe::tsafe GTest::gmock GTest::gtest_main)
