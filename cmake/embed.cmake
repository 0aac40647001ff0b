# fog_embed(TARGET NAME FILE...) compiles the files into TARGET as 'const struct fog_embedded_file NAME[]'.
function(fog_embed target name)
    set(code "#include \"base/embedded.h\"\n")
    foreach(path ${ARGN})
        cmake_path(GET path FILENAME file)
        string(MAKE_C_IDENTIFIER "${name}_${file}" start)
        string(APPEND code "__asm__(\".pushsection .rodata\\n${start}: .incbin \\\"${path}\\\"\\n\"\n"
                           "        \"${start}_end: .byte 0\\n.popsection\");\n"
                           "extern const char ${start}[], ${start}_end[];\n")
        string(APPEND rows "    {\"${file}\", ${start}, ${start}_end},\n")
    endforeach()
    string(APPEND code "const struct fog_embedded_file ${name}[] = {\n${rows}    {0},\n};\n")

    set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
    file(CONFIGURE OUTPUT ${source} CONTENT "${code}" @ONLY)
    # Link-time optimisation may put the assembly and its users in different pieces.
    set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${ARGN}" COMPILE_OPTIONS -fno-lto)
    target_sources(${target} PRIVATE ${source})
endfunction()
