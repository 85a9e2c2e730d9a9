# A user's project, which knows only the installed package.
cmake_minimum_required(VERSION 3.25)
project(outside LANGUAGES CXX)

find_package(halokit 0.1 REQUIRED COMPONENTS ${COMPONENTS})

foreach(library IN LISTS LIBRARIES)
  if(library MATCHES ^io)
    add_executable(${library} files.cpp)
  else()
    add_executable(${library} arrays.cpp)
  endif()
  target_link_libraries(${library} PRIVATE halokit::${library})
endforeach()

if("explore" IN_LIST COMPONENTS)
  halokit_add_kernel(gradient ALGORITHM convolve PROBLEM --kernel sobel-x TARGET baseline)
  add_executable(kernel kernel.cpp)
  target_link_libraries(kernel PRIVATE gradient)
endif()
