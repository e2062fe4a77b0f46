cmake_minimum_required(VERSION 3.20)
project(contactnet_examples LANGUAGES CXX)

if(NOT TARGET contactnet::contactnet)
  find_package(contactnet REQUIRED)
endif()

foreach(example score_and_refine train_network)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE contactnet::contactnet)
endforeach()
