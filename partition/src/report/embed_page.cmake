# Joins the page, its style and SCRIPTS into the C++ file OUTPUT. Run with cmake -P, in this folder.
cmake_minimum_required(VERSION 3.22)

# Sets `result` to the base-64 SHA-256 of `text`, which the Content-Security-Policy allows by hash.
function(policy_hash result text)
  set(letters ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
  string(SHA256 digits "${text}")
  set(hash "")
  foreach(at RANGE 0 63 3)
    string(SUBSTRING "${digits}00" ${at} 3 bits)
    foreach(shift 6 0)
      math(EXPR value "(0x${bits} >> ${shift}) & 63")
      string(SUBSTRING ${letters} ${value} 1 letter)
      string(APPEND hash ${letter})
    endforeach()
  endforeach()
  string(SUBSTRING ${hash} 0 43 hash)
  set(${result} "sha256-${hash}=" PARENT_SCOPE)
endfunction()

file(READ page/style.css STYLE)
set(SCRIPT "'use strict';\n")
foreach(script ${SCRIPTS})
  file(READ ${script} text)
  string(APPEND SCRIPT "${text}")
endforeach()
policy_hash(STYLE_HASH "${STYLE}")
policy_hash(SCRIPT_HASH "${SCRIPT}")
set(FIGURES ")page\";\nconstexpr std::string_view page_after_figures = R\"page(")

file(READ page/page.html page)
string(CONFIGURE "${page}" page @ONLY)
file(WRITE ${OUTPUT} "#include \"report/page.hpp\"\nnamespace kinplace::detail {\n"
                     "constexpr std::string_view page_before_figures = R\"page(${page})page\";\n}\n")
