# A script that writes the .cl files under FOLDER to OUTPUT, as the table that src/runtime/programs/source.h declares.
file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*.cl)
set(texts "")
set(table "")
foreach(name ${names})
  string(MAKE_C_IDENTIFIER ${name} identifier)
  file(READ ${FOLDER}/${name} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND texts "static const unsigned char ${identifier}[] = {${bytes}0};\n")
  string(APPEND table "    {\"${name}\", (const char *)${identifier}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"runtime/programs/source.h\"\n${texts}"
                     "const anycl_embedded_file anycl_embedded_files[] = {\n${table}    {0, 0},\n};\n")
