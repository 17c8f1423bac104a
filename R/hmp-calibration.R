hmp_calibrations <- c(
  landau = "Landau",
  direct = "direct",
  exact = "exact",
  worst_case = "worst-case"
)

hmp_method_names <- paste(
  "Harmonic mean p-value,", hmp_calibrations, "calibration"
)

#' Critical values of the harmonic mean p-value
#'
#' A family of `L` tests is significant at level `alpha` if its harmonic mean
#' p-value is at most the critical value. A subset is significant if its
#' harmonic mean p-value is at most the critical value times the subset's share
#' of the family's weight.
#'
#' @param alpha Numeric vector of levels, from 1e-250 up to but without 1.
#' @param L Vector of whole numbers, from 1 to 1e15: the family's size. `alpha`
#'   and `L` have the same length, or one of them has length 1.
#' @param calibration String, as in [hmp_test()]. `"exact"` is for equal
#'   weights.
#' @return A numeric vector.
#' @examples
#' hmp_critical(c(0.05, 0.01, 0.001), L = 1000)
#' hmp_critical(0.05, L = 10^(1:6), calibration = "worst_case")
#' @export
hmp_critical <- function(
  alpha = 0.05,
  L,
  calibration = c("landau", "direct", "exact", "worst_case")
) {
  if (missing(L)) {
    abort("bad_argument", "Give `L`, the number of tests.")
  }
  alpha <- vapply(alpha, check_hmp_alpha, 0)
  L <- vapply(L, check_family_size, 0)
  sizes <- c(length(alpha), length(L))
  if (sizes[1L] != sizes[2L] && !any(sizes == 1L)) {
    abort("bad_argument", "`alpha` and `L` must have equal lengths, or one 1.")
  }
  count <- if (min(sizes) == 0L) 0L else max(sizes)
  families <- new_families(rep_len(L, count), rep(1, count), calibration)
  1 / core_hmp_critical(rep_len(alpha, count), families)
}

check_hmp_alpha <- function(alpha) {
  check_number(alpha, "alpha", 1e-250, 1, open = c(FALSE, TRUE))
}

check_family_size <- function(L, least = 1) {
  check_number(L, "L", least, 1e15, whole = TRUE)
}

#' The families that sets are adjusted for: one for all sets, or one for each
#'
#' @param size,weight Numeric vectors: each family's count and total weight.
#' @param calibration String, as in [hmp_test()].
#' @param shares `NULL` for equal weights, or a list of each family's weights.
#'   Evaluated for the exact calibration alone.
#' @return A list, read by src/bindings/hmp_calibration.cpp.
#' @noRd
new_families <- function(size, weight, calibration, shares = NULL) {
  choices <- names(hmp_calibrations)
  chosen <- which_choice(calibration, "calibration", choices)
  families <- list(size = size, weight = weight, calibration = chosen)
  if (choices[chosen] != "exact") {
    return(families)
  }
  if (any(size > 1000)) {
    abort(
      "too_large", "The exact calibration takes families of up to 1000 tests, ",
      "not ", max(size), ". At that size \"landau\" is close to it."
    )
  }
  if (!is.null(shares)) {
    families$shares <- lapply(shares, function(w) w[w > 0] / sum(w))
  }
  report <- new_progress("Exact p-values")
  families$progress <- function(done) report(paste(done, "sets done"))
  families
}

#' The family that the tests make up, or are a part of
#'
#' @param tests List from `read_tests()`.
#' @param L `NULL`, or a number as in [hmp_test()].
#' @param calibration String, as in [hmp_test()].
#' @noRd
family_of_tests <- function(tests, L, calibration) {
  total <- tests$total
  weights <- tests$weights
  whole <- is.null(L) || check_family_size(L, total$n) == total$n
  if (whole) {
    L <- total$n
  }
  if (is.null(weights)) {
    return(new_families(L, L, calibration))
  }
  if (!whole && total$weight * tests$weight_unit > 1 + 1e-6) {
    abort(
      "bad_argument", "When `L` exceeds the number of p-values, `weights` are ",
      "their shares of the whole family's weight, so must sum to at most 1, ",
      "not ", signif(total$weight * tests$weight_unit, 7), "."
    )
  }
  weight <- if (whole) total$weight else max(1, total$weight)
  # Equal weights for the unseen tests give the largest exact p-value.
  unseen <- L - total$n
  new_families(
    L,
    weight,
    calibration,
    shares = list(c(
      weights[!is.na(tests$values)],
      rep((weight - total$weight) / unseen, unseen)
    ))
  )
}
