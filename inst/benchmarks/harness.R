# Shared by the benchmarks. Run one from the package root, with quasifit
# installed: Rscript inst/benchmarks/<name>.R [pattern]
# A pattern runs only the rows whose name matches it. Results go to
# inst/benchmarks/results/<name>.csv, which the benchmarks vignette shows.

library(quasifit)
options(quasifit.threads = 2)

# Peers that lean on the BLAS would otherwise be timed at their worst.
if (
  !grepl(
    "openblas|mkl|blis|veclib|accelerate",
    extSoftVersion()[["BLAS"]],
    ignore.case = TRUE
  )
) {
  stop("The benchmarks need R to use an optimised BLAS, such as OpenBLAS.")
}

need <- function(...) {
  missing <- Filter(function(name) !nzchar(system.file(package = name)), c(...))
  if (length(missing) > 0) {
    install.packages(missing)
  }
  invisible(lapply(c(...), loadNamespace))
}

wanted <- function(work) grepl(c(commandArgs(TRUE), "")[1], work)

time_batch <- function(run, calls) {
  started <- Sys.time()
  for (i in seq_len(calls)) {
    answer <- run()
  }
  seconds <- as.numeric(Sys.time() - started, units = "secs") / calls
  list(seconds = seconds, answer = answer)
}

# The median of five batches. Work that takes seconds is run only once or twice.
measure <- function(run) {
  gc()
  first <- time_batch(run, 1)
  if (first$seconds > 3) {
    return(first)
  }
  second <- time_batch(run, 1)$seconds
  if (second > 1) {
    return(list(seconds = min(first$seconds, second), answer = first$answer))
  }
  calls <- ceiling(0.05 / max(time_batch(run, 1)$seconds, 1e-6))
  batches <- vapply(1:5, function(i) time_batch(run, calls)$seconds, 0)
  list(seconds = median(batches), answer = first$answer)
}

results <- new.env()

# Times `ours` beside each of the named `peers`, and records the ratio to the
# fastest. All are functions of no arguments that return the numbers to compare.
# `tolerance = NULL` is for a yardstick that computes something else.
race <- function(work, ours, peers, target = NA, tolerance = 1e-6) {
  if (!wanted(work)) {
    return(invisible())
  }
  mine <- measure(ours)
  theirs <- lapply(peers, measure)
  for (peer in if (!is.null(tolerance)) names(theirs)) {
    same <- all.equal(
      as.numeric(theirs[[peer]]$answer),
      as.numeric(mine$answer),
      tolerance = tolerance
    )
    if (!isTRUE(same)) stop(work, ": ", peer, " disagrees. ", same)
  }
  seconds <- vapply(theirs, `[[`, 0, "seconds")
  record(
    work,
    quasifit_seconds = mine$seconds,
    peer = names(which.min(seconds)),
    peer_seconds = min(seconds),
    ratio = min(seconds) / mine$seconds,
    target = target
  )
}

# The most bytes of resident memory that a call adds. Needs Linux.
added_memory <- function(run) {
  resident <- function(field) {
    line <- grep(field, readLines("/proc/self/status"), value = TRUE)
    1024 * as.numeric(gsub("\\D", "", line))
  }
  gc()
  cat("5", file = "/proc/self/clear_refs")
  before <- resident("VmRSS")
  run()
  resident("VmHWM") - before
}

# Keeps one row of named figures, to three significant digits.
record <- function(work, ...) {
  rounded <- lapply(list(...), function(x) {
    if (is.double(x)) signif(x, 3) else x
  })
  row <- data.frame(work, rounded)
  cat(paste(row, collapse = " | "), "\n")
  results$rows <- rbind(results$rows, row)
}

# Rows that were not run this time keep their stored figures.
save_results <- function(name) {
  path <- file.path("inst", "benchmarks", "results", paste0(name, ".csv"))
  rows <- results$rows
  if (length(commandArgs(TRUE)) > 0 && file.exists(path)) {
    stored <- read.csv(path)
    order <- union(stored$work, rows$work)
    rows <- rbind(rows, stored)
    rows <- rows[match(order, rows$work), ]
  }
  dir.create(dirname(path), showWarnings = FALSE)
  write.csv(rows, path, row.names = FALSE)
  results$rows <- NULL
}
