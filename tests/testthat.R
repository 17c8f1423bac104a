library(testthat)
library(quasifit)

test_check("quasifit")
