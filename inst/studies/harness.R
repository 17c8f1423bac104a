# Shared by the simulation studies. Run one from the package root, with quasifit
# installed: Rscript inst/studies/<name>.R [fraction]
# A fraction under 1 shortens the runs for a trial, and saves nothing. Results
# go to inst/studies/results/<name>.csv, which the vignettes show.

library(quasifit)
options(quasifit.threads = 1)

fraction <- as.numeric(c(commandArgs(TRUE), 1)[1])

# Calls `once`, which returns a named vector, and gives a row per run.
simulate_runs <- function(runs, once, seed = 1) {
  set.seed(seed)
  do.call(rbind, lapply(seq_len(ceiling(runs * fraction)), function(i) once()))
}

# A rate in percent, from a logical vector or from each column of a matrix.
percent <- function(events) round(100 * colMeans(as.matrix(events)), 2)

save_study <- function(table, name) {
  print(table, row.names = FALSE)
  if (fraction >= 1) {
    path <- file.path("inst", "studies", "results", paste0(name, ".csv"))
    dir.create(dirname(path), showWarnings = FALSE)
    write.csv(table, path, row.names = FALSE)
  }
}
