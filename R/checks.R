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
check_number <- function(x, name, lower = -Inf, upper = Inf, open = FALSE,
                         whole = FALSE) {
  bounds <- c(lower, upper)
  open <- open | is.infinite(bounds)
  valid <- is.numeric(x) && length(x) == 1L && is.finite(x) &&
    x >= lower && x <= upper && !any(open & x == bounds) &&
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
    labels <- c(...names(), character(...length()))[seq_len(...length())]
    labels[is.na(labels) | !nzchar(labels)] <- "(unnamed)"
    abort(
      "bad_argument", "Unknown argument: ", enumerate(labels, quote = "`"), "."
    )
  }
}

describe <- function(x) {
  if (is.null(x) || (is.atomic(x) && length(x) == 1L && !is.object(x))) {
    return(deparse1(as.vector(x)))
  }
  paste0("an object of class ", class(x)[1L], " and length ", length(x))
}
