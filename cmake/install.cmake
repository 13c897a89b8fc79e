# `cmake --install` lays down the program, with the libraries that no system package provides beside it.

set_target_properties(stoa PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/stoa")
install(TARGETS stoa)
install(FILES ${wheel_libraries} DESTINATION lib/stoa)
