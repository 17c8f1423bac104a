#' Check one argument, and return it
#'
#' @param x The argument's value, of any type.
#' @param name String: the argument's name, for the message.
#' @param lower,upper Numbers that bound `x`.
#' @param open Logical, one or two values: are the bounds themselves excluded?
#' @param whole Logical: must `x` be a whole number?
#' @param choices Character vector. As in [match.arg()], `x` may be an
#'   abbreviation, or all of `choices` to mean the first.
#' @noRd
check_number <- function(
  x,
  name,
  lower = -Inf,
  upper = Inf,
  open = FALSE,
  whole = FALSE
) {
  bounds <- c(lower, upper)
  open <- open | is.infinite(bounds)
  valid <- is.numeric(x) &&
    length(x) == 1L &&
    is.finite(x) &&
    x >= lower &&
    x <= upper &&
    !any(open & x == bounds) &&
    (!whole || x == round(x))
  if (!valid) {
    abort(
      "bad_argument", "`", name, "` must be one ", if (whole) "whole ",
      "number in ", if (open[1]) "(" else "[", lower, ", ", upper,
      if (open[2]) ")" else "]", ", not ", describe(x), "."
    )
  }
  x
}

check_flag <- function(x, name) {
  if (!is.logical(x) || length(x) != 1L || is.na(x)) {
    abort(
      "bad_argument", "`", name, "` must be TRUE or FALSE, not ", describe(x),
      "."
    )
  }
  x
}

check_choice <- function(x, name, choices) {
  if (identical(x, choices)) {
    return(choices[1L])
  }
  found <- if (is.character(x) && length(x) == 1L) pmatch(x, choices) else NA
  if (is.na(found)) {
    abort(
      "bad_argument", "`", name, "` must be one of ",
      enumerate(choices, Inf, "\""), ", not ", describe(x), "."
    )
  }
  choices[found]
}

#' Refuse arguments that nothing would read, such as a misspelt name
#'
#' @param ... The caller's dots.
#' @noRd
check_no_dots <- function(...) {
  if (...length() > 0L) {
    labels <- fill_labels(...names(), rep("(unnamed)", ...length()))
    abort(
      "bad_argument", "Unknown argument: ", enumerate(labels, quote = "`"), "."
    )
  }
}

# The position of a choice. The default skips the search: small tests are run
# by the million, and most of their time goes on arguments.
which_choice <- function(x, name, choices) {
  if (identical(x, choices)) {
    1L
  } else {
    match(check_choice(x, name, choices), choices)
  }
}

check_start <- function(start, p) {
  if (!is.numeric(start) || length(start) != p) {
    abort(
      "bad_argument", "`start` must be ", p,
      " numbers, one per coefficient, not ", describe(start), "."
    )
  }
  replace(as.double(start), !is.finite(start), 0)
}

#' @param classes Character: the fitting functions whose results will do.
#' @noRd
check_fit <- function(fit, classes = c("qglm", "qgee"), name = "fit") {
  if (!inherits(fit, classes)) {
    abort(
      "bad_argument", "`", name, "` must be a fit from ",
      paste0(classes, "()", collapse = " or "), ", not ", describe(fit), "."
    )
  }
  fit
}

check_level <- function(level, name = "level") {
  check_number(level, name, 0, 1, open = TRUE)
}

# NULL stands for one that is to be estimated.
check_dispersion <- function(dispersion, name = "dispersion") {
  if (!is.null(dispersion)) check_number(dispersion, name, 0, open = TRUE)
}

need_rows <- function(fit) {
  if (!is.null(fit[["parts"]])) {
    abort_needs_rows()
  }
}
