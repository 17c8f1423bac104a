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

abort_needs_rows <- function() {
  abort(
    "needs_rows", "This needs every row in memory, but the data are in parts."
  )
}

abort_no_rows <- function() {
  abort(
    "bad_data",
    "There are no rows to fit: none is complete and has positive weight."
  )
}

abort_changed_data <- function() {
  abort("bad_data", "The data have changed since the fit.")
}
