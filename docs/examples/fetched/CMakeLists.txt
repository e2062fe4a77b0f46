cmake_minimum_required(VERSION 3.25)
project(fetched_example LANGUAGES CXX)

set(CONTACTNET_URL "" CACHE STRING "A git URL of contactnet, such as file:///src/contactnet")
set(CONTACTNET_TAG main CACHE STRING "Its branch, tag or commit")

include(FetchContent)
FetchContent_Declare(contactnet GIT_REPOSITORY ${CONTACTNET_URL} GIT_TAG ${CONTACTNET_TAG})
FetchContent_MakeAvailable(contactnet)

add_executable(score_and_refine ../score_and_refine.cpp)
target_link_libraries(score_and_refine PRIVATE contactnet::contactnet)
