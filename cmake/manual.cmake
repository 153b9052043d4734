# Makes a man page from a template and the program's own --help, so that the two cannot differ.

function(help_of result)
    execute_process(COMMAND ${ARGN} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
    set(${result} "${text}" PARENT_SCOPE)
endfunction()

# A line "  TERM  meaning" becomes a tagged paragraph, and any other line a paragraph.
function(roff_of result text)
    string(REPLACE "\\" "\\e" text "\n${text}")
    string(REPLACE "-" "\\-" text "${text}")
    string(REGEX REPLACE " :{([^}\n]*)}" " {\\1} " text "${text}")
    string(REGEX REPLACE "\n([^ \n][^\n]*)" "\n.PP\n\\\\&\\1" text "${text}")
    string(REGEX REPLACE "\n  ([^ \n]+( [^ \n]+)*) *" "\n.TP\n\\\\fB\\1\\\\fR\n\\\\&" text "${text}")
    string(REGEX REPLACE "\\\\&\n +" "\\\\&" text "${text}")
    string(REGEX REPLACE "\n +" "\n.br\n\\\\&" text "${text}")
    string(REGEX REPLACE "\n\n+" "\n" text "${text}")
    string(STRIP "${text}" text)
    set(${result} "${text}" PARENT_SCOPE)
endfunction()

# The template may name @VERSION@, @USAGE@ and @COMMANDS@.
function(install_manual program template VERSION folder)
    help_of(help ${program})
    string(REGEX REPLACE "\nExamples are in [^\n]*" "" help "${help}") # the build's own folder
    roff_of(USAGE "${help}")
    string(REGEX MATCH "\nSubcommands:(\n  [^\n]+)+" section "${help}")
    string(REGEX MATCHALL "\n  [a-z-]+" commands "${section}")
    foreach(command IN LISTS commands)
        string(STRIP ${command} command)
        help_of(help ${program} ${command})
        roff_of(text "${help}")
        string(APPEND COMMANDS ".SS ${command}\n${text}\n")
    endforeach()
    string(STRIP "${COMMANDS}" COMMANDS)

    cmake_path(GET template STEM LAST_ONLY name)
    cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
    message(STATUS "Installing: $ENV{DESTDIR}${folder}/${name}")
    configure_file("${template}" "$ENV{DESTDIR}${folder}/${name}" @ONLY NO_SOURCE_PERMISSIONS)
    set(CMAKE_INSTALL_MANIFEST_FILES ${CMAKE_INSTALL_MANIFEST_FILES} "${folder}/${name}" PARENT_SCOPE)
endfunction()
