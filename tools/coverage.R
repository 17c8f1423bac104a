# Line coverage of the R and C++ source by the tests. Fails under 95%.

Sys.setenv(NOT_CRAN = "true")
scratch <- tempfile()

# A worker that a test ends can leave half a trace, which covr cannot merge.
run_tests <- bquote({
  testthat::test_dir(
    .(normalizePath("tests/testthat")),
    package = "quasifit",
    load_package = "installed"
  )
  for (trace in Sys.glob(file.path(.(scratch), "covr_trace_*"))) {
    tryCatch(readRDS(trace), error = function(e) unlink(trace))
  }
})
coverage <- covr::package_coverage(
  type = "none",
  code = deparse(run_tests),
  install_path = scratch,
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
