#' Harmonic mean p-values in sliding windows
#'
#' Tests every window along each chromosome, at one width or several. The
#' p-values are adjusted for the whole family of tests, however many windows and
#' widths there are. The time taken does not grow with the width.
#'
#' A window holds the tests with `start <= position < end`. The first window of
#' a chromosome starts at its first test, and the last is the first to end after
#' its last test. Windows with no p-value are left out. One call makes at most
#' 5e7 windows.
#'
#' @inheritParams hmp_test
#' @param position Numeric vector as long as `p`, in any order.
#' @param width Numeric vector of one width or more, in the units of `position`.
#' @param step Numeric vector: the distance between the starts of windows, for
#'   all widths or for each.
#' @param chromosome `NULL`, or a vector of labels as long as `p`. No window
#'   spans two chromosomes.
#' @param ... Unused: the arguments after it must be named.
#' @param origin `NULL`, or a number. If given, windows start at `origin` plus a
#'   multiple of `step`, from the last such start at or before the first test.
#' @param adjust Logical: adjust each window for the whole family? If `FALSE`,
#'   each window is a family of its own.
#' @return An object of class `hmp_windows`, which is also the [hmp_test()] of
#'   all of `p`. [as.data.frame()][hmp-methods] gives a row for each window,
#'   numbered in `group`, with its `chromosome`, `start`, `end` and `width`.
#' @seealso [hmp_search()] for the shortest significant intervals.
#' @examples
#' set.seed(1)
#' position <- rep(1:1000, 2)
#' chromosome <- rep(c("chr1", "chr2"), each = 1000)
#' p <- runif(2000)
#' p[1401:1420] <- p[1401:1420] / 2000
#' scan <- hmp_windows(p, position, c(20, 100), chromosome = chromosome)
#' scan
#' plot(scan)
#' @export
hmp_windows <- function(
  p,
  position,
  width,
  step = width / 2,
  chromosome = NULL,
  ...,
  origin = NULL,
  weights = NULL,
  L = length(p),
  scale = c("p", "log", "neglog10"),
  na.rm = FALSE,
  adjust = TRUE,
  calibration = c("landau", "direct", "exact", "worst_case")
) {
  check_no_dots(...)
  if (missing(position) || missing(width)) {
    abort(
      "bad_argument", "Give the tests' `position` and the windows' `width`."
    )
  }
  tests <- read_tests(p, weights, scale, na.rm)
  check_flag(adjust, "adjust")
  family <- family_of_sets(tests, if (!missing(L)) L, calibration, adjust)
  track <- sorted_track(tests, position, chromosome)
  sorted <- tests_along(tests, track)
  grid <- window_grid(width, step, origin, track)
  windows <- stack_columns(Map(
    function(width, step) {
      found <- core_hmp_sum_windows(
        sorted,
        track,
        width,
        step,
        grid$origin,
        runtime()
      )
      c(found, list(width = rep(width, length(found$start))))
    },
    grid$width,
    grid$step
  ))
  against <- if (adjust) {
    family
  } else {
    own_families(
      windows$totals,
      sorted,
      calibration,
      cut_into_sets(places_in(windows), windows$totals$n)
    )
  }
  labels <- c(locate_stretches(windows, track), windows["width"])
  new_hmp_test(
    tests,
    family,
    substitute(p),
    list(
      sets = tabulate_sets(labels, windows$totals, family, against),
      unit = "window",
      adjust = adjust,
      set_calibration = against$calibration,
      track = track
    ),
    "hmp_windows"
  )
}

#' Check the windows' layout
#'
#' @param width,step,origin As in [hmp_windows()].
#' @param track List from `sorted_track()`.
#' @return A list of `width` and `step`, of one length, and `origin`, or `NaN`.
#' @noRd
window_grid <- function(width, step, origin, track) {
  width <- check_window_lengths(width, "width")
  step <- check_window_lengths(step, "step")
  if (length(step) != 1L && length(step) != length(width)) {
    abort("bad_argument", "`step` must be one number, or one for each `width`.")
  }
  if (!is.null(origin)) {
    check_number(origin, "origin")
  }
  step <- rep_len(step, length(width))
  low <- as.double(track$position[track$first])
  high <- as.double(track$position[track$last])
  reach <- max(abs(c(low, high, origin)))
  if (any(pmin(width, step) < 1e-14 * reach | reach + width + step > 1e300)) {
    abort(
      "bad_argument", "`width` and `step` are out of scale with positions as ",
      "large as ", signif(reach, 3), "."
    )
  }
  most <- sum(mapply(
    function(width, step) {
      along <- pmax(high - low - width, 0) / step + 2
      sum(pmin(along, (track$last - track$first + 1) * ceiling(width / step)))
    },
    width,
    step
  ))
  if (most > 5e7) {
    abort(
      "too_large", "This `step` makes up to ", signif(most, 2),
      " windows, and the limit is 5e7. Take a longer step, or use ",
      "`hmp_search()`."
    )
  }
  list(width = width, step = step, origin = c(origin, NaN)[1L])
}

check_window_lengths <- function(x, name) {
  if (!is.numeric(x) || length(x) == 0L) {
    abort(
      "bad_argument", "`", name, "` must be numbers, not ", describe(x), "."
    )
  }
  unname(vapply(x, check_number, 0, name, 0, open = TRUE))
}

#' Join lists of the same shape, column by column
#'
#' @param parts List of named lists, whose elements are vectors or such lists.
#' @noRd
stack_columns <- function(parts) {
  if (length(parts) == 1L) {
    return(parts[[1L]])
  }
  if (!is.list(parts[[1L]])) {
    return(unlist(parts))
  }
  lapply(setNames(nm = names(parts[[1L]])), function(name) {
    stack_columns(lapply(parts, `[[`, name))
  })
}
