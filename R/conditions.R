#' Signal a classed error or warning
#'
#' @param cause String: the condition gets class `quasifit_<cause>`.
#' @param ... Strings and numbers, pasted into the message.
#' @param data Named list of further fields for the condition.
#' @noRd
abort <- function(cause, ..., data = list()) {
  stop(new_condition("error", cause, paste0(...), data))
}

warn <- function(cause, ..., data = list()) {
  warning(new_condition("warning", cause, paste0(...), data))
}

new_condition <- function(kind, cause, message, data) {
  structure(
    c(list(message = message, call = NULL), data),
    class = c(paste0("quasifit_", c(cause, kind)), kind, "condition")
  )
}

#' Give an error from R or from the user's code a class and a context
#'
#' @param expr Expression to evaluate.
#' @param cause String, as in `abort()`.
#' @param context String that goes before the original message.
#' @noRd
rethrow <- function(expr, cause, context) {
  withCallingHandlers(expr, error = function(e) {
    if (!inherits(e, "quasifit_error")) {
      abort(cause, context, ": ", conditionMessage(e), data = list(parent = e))
    }
  })
}

#' List the first few items in a message: "3, 8, 9 and 12 more"
#'
#' @param items Atomic vector.
#' @param most Integer: how many to show.
#' @param quote String put on both sides of each item.
#' @noRd
enumerate <- function(items, most = 5L, quote = "") {
  shown <- toString(paste0(quote, utils::head(items, most), quote))
  hidden <- length(items) - most
  if (hidden > 0) paste(shown, "and", hidden, "more") else shown
}

#' Name rows in a message: "row 3" or "rows 3, 8"
#'
#' @param rows Integer or character vector.
#' @noRd
name_rows <- function(rows) {
  paste(if (length(rows) == 1L) "row" else "rows", enumerate(rows))
}
