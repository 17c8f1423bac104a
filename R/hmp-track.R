#' Lay the tests that have a p-value along their chromosomes
#'
#' @param tests List from `read_tests()`.
#' @param position,chromosome As in [hmp_windows()].
#' @return A list of `index` (the tests in track order, or `NULL` if they are in
#'   it already), their `position`, and each chromosome's `first` and `last`
#'   place on the track and its `label` (`NULL` without `chromosome`).
#' @noRd
sorted_track <- function(tests, position, chromosome) {
  values <- tests$values
  position <- check_per_test(position, "position", values, numeric = TRUE)
  if (!is.null(chromosome)) {
    chromosome <- check_per_test(chromosome, "chromosome", values)
  }
  index <- NULL
  if (tests$total$n < length(values)) {
    index <- which(!is.na(values), useNames = FALSE)
    position <- position[index]
    chromosome <- chromosome[index]
  }
  first <- sorted_chromosome_starts(position, chromosome)
  if (is.null(first)) {
    by <- if (is.null(chromosome)) 1L else number_labels(chromosome)$sets
    by <- rep_len(replace(by, is.na(by), 0L) + 1L, length(position))
    sorted <- order(by, position, method = "radix")
    sizes <- tabulate(by)
    first <- (cumsum(sizes) - sizes + 1L)[sizes > 0L]
    label <- chromosome[sorted[first]]
    position <- position[sorted]
    index <- if (is.null(index)) sorted else index[sorted]
  } else {
    label <- chromosome[first]
  }
  last <- c(first[-1L] - 1L, length(position))
  check_track_ends(position[c(first, last)], label)
  shown <- if (is.null(label)) 1L else order_chromosomes(label)
  list(
    index = index,
    position = position,
    first = first[shown],
    last = last[shown],
    label = unname(label[shown])
  )
}

#' Where each chromosome starts, or NULL if the tests need sorting
#'
#' @param position Numeric vector.
#' @param chromosome `NULL`, or a vector of labels.
#' @noRd
sorted_chromosome_starts <- function(position, chromosome) {
  first <- 1L
  if (!is.null(chromosome)) {
    first <- core_equal_runs(chromosome, length(chromosome) %/% 4L)
  }
  if (is.null(first) || anyDuplicated(unclass(chromosome[first]))) {
    return(NULL)
  }
  rises <- core_rising_runs(position, length(first))
  if (!is.null(rises) && all(rises %in% first)) first
}

# On a sorted track, whatever is missing or infinite lies at a chromosome's end.
check_track_ends <- function(ends, label) {
  if (!all(is.finite(ends))) {
    abort("bad_data", "`position` must be finite for every p-value.")
  }
  if (anyNA(label)) {
    abort("bad_data", "`chromosome` must be given for every p-value.")
  }
}

# The usual order: "chr2", "chr10", "chrX", "chrY", "chrM".
order_chromosomes <- function(label) {
  if (!is.character(label)) {
    return(order(label))
  }
  label <- enc2utf8(unclass(label))
  number <- as.numeric(sub("^[^0-9]*([0-9]*).*$", "\\1", label))
  mitochondrial <- grepl("^(chr)?MT?$", label, ignore.case = TRUE)
  order(
    mitochondrial,
    sub("[0-9].*$", "", label),
    number,
    label,
    method = "radix"
  )
}

#' The tests in the order of a track
#'
#' @param tests List from `read_tests()`.
#' @param track List from `sorted_track()`.
#' @noRd
tests_along <- function(tests, track) {
  if (!is.null(track$index)) {
    tests$values <- unname(tests$values)[track$index]
    tests$weights <- tests$weights[track$index]
  }
  tests
}

#' The columns that say where windows or intervals lie
#'
#' @param stretches List from the core: `chromosome`, `start`, `end`, `first`
#'   and `totals`.
#' @param track List from `sorted_track()`.
#' @noRd
locate_stretches <- function(stretches, track) {
  c(
    list(group = seq_along(stretches$start)),
    if (!is.null(track$label)) {
      list(chromosome = track$label[stretches$chromosome])
    },
    stretches[c("start", "end")]
  )
}

# The places on the track, stretch after stretch.
places_in <- function(stretches) {
  sequence(stretches$totals$n, stretches$first)
}
