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

# R lets one file's definition silently replace another's.
assigned <- function(expression) {
  if (is.call(expression) && identical(expression[[1]], quote(`<-`))) {
    deparse(expression[[2]])
  }
}
defined <- unlist(lapply(Sys.glob("R/*.R"), function(file) {
  lapply(parse(file), assigned)
}))
repeated <- defined[duplicated(defined)]
writeLines(sprintf("%s is defined twice", repeated))
quit(status = as.integer(length(c(lints, usage, repeated)) > 0))
