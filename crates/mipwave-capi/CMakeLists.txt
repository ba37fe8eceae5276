# Builds the libraries with cargo, and offers them as mipwave::static and mipwave::shared.
cmake_minimum_required(VERSION 3.20)
project(mipwave C)

find_program(MIPWAVE_CARGO cargo REQUIRED)
set(MIPWAVE_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds mipwave")
set(MIPWAVE_RUST_TARGET "" CACHE STRING "The Rust target; by default, that of CMake's toolchain")
set(MIPWAVE_CARGO_FLAGS "" CACHE STRING "A list of further arguments for cargo build")

set(rust_target "${MIPWAVE_RUST_TARGET}")
if(NOT rust_target)
    include(cmake/RustTarget.cmake)
    mipwave_get_rust_target(rust_target)
endif()

set(built "${MIPWAVE_TARGET_DIR}/release")
set(cargo_flags ${MIPWAVE_CARGO_FLAGS})
if(rust_target)
    set(built "${MIPWAVE_TARGET_DIR}/${rust_target}/release")
    list(APPEND cargo_flags --target "${rust_target}")
endif()
# rustc finds Apple's and Microsoft's linkers itself. For other targets, it links with the C compiler.
if(CMAKE_CROSSCOMPILING AND NOT APPLE AND NOT MSVC)
    set(rust_flags "")
    if(CMAKE_C_COMPILER_TARGET)
        string(APPEND rust_flags "'-Clink-arg=--target=${CMAKE_C_COMPILER_TARGET}',")
    endif()
    if(CMAKE_SYSROOT)
        string(APPEND rust_flags "'-Clink-arg=--sysroot=${CMAKE_SYSROOT}',")
    endif()
    list(APPEND cargo_flags
        --config "target.${rust_target}.linker='${CMAKE_C_COMPILER}'"
        --config "target.${rust_target}.rustflags=[${rust_flags}]")
endif()

set(static "${built}/${CMAKE_STATIC_LIBRARY_PREFIX}mipwave_capi${CMAKE_STATIC_LIBRARY_SUFFIX}")
if(WIN32)
    set(shared "${built}/mipwave_capi.dll")
    set(import "${shared}.lib")
    if(MINGW)
        set(import "${built}/libmipwave_capi.dll.a")
    endif()
    set(system_libraries ntdll userenv ws2_32 dbghelp)
else()
    set(shared "${built}/${CMAKE_SHARED_LIBRARY_PREFIX}mipwave_capi${CMAKE_SHARED_LIBRARY_SUFFIX}")
    find_package(Threads REQUIRED)
    set(system_libraries Threads::Threads ${CMAKE_DL_LIBS} m $<$<PLATFORM_ID:Android>:log>)
endif()

# Always optimized: the SIMD code is a hundred times slower without.
add_custom_target(mipwave_cargo
    COMMAND "${MIPWAVE_CARGO}" build --release --package mipwave-capi
        --target-dir "${MIPWAVE_TARGET_DIR}" ${cargo_flags}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    BYPRODUCTS "${static}" "${shared}" ${import}
    USES_TERMINAL VERBATIM)

add_library(mipwave::static STATIC IMPORTED GLOBAL)
set_target_properties(mipwave::static PROPERTIES
    IMPORTED_LOCATION "${static}" INTERFACE_LINK_LIBRARIES "${system_libraries}")

add_library(mipwave::shared SHARED IMPORTED GLOBAL)
set_target_properties(mipwave::shared PROPERTIES
    IMPORTED_LOCATION "${shared}" IMPORTED_IMPLIB "${import}" IMPORTED_NO_SONAME TRUE)

foreach(library mipwave::static mipwave::shared)
    target_include_directories(${library} INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")
    add_dependencies(${library} mipwave_cargo)
endforeach()
