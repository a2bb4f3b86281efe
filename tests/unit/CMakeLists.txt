find_package(GTest REQUIRED)

omnisan_unit_test(base omnisan_base)
omnisan_unit_test(depot omnisan_depot)
omnisan_unit_test(thread omnisan_thread)
omnisan_unit_test(check omnisan_check)
omnisan_unit_test(driver omnisan_driver)
omnisan_unit_test(track omnisan_track)
omnisan_unit_test(symbolize omnisan_symbolize)
