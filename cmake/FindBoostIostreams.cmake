# Defines Boost::iostreams, so that it is found by one name as the other packages are.
find_package(Boost 1.74 CONFIG QUIET COMPONENTS iostreams)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(BoostIostreams REQUIRED_VARS Boost_FOUND)
