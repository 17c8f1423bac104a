# Passes over the candidates. Each is a function of one block, whose results
# combine, so the blocks may be parts on disk or on other machines.

#' Scan the candidates, and keep them at hand while `action` runs
#'
#' @param candidates A block, or data in parts.
#' @param null The value of `collinearity_null()`.
#' @param law The value of `error_law()`, or NULL for no p-values.
#' @param settings List with the flags `impute` and `resampled`.
#' @param action Function of the value of `join_scans()`, in which
#'   `visit(f, ...)` gives the list of `f(block, null, ...)`.
#' @noRd
with_scan <- function(candidates, null, law, settings, action) {
  null$model <- NULL
  if (!inherits(candidates, "data_parts")) {
    scan <- join_scans(list(scan_block(candidates, null, law)), null)
    scan$visit <- function(f, ...) list(f(candidates, null, ...))
    return(action(scan))
  }
  with_keeper(candidates, function(keeper) {
    numbers <- seq_along(candidates$parts)
    keeper$data$parts <- lapply(numbers, function(k) {
      list(k, candidates$parts[[k]])
    })
    keeper$data$read <- numbering_reader(candidates$read)
    scans <- load_parts(keeper, scan_part, list(null, law, settings))
    scan <- join_scans(scans, null)
    scan$visit <- function(f, ...) visit_parts(keeper, f, list(null, ...))
    action(scan)
  })
}

# Later passes must know which part they are given.
numbering_reader <- function(read) {
  force(read)
  function(part) list(number = part[[1L]], columns = read(part[[2L]]))
}

scan_part <- function(part, spool, null, law, settings) {
  if (length(part$columns) == 0L) {
    return(list(report = list()))
  }
  block <- candidate_block(part$columns, null, settings$impute)
  block$part <- part$number
  list(
    keep = if (settings$resampled) block,
    report = scan_block(block, null, law)
  )
}

scan_block <- function(block, null, law) {
  report <- candidate_progress("Scanning")
  scan <- core_collinearity_scan(null, block, law, report, runtime())
  # The codes are those of Status in src/collinearity/projection.h.
  if (max(0L, scan$status) > 1L) {
    infinite <- any(scan$status == 3L)
    faulty <- which(scan$status == 2L + infinite)
    abort(
      "bad_data", "These candidates have ",
      if (infinite) "infinite" else "missing", " values: ",
      enumerate(candidate_names(block$names, faulty)), ".",
      if (!infinite) " `impute = TRUE` fills in each one's mean."
    )
  }
  scan$names <- block$names
  scan
}

candidate_progress <- function(label) {
  progress <- new_progress(label)
  function(done) progress(count_of(done, "candidate"))
}

#' @param scans List of the blocks' scans.
#' @return A list of each candidate's `names`, `score`, `cosine`, `log_p` and
#'   `original`; the numbers of the `distinct` ones; and the blocks' `ends`.
#' @noRd
join_scans <- function(scans, null) {
  sizes <- lengths(lapply(scans, `[[`, "score"))
  scan <- scans[[1L]]
  if (length(scans) > 1L) {
    join <- function(name) unlist(lapply(scans, `[[`, name))
    scan <- sapply(c("score", "signature", "log_p"), join, simplify = FALSE)
    scan$names <- unlist(Map(
      function(part, size) part$names %||% character(size),
      scans,
      sizes
    ))
  }
  if (sum(sizes) == 0L) {
    abort("bad_argument", "`candidates` has no columns.")
  }
  scan$cosine <- scan$score / sqrt(null$pearson)
  scan$original <- core_collinearity_originals(scan$cosine, scan$signature)
  scan$distinct <- which(scan$original == seq_along(scan$original))
  if (length(scan$distinct) == 0L) {
    abort(
      "bad_data", "No candidate can be tested: each is constant, or a ",
      "combination of the null model's columns."
    )
  }
  scan$ends <- cumsum(sizes)
  scan
}

# The block's own numbers for those of the `chosen` candidates that it holds.
chosen_in_block <- function(block, chosen, ends) {
  before <- c(0L, ends)[block$part]
  chosen[chosen > before & chosen <= ends[block$part]] - before
}

#' The unit vectors of some candidates, as columns
#'
#' @param chosen Integer, in increasing order.
#' @noRd
candidate_directions <- function(scan, chosen) {
  found <- scan$visit(block_directions, chosen, scan$ends)
  if (length(found) == 1L) found[[1L]] else do.call(cbind, found)
}

block_directions <- function(block, null, chosen, ends) {
  own <- chosen_in_block(block, chosen, ends)
  core_collinearity_directions(null, block, own, runtime())
}

#' Each draw's squared cosines with the distinct candidates
#'
#' @param batch List of `panels`, `flipped` and `threshold`, as Draws in
#'   src/collinearity/resample.h, and of the `count` of draws and a `label`.
#' @return A list of their `max` and `sum`, and of the number `beyond` the
#'   threshold.
#' @noRd
tally_draws <- function(scan, batch) {
  tallies <- scan$visit(tally_block, scan$distinct, scan$ends, batch)
  combine <- function(name, f) {
    Reduce(f, lapply(tallies, `[[`, name))[seq_len(batch$count)]
  }
  list(
    max = combine("max", pmax),
    sum = combine("sum", `+`),
    beyond = combine("beyond", `+`)
  )
}

tally_block <- function(block, null, chosen, ends, batch) {
  own <- chosen_in_block(block, chosen, ends)
  report <- candidate_progress(batch$label)
  core_collinearity_resample(null, block, own, batch, report, runtime())
}
