# Line coverage of the R and C++ source by the tests. Fails under 95%.

Sys.setenv(NOT_CRAN = "true")
coverage <- covr::package_coverage(
  line_exclusions = c("R/RcppExports.R", "src/RcppExports.cpp")
)
lines <- covr::tally_coverage(coverage)
missed <- lines[lines$value == 0, ]
writeLines(paste0(
  unique(missed$filename),
  ": ",
  tapply(missed$line, missed$filename, toString)[unique(missed$filename)]
))

language <- ifelse(startsWith(lines$filename, "R/"), "R", "C++")
covered <- 100 * tapply(lines$value > 0, language, mean)
print(round(covered, 1))
quit(status = as.integer(any(covered < 95)))
