#' The Landau distribution
#'
#' Density, distribution function, quantile function and random numbers for the
#' stable law with index 1 and skewness 1, to which the mean of `1 / p` tends
#' for many independent, uniform p-values.
#'
#' The standard density is
#' \deqn{f(x) = \frac{1}{\pi} \int_0^\infty
#'   e^{-tx - (2/\pi) t \log t} \sin(2t) \, dt,}{f(x) = (1/pi) integral over
#'   t > 0 of exp(-t x - (2/pi) t log t) sin(2 t),}
#' and `location + scale * X` has the law with that location and scale. For
#' `L` p-values, [hmp_test()] uses the location `log(L) + 0.874` and the scale
#' `pi / 2`. Landau's own form, used in physics, has the location `log(pi / 2)`
#' and the scale `pi / 2`.
#'
#' The law has no mean. Its values come from Boost.Math, and from asymptotic
#' series in the far tails, so that logarithms stay right after the values
#' themselves underflow.
#'
#' @param x,q Numeric vector of quantiles.
#' @param p Numeric vector of probabilities.
#' @param n Whole number: how many values to draw. If `length(n) > 1`, its
#'   length is taken.
#' @param location,scale Numeric vectors; `scale` is positive.
#' @param log,log.p Logical: are densities or probabilities logarithms?
#' @param lower.tail Logical: are probabilities \eqn{P(X \le x)}, or else
#'   \eqn{P(X > x)}?
#' @return A numeric vector, as long as the longest argument (for `rlandau()`,
#'   of length `n`). Missing values stay missing. An impossible argument gives
#'   `NaN`, with a warning.
#' @references Landau, L. (1944). On the energy loss of fast particles by
#'   ionization. *Journal of Physics (USSR)*, 8, 201--205.
#' @examples
#' curve(dlandau(x), -4, 12)
#' plandau(c(1, 10, 100), lower.tail = FALSE)
#' plandau(-10, log.p = TRUE)
#' qlandau(0.5)
#' median(rlandau(1000))
#' @name landau
NULL

#' @rdname landau
#' @export
dlandau <- function(x, location = 0, scale = 1, log = FALSE) {
  check_flag(log, "log")
  landau_map(
    list(x = x, location = location, scale = scale),
    function(x, m, s) {
      density <- core_dlandau((x - m) / s, log)
      if (log) density - base::log(s) else density / s
    }
  )
}

#' @rdname landau
#' @export
plandau <- function(
  q,
  location = 0,
  scale = 1,
  lower.tail = TRUE,
  log.p = FALSE
) {
  check_flag(lower.tail, "lower.tail")
  check_flag(log.p, "log.p")
  landau_map(
    list(q = q, location = location, scale = scale),
    function(q, m, s) {
      core_plandau((q - m) / s, lower.tail, log.p)
    }
  )
}

#' @rdname landau
#' @export
qlandau <- function(
  p,
  location = 0,
  scale = 1,
  lower.tail = TRUE,
  log.p = FALSE
) {
  check_flag(lower.tail, "lower.tail")
  check_flag(log.p, "log.p")
  landau_map(
    list(p = p, location = location, scale = scale),
    function(p, m, s) {
      m + s * core_qlandau(p, lower.tail, log.p)
    }
  )
}

#' @rdname landau
#' @export
rlandau <- function(n, location = 0, scale = 1) {
  if (length(n) != 1L) {
    n <- length(n)
  }
  check_number(n, "n", 0, .Machine$integer.max)
  check_landau_arguments(list(location = location, scale = scale))
  qlandau(runif(n), rep_len(location, n), rep_len(scale, n))
}

#' Apply a function under the conventions of R's distribution functions
#'
#' @param arguments Named list: the values, the locations and the scales.
#' @param compute Function of those three, which are double vectors of one
#'   length or of length 1.
#' @noRd
landau_map <- function(arguments, compute) {
  check_landau_arguments(arguments)
  sizes <- lengths(arguments)
  if (min(sizes) == 0L) {
    return(numeric())
  }
  values <- lapply(unname(arguments), function(x) {
    if (length(x) == 1L) as.double(x) else rep_len(as.double(x), max(sizes))
  })
  scale <- replace(values[[3L]], which(values[[3L]] <= 0), NaN)
  result <- compute(values[[1L]], values[[2L]], scale)
  if (
    anyNA(result) && any(is.na(result) & !Reduce(`|`, lapply(values, is.na)))
  ) {
    warn("nan_produced", "NaNs produced.")
  }
  attributes(result) <- attributes(arguments[[which.max(sizes)]])
  result
}

check_landau_arguments <- function(arguments) {
  for (name in names(arguments)) {
    if (!is.numeric(arguments[[name]]) && !is.logical(arguments[[name]])) {
      abort(
        "bad_argument", "`", name, "` must be numeric, not ",
        describe(arguments[[name]]), "."
      )
    }
  }
}
