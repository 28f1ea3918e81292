# Joins the page's files into one C++ string: cmake -DOUT=FILE -P embed.cmake
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.css STYLE)
foreach(name elements run cycle timeline page)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${name}.js module)
  # One file can import no other, so the modules share a scope.
  string(REGEX REPLACE "import [^\n]*\n" "" module "${module}")
  string(APPEND SCRIPT "${module}")
endforeach()
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.html page)
string(CONFIGURE "${page}" page @ONLY)
file(WRITE ${OUT} "R\"page(${page})page\"\n")
