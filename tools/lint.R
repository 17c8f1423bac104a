# lintr on all R code, and codetools on the installed namespace.

files <- list.files(
  c("R", "tests", "inst", "tools", "data-raw", "demo", "vignettes"),
  "[.](R|Rmd)$",
  recursive = TRUE,
  full.names = TRUE
)
lints <- Filter(length, lapply(setdiff(files, "R/RcppExports.R"), lintr::lint))
invisible(lapply(lints, print))

usage <- utils::capture.output(codetools::checkUsageEnv(
  asNamespace("quasifit"),
  suppressLocalUnused = FALSE,
  suppressPartialMatchArgs = FALSE
))
writeLines(usage)
quit(status = as.integer(length(lints) + length(usage) > 0))
