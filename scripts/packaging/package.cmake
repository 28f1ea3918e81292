# The library for other projects, tsafe::tsafe; what is installed; and the Debian package.
include(CMakePackageConfigHelpers)

# Public headers are copies that include one another as <tsafe/...>, so that no folder of ours can
# hide one of the user's, or be hidden by it.
set(include_dir ${PROJECT_BINARY_DIR}/include)
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} checker/*.h checker/explore/*.h
     checker/history/*.h checker/history/workloads/catalogue.h cli/catalogue.h cli/command_line.h
     cli/ending.h cli/public/*.h models/catalogue.h models/parts/*.h traces/*.h)
foreach(header ${headers})
  string(REPLACE cli/public/ "" name ${header})
  set(copy ${include_dir}/tsafe/${name})
  cmake_path(GET copy PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${copy} DEPENDS ${PROJECT_SOURCE_DIR}/${header} VERBATIM
                     COMMAND sed -E [[s,^#include "(cli/public/)?(.*)",#include <tsafe/\2>,]]
                             ${PROJECT_SOURCE_DIR}/${header} > ${copy})
  list(APPEND copies ${copy})
endforeach()

# It is shared so that its users need none of our dependencies' headers.
set(parts tsafe_traces tsafe_checker tsafe_explore tsafe_history tsafe_models tsafe_cli)
list(TRANSFORM parts REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(tsafe_library SHARED ${objects} ${copies})
add_library(tsafe::tsafe ALIAS tsafe_library)
target_link_libraries(tsafe_library PRIVATE ${parts})
target_link_options(tsafe_library PRIVATE -Wl,-Bsymbolic-functions -Wl,--exclude-libs,ALL)
target_compile_features(tsafe_library PUBLIC cxx_std_20)
target_include_directories(tsafe_library INTERFACE $<BUILD_INTERFACE:${include_dir}>)
set_target_properties(tsafe_library PROPERTIES OUTPUT_NAME tsafe EXPORT_NAME tsafe
                      SOVERSION ${PROJECT_VERSION})

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(cmake_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tsafe)
write_basic_package_version_file(tsafe-config-version.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS tsafe_library EXPORT tsafe INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT tsafe FILE tsafe-config.cmake NAMESPACE tsafe:: DESTINATION ${cmake_dir})
install(FILES ${PROJECT_BINARY_DIR}/tsafe-config-version.cmake DESTINATION ${cmake_dir})
install(DIRECTORY ${include_dir}/tsafe TYPE INCLUDE)
install(TARGETS tsafe)
if(TARGET tsafe-record)
  install(TARGETS tsafe-record)
endif()
if(TARGET tsafe_mpi)
  install(TARGETS tsafe_mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
install(FILES scripts/packaging/completion.bash RENAME tsafe
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC USE_SOURCE_PERMISSIONS)
install(FILES models/claims.toml DESTINATION ${CMAKE_INSTALL_DOCDIR}/models)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The tsafe project")
set(CPACK_PACKAGE_DESCRIPTION "The tsafe command, and a C++ library for models of your own.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++, cmake, libgmock-dev, openmpi-bin, bash-completion")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS OFF)
include(CPack)
