cmake_minimum_required(VERSION 3.22)
project(tsafe VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Model checker and history checker for distributed transactions")

option(TSAFE_TESTS "Build the tests" OFF)
option(TSAFE_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The same objects go into the program and into the shared library, and must be as fast in both.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition -ftls-model=initial-exec)
# A project that takes tsafe in may not have chosen a build type.
add_compile_options($<$<CONFIG:>:-O2>)
# Aggregates rely on their members' defaults, which GCC reports as missing initialisers.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${TSAFE_WERROR}>:-Werror>)

include(GNUInstallDirs)
find_package(absl REQUIRED)
find_package(Boost REQUIRED COMPONENTS iostreams)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(simdjson REQUIRED)
find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)
find_library(CADICAL_LIBRARY cadical REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# A library of every source file in a folder.
function(tsafe_library name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
endfunction()

tsafe_library(tsafe_traces traces traces/import)
target_include_directories(tsafe_traces SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(tsafe_traces PRIVATE absl::flat_hash_map absl::flat_hash_set absl::strings
                      absl::time Boost::iostreams fmt::fmt simdjson::simdjson TBB::tbb zstd)

tsafe_library(tsafe_checker checker)
target_link_libraries(tsafe_checker PUBLIC tsafe_traces PRIVATE TBB::tbb ${CMAKE_DL_LIBS})

tsafe_library(tsafe_explore checker/explore)
target_link_libraries(tsafe_explore PUBLIC tsafe_checker)
target_include_directories(tsafe_explore SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(tsafe_explore PRIVATE absl::flat_hash_map absl::flat_hash_set absl::strings
                      Boost::headers fmt::fmt TBB::tbb zstd)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(checker/explore/ranks.cpp PROPERTIES COMPILE_DEFINITIONS
                            "TSAFE_MPI_PLUGIN=\"libtsafe_mpi.so\";TSAFE_BIN_TO_LIB=\"${bin_to_lib}\"")

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
  add_library(tsafe_mpi MODULE checker/explore/mpi/transport.cpp)
  target_include_directories(tsafe_mpi PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(tsafe_mpi PRIVATE MPI::MPI_CXX)
  add_dependencies(tsafe_explore tsafe_mpi)
endif()

tsafe_library(tsafe_history checker/history checker/history/transactions checker/history/workloads)
target_link_libraries(tsafe_history PUBLIC tsafe_checker
                      PRIVATE absl::flat_hash_map absl::flat_hash_set absl::node_hash_map absl::strings
                      Boost::headers ${CADICAL_LIBRARY} fmt::fmt TBB::tbb)

tsafe_library(tsafe_models models models/*)
target_link_libraries(tsafe_models PUBLIC tsafe_explore)

# With CMAKE_UNITY_BUILD a library compiles as one file, which is far quicker from scratch. Models
# and workloads stay apart, since they use the same short names.
file(GLOB apart models/*/*.cpp checker/history/workloads/*.cpp)
set_source_files_properties(${apart} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

tsafe_library(tsafe_cli cli)
target_compile_definitions(tsafe_cli PRIVATE TSAFE_VERSION="${PROJECT_VERSION}")
file(GLOB page_files CONFIGURE_DEPENDS cli/page/*)
add_custom_command(OUTPUT generated/page.inc DEPENDS ${page_files} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DOUT=generated/page.inc -P ${PROJECT_SOURCE_DIR}/cli/page/embed.cmake)
target_sources(tsafe_cli PRIVATE ${PROJECT_BINARY_DIR}/generated/page.inc)
target_include_directories(tsafe_cli PRIVATE ${PROJECT_BINARY_DIR}/generated)
# Nothing here is hot, and its libraries are slow to optimise.
target_compile_options(tsafe_cli PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(tsafe_cli PUBLIC tsafe_explore tsafe_history
                      PRIVATE absl::cleanup absl::strings Boost::headers CLI11::CLI11 fmt::fmt
                      nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)

add_executable(tsafe cli/main.cpp)
target_link_libraries(tsafe PRIVATE tsafe_cli tsafe_models)

find_package(PostgreSQL QUIET)
if(PostgreSQL_FOUND)
  tsafe_library(tsafe_postgres traces/postgres)
  target_link_libraries(tsafe_postgres PUBLIC tsafe_traces absl::strings fmt::fmt
                        PRIVATE absl::cleanup PostgreSQL::PostgreSQL)
  add_executable(tsafe-record cli/record/main.cpp)
  target_compile_options(tsafe-record PRIVATE $<$<CONFIG:Release>:-O1>)
  target_link_libraries(tsafe-record PRIVATE tsafe_postgres CLI11::CLI11)
  add_dependencies(tsafe tsafe-record)
endif()

# For scripts/bench.
add_executable(parse_only EXCLUDE_FROM_ALL scripts/probes/parse_only.cpp)
target_link_libraries(parse_only PRIVATE simdjson::simdjson)
add_executable(record_events EXCLUDE_FROM_ALL scripts/probes/record_events.cpp)
target_link_libraries(record_events PRIVATE tsafe_traces)

include(scripts/packaging/package.cmake)

if(TSAFE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(docs/examples)
endif()
