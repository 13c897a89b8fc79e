# A script that writes the text files of FOLDER into the C++ source OUTPUT, as the table of console_files.h.

file(GLOB names RELATIVE ${FOLDER} ${FOLDER}/*)
set(rows "")
foreach(name ${names})
  file(READ ${FOLDER}/${name} text)
  string(APPEND rows "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"server/console/console_files.h\"
constexpr stoa::ConsoleFile kFiles[] = {
${rows}};
std::span<const stoa::ConsoleFile> stoa::consoleFiles() { return kFiles; }
")
