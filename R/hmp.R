#' The harmonic mean of p-values
#'
#' Computes `sum(w) / sum(w / p)`, without overflow or underflow. The mean is a
#' statistic, and too small to be read as a p-value unless it is tiny:
#' [hmp_test()] calibrates it.
#'
#' @param p Numeric vector of p-values, or the result of [collinearity_test()],
#'   whose untestable candidates then count as dropped missing values.
#' @param weights Numeric vector as long as `p`, or `NULL` for equal weights.
#'   Weights are not negative, and are chosen without looking at `p`.
#' @param scale String: does `p` hold p-values (`"p"`), their natural
#'   logarithms (`"log"`) or `-log10(p)` (`"neglog10"`)? Results do not depend
#'   on the scale. The last two can hold p-values such as 1e-400.
#' @param na.rm Logical: drop missing p-values from the family? Otherwise they
#'   are an error.
#' @param log.p Logical: return the natural logarithm of the mean?
#' @return A number.
#' @examples
#' hmp(c(0.01, 0.2, 0.3, 0.4))
#' hmp(c(0.01, 0.02, 0.5), weights = c(5, 3, 2))
#' hmp(c(400, 2, 0.3), scale = "neglog10", log.p = TRUE)
#' @export
hmp <- function(
  p,
  weights = NULL,
  scale = c("p", "log", "neglog10"),
  na.rm = FALSE,
  log.p = FALSE
) {
  tests <- read_tests(p, weights, scale, na.rm)
  whole <- core_hmp_calibrate(tests$total, new_families(1, 1, "direct"))
  if (check_flag(log.p, "log.p")) whole$log.hmp else whole$hmp
}

#' Combine p-values by their harmonic mean
#'
#' Tests whether any null hypothesis in a set is false, for all of `p` and for
#' groups within it. Each p-value is adjusted for the whole family of `L` tests,
#' so compare it with the level itself. Any number of sets may be tested in this
#' way, even sets chosen after seeing `p`, at one family-wise error rate.
#'
#' @section Calibrations:
#' Let the family's weights \eqn{w} sum to 1, and let \eqn{X} be the sum of
#' \eqn{w / p} over a set.
#'
#' * `"landau"`: the chance that a [Landau][landau] variable with location
#'   \eqn{\log L + 0.874} and scale \eqn{\pi / 2} exceeds \eqn{X}, and at least
#'   \eqn{1 / X}. It holds its level for independent tests. Under positive
#'   dependence between all the tests, it can be too small.
#' * `"direct"`: \eqn{1 / X}, which for the whole family is the harmonic mean
#'   itself. It is too small even for independent tests.
#' * `"exact"`: the chance that the family's sum exceeds \eqn{X} when all tests
#'   are independent and null, by numerical integration. It takes `L` up to
#'   1000, and gains on `"landau"` when `L` is small or the weights are very
#'   unequal. A p-value within 1e-6 of 1 may be given as 1.
#' * `"worst_case"`: \eqn{a_L / X}, with the constant of Vovk and Wang (2020),
#'   which is 2 for two tests and grows like \eqn{\log L}. It is valid under any
#'   dependence and any weights.
#'
#' Every result also holds the worst-case p-value. If that is significant,
#' dependence cannot explain the finding. If only the Landau p-value is, the
#' finding rests on the tests being nearly independent, or dependent only in
#' small clusters. `vignette("harmonic-mean-p")` has the measured error rates.
#'
#' @inheritParams hmp
#' @param weights Numeric vector as long as `p`, or `NULL` for equal weights.
#'   Weights are not negative, and are chosen without looking at `p`. For a
#'   whole family they are rescaled to sum to 1. For a part of one (see `L`)
#'   they are shares of the family's weight, and sum to at most 1. A test of
#'   weight zero adds no evidence, but still counts in `L`.
#' @param groups `NULL`; a vector of labels as long as `p`, with `NA` for a test
#'   in no group; or a named list of sets, which may overlap. A set is a vector
#'   of indices into `p`, of names of `p`, or of one logical for each test. A
#'   member that is not in `p` is an error. Numbers are always indices, so give
#'   numeric identifiers as strings.
#' @param L Whole number: the size of the family, if `p` is only a part of it.
#'   By default `p`, less any missing values, is the whole family. As in
#'   [p.adjust()], a size that you give is used as it is, missing values or not.
#' @param adjust Logical: adjust each group for the whole family? If `FALSE`,
#'   each group is a family of its own, and you correct for the number of
#'   groups yourself, as with [p.adjust()].
#' @param calibration String: how the harmonic mean becomes a p-value.
#' @return An object of class `hmp_test` and `htest`. For all of `p` it has
#'   `statistic` (the harmonic mean), `parameter` (`L`), `p.value`,
#'   `log.p.value` and `p.worst_case`. [as.data.frame()][hmp-methods] gives a
#'   row for each group, in the order of the list, of a factor's levels, or of
#'   the sorted labels (strings sort as in the C locale). A group with no
#'   p-value has `NA`.
#' @references
#' Wilson, D. J. (2019). The harmonic mean p-value for combining dependent
#' tests. *Proceedings of the National Academy of Sciences*, 116, 1195--1200.
#' \doi{10.1073/pnas.1814092116}
#'
#' Vovk, V. and Wang, R. (2020). Combining p-values via averaging.
#' *Biometrika*, 107, 791--808. \doi{10.1093/biomet/asaa027}
#' @seealso [hmp_search()] and [hmp_windows()] to locate a signal;
#'   [hmp_critical()]; [hmp_bayes_factor()].
#' @examples
#' p <- c(a = 0.004, b = 0.009, c = 0.2, d = 0.6, e = 0.03, f = 0.8)
#' hmp_test(p)
#' hmp_test(p, groups = c(1, 1, 1, 2, 2, 2))
#' hmp_test(p, groups = list(first = c("a", "b"), second = 2:5), adjust = FALSE)
#'
#' # Two p-values from a family of a thousand
#' hmp_test(c(1e-5, 2e-4), L = 1000)$p.value
#'
#' # A p-value of 1e-400
#' hmp_test(c(400, 2, 0.3), scale = "neglog10")
#' @export
hmp_test <- function(
  p,
  weights = NULL,
  groups = NULL,
  L = length(p),
  scale = c("p", "log", "neglog10"),
  na.rm = FALSE,
  adjust = TRUE,
  calibration = c("landau", "direct", "exact", "worst_case")
) {
  tests <- read_tests(p, weights, scale, na.rm)
  check_flag(adjust, "adjust")
  if (is.null(groups)) {
    family <- family_of_tests(tests, if (!missing(L)) L, calibration)
    return(new_hmp_test(tests, family, substitute(p)))
  }
  family <- family_of_sets(tests, if (!missing(L)) L, calibration, adjust)
  membership <- read_groups(groups, tests$values)
  totals <- core_hmp_sum_sets(tests, membership)
  against <- if (adjust) {
    family
  } else {
    own_families(totals, tests, calibration, members_by_set(membership))
  }
  new_hmp_test(
    tests,
    family,
    substitute(p),
    list(
      sets = tabulate_sets(
        list(group = membership$labels),
        totals,
        family,
        against
      ),
      unit = "group",
      adjust = adjust,
      set_calibration = against$calibration,
      grouping = membership
    )
  )
}

