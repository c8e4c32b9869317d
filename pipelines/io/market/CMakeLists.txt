weir_find_library(pcap REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(weir_market STATIC ${sources})
target_link_libraries(weir_market PUBLIC weir_typed PRIVATE weir::pcap)
weir_compile_together(weir_market)
