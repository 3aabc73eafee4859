cmake_minimum_required(VERSION 3.20)
project(skittish_ros NONE)

find_package(ament_cmake REQUIRED)
install(DIRECTORY config launch rviz DESTINATION share/${PROJECT_NAME})
ament_package()
