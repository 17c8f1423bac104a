p_scales <- c("p", "log", "neglog10")

#' The one way in for the `p` of every hmp function
#'
#' A class that holds p-values joins in with a method that calls the default:
#'
#'     as_p_values.my_class <- function(p, ...) {
#'       as_p_values(p$named_log_p, scale = "log", na.rm = TRUE)
#'     }
#'
#' It hands over one value for every test, with `NA` for those that are to drop
#' out of the family. `weights`, `groups`, `position` and the like then line up
#' with the full list, and may be `NA` where the p-value is.
#'
#' @param p Numeric vector, or an object with a method.
#' @param scale String, one of `p_scales`.
#' @param na.rm Logical: may `p` have missing values?
#' @param ... The user's `scale` and `na.rm`, which a method may ignore.
#' @return A list of `values` (a double vector, with any names), `scale` (a
#'   position in `p_scales`) and `na.rm`.
#' @noRd
as_p_values <- function(p, ...) UseMethod("as_p_values")

#' @export
as_p_values.default <- function(p, scale = "p", na.rm = FALSE, ...) {
  if (length(dim(p)) > 1L) {
    abort_not_vector(p)
  }
  if (!is.numeric(p) || length(p) == 0L) {
    abort(
      "bad_argument", "`p` must be a numeric vector of one p-value or more, ",
      "not ", describe(p), "."
    )
  }
  if (length(p) >= 2^31 - 1) {
    abort("too_large", "`p` must have fewer than 2^31 - 1 values.")
  }
  if (!is.double(p) || is.object(p) || is.array(p)) {
    p <- setNames(as.double(p), names(p))
  }
  list(
    values = p,
    scale = which_choice(scale, "scale", p_scales),
    na.rm = check_flag(na.rm, "na.rm")
  )
}

abort_not_vector <- function(p) {
  if (is.data.frame(p)) {
    abort(
      "bad_argument",
      "`p` must be a vector, not a data frame. Pass one column, with `$`."
    )
  }
  abort(
    "bad_argument",
    "`p` must be a vector, not a matrix. To combine each row, use ",
    "`hmp_test(c(p), groups = c(row(p)), adjust = FALSE)`; for each column, ",
    "use `col(p)`; for all values, `c(p)`."
  )
}

#' Check p-values and their weights, and sum them
#'
#' @param p,weights,scale,na.rm As in [hmp()].
#' @return The list from `as_p_values()`, with `weights` (`NULL`, or doubles in
#'   `[0, 1]`), `weight_unit` (by which the user's weights were divided) and
#'   `total` (`n`, `weight` and `evidence`, the core's code for `sum(w / p)`).
#' @noRd
read_tests <- function(p, weights, scale, na.rm) {
  tests <- as_p_values(p, scale = scale, na.rm = na.rm)
  if (!is.null(weights)) {
    weights <- check_test_weights(weights, tests$values)
    tests$weight_unit <- max(1, weights)
    tests$weights <- weights / tests$weight_unit
  }
  total <- tests$total <- core_hmp_sum(tests, runtime())
  if (is.na(total$weight)) {
    abort_not_p_values(tests)
  }
  absent <- length(tests$values) - total$n
  if (total$n == 0L) {
    abort("bad_data", "Every value of `p` is missing.")
  }
  if (absent > 0L && !tests$na.rm) {
    abort(
      "bad_data", "`p` has ", count_of(absent, "missing value"),
      ", at ", enumerate(which(is.na(tests$values))),
      ". Use `na.rm = TRUE` to drop missing values from the family."
    )
  }
  if (total$weight == 0) {
    abort("bad_argument", "`weights` must be positive for some p-value.")
  }
  tests
}

abort_not_p_values <- function(tests) {
  values <- tests$values
  bounds <- list(c(0, 1), c(-Inf, 0), c(0, Inf))[[tests$scale]]
  wrong <- which(values < bounds[1L] | values > bounds[2L])
  rounded <- tests$scale == 1L && all(abs(values[wrong] - 1) < 1e-6)
  shown <- values[wrong]
  if (rounded) {
    shown <- sprintf("1 + %.2g", shown - 1)
  }
  abort(
    "bad_data",
    sprintf(
      "With `scale = \"%s\"`, `p` must lie in [%s], but it has %s (at %s). ",
      p_scales[tests$scale],
      toString(bounds),
      enumerate(shown, 3L),
      enumerate(wrong, 3L)
    ),
    if (rounded) {
      "If that is rounding error, use `pmin(p, 1)`."
    } else {
      "The scale of log(p) is \"log\", and that of -log10(p) is \"neglog10\"."
    }
  )
}

#' Check an argument that has one element for each p-value, and return it
#'
#' @param x The argument's value, of any type.
#' @param name String: the argument's name.
#' @param values Double vector of the p-values.
#' @param numeric Logical: must `x` be numbers, or may it be any labels?
#' @noRd
check_per_test <- function(x, name, values, numeric = FALSE) {
  is_labels <- typeof(x) %in% c("logical", "integer", "double", "character")
  if (
    !(if (numeric) is.numeric(x) else is_labels) || length(x) != length(values)
  ) {
    abort(
      "bad_argument", "`", name, "` must be a ", if (numeric) "numeric ",
      "vector as long as `p` (", length(values), "), not ", describe(x), "."
    )
  }
  check_name_order(names(x), name, names(values))
  if (numeric && is.object(x)) {
    as.double(x)
  } else if (inherits(x, "integer64")) {
    # Read as doubles, its bits would make NA equal to 0, and -1 missing.
    as.character(x)
  } else if (is.array(x)) {
    c(x)
  } else {
    x
  }
}

check_name_order <- function(own, name, known) {
  # Looking for one name first spares hashing millions of unrelated ones.
  shuffled <- !is.null(own) &&
    !identical(own, known) &&
    own[1L] %in% known &&
    setequal(own, known)
  if (shuffled) {
    abort(
      "bad_argument", "`", name, "` has the names of `p` in another order. ",
      "Index it by those names to line it up."
    )
  }
}

check_test_weights <- function(weights, values) {
  weights <- check_per_test(weights, "weights", values, numeric = TRUE)
  if (anyNA(weights)) {
    weights[is.na(values)] <- 0
  }
  if (anyNA(weights) || min(weights) < 0 || max(weights) == Inf) {
    abort(
      "bad_argument", "`weights` must be finite and not negative, which fails ",
      "at ", enumerate(which(!is.finite(weights) | weights < 0)), "."
    )
  }
  weights
}

#' Natural logarithms of the p-values, whatever their scale
#'
#' @param tests List from `read_tests()`.
#' @noRd
log_p_of <- function(tests) {
  switch(
    p_scales[tests$scale],
    p = log(tests$values),
    log = tests$values,
    neglog10 = -log(10) * tests$values
  )
}

#' The names of some tests, or the numbers of those that have none
#'
#' @param tests List from `read_tests()`.
#' @param which Integer vector.
#' @noRd
name_tests <- function(tests, which) {
  as.character(fill_labels(names(tests$values)[which], which))
}