#' The family for the test of all of `p`, when sets are tested as well
#'
#' Small sets on their own can have exact p-values though `p` is too long for
#' one. All of `p` then gets the Landau p-value, and its `method` says so.
#'
#' @param tests,L,calibration As in `family_of_tests()`.
#' @param adjust Logical, as in [hmp_test()].
#' @noRd
family_of_sets <- function(tests, L, calibration, adjust) {
  if (adjust) {
    return(family_of_tests(tests, L, calibration))
  }
  tryCatch(
    family_of_tests(tests, L, calibration),
    quasifit_too_large = function(e) family_of_tests(tests, L, "landau")
  )
}

#' Make each set a family of its own
#'
#' @param totals List of the sets' `n`, `weight` and `evidence`.
#' @param tests List from `read_tests()`.
#' @param calibration String, as in [hmp_test()].
#' @param members List of each set's tests, evaluated only if needed.
#' @noRd
own_families <- function(totals, tests, calibration, members) {
  weights <- tests$weights
  new_families(
    totals$n,
    totals$weight,
    calibration,
    if (!is.null(weights)) {
      lapply(members, function(set) weights[set[!is.na(tests$values[set])]])
    }
  )
}

#' A data frame with a row for each set
#'
#' @param labels Named list of the columns that identify the sets.
#' @param totals List of the sets' `n`, `weight` and `evidence`.
#' @param family The whole family, from `family_of_tests()`.
#' @param against The families that the sets are adjusted for.
#' @noRd
tabulate_sets <- function(labels, totals, family, against = family) {
  list2DF(c(
    labels,
    list(n = totals$n, weight = totals$weight / family$weight),
    core_hmp_calibrate(totals, against)
  ))
}

#' Test all of `p`, and build a result
#'
#' @param tests List from `read_tests()`.
#' @param family List from `family_of_tests()`.
#' @param expression The user's expression for `p`.
#' @param parts Named list of further elements.
#' @param class Character vector of subclasses.
#' @noRd
new_hmp_test <- function(
  tests,
  family,
  expression,
  parts = NULL,
  class = NULL
) {
  whole <- core_hmp_calibrate(tests$total, family)
  family$progress <- NULL
  result <- c(
    list(
      statistic = c(hmp = whole$hmp),
      parameter = c(L = family$size[[1L]]),
      p.value = whole$p.value,
      log.p.value = whole$log.p.value,
      p.worst_case = whole$p.worst_case,
      method = hmp_method_names[family$calibration],
      data.name = if (is.name(expression)) {
        as.character(expression)
      } else {
        deparse(expression, nlines = 1L)
      },
      whole = whole,
      tests = tests,
      family = family
    ),
    parts
  )
  class(result) <- c(class, "hmp_test", "htest")
  result
}
