# Installs what is missing, and runs the tests. Comparisons with a suggested
# package are skipped if it is not there.
source("tools/install.R")
install_lacking(declared("Suggests")[c("testthat", "withr")])

# Workers that the tests start must find the same packages.
Sys.setenv(
  NOT_CRAN = "true",
  R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep)
)
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  reporter = "check",
  package = "quasifit",
  load_package = "installed",
  stop_on_failure = FALSE
))
failed <- results$failed > 0 | results$error | results$warning > 0
cat(sum(!failed & !results$skipped), "passed,", sum(failed), "failed\n")
quit(status = as.integer(any(failed)))
