# The one way from a fit back to its rows, in memory or in parts.

#' Call `action(source)` on the rows of positive weight that a fit was made from
#'
#' @param fit A `"qglm"` fit.
#' @param changes Named list: a `formula` or a `cluster` expression to read in
#'   place of the call's own.
#' @noRd
with_fit_source <- function(fit, action, changes = list()) {
  if (!is.null(fit[["parts"]])) {
    model <- stored_model(fit, changes)
    return(with_parts_source(
      model,
      family_engine(fit$family),
      function(source) {
        action(check_same_rows(source, fit, changes))
      }
    ))
  }
  if (length(changes) == 0L) {
    return(action(fit_chunk(fit)))
  }
  frame <- build_frame(stored_model(fit, changes))
  chunk <- frame_chunk(frame, family_engine(fit$family), fit$contrasts)
  action(check_same_rows(with_cluster(chunk, frame), fit, changes))
}

# What read_call() gave when the fit was made.
stored_model <- function(fit, changes = list()) {
  read_qglm_call(stored_call(fit, changes), environment(fit$terms))
}

# The fit's call, with the values that the fit keeps in place of their names.
stored_call <- function(fit, changes = list()) {
  call <- fit[["call"]]
  call$formula <- fit_terms(fit)
  if (inherits(fit[["parts"]], "data_parts")) {
    call$data <- fit$parts
  } else if (!is.null(fit[["data"]])) {
    call$data <- fit[["data"]]
  }
  call$contrasts <- fit$contrasts
  call[names(fit[["looked_up"]])] <- fit[["looked_up"]]
  call[names(changes)] <- changes
  call
}

#' The arguments that were looked up in the caller's frame, which does not last
#'
#' @param given The value of `read_qglm_call()`.
#' @param call The call that it was given.
#' @return A named list, or NULL.
#' @noRd
looked_up_arguments <- function(given, call) {
  cluster <- given$call[["cluster"]]
  c(
    if (!identical(cluster, call[["cluster"]])) list(cluster = cluster),
    if (is.language(call[["na.action"]])) list(na.action = given$na_action)
  )
}

#' The data, if a fit must keep them to find them again
#'
#' Methods look in the formula's environment, so a fit stays small whenever the
#' data can be found there.
#'
#' @param given The value of `read_call()`.
#' @param env Environment in which the call was made.
#' @noRd
unreachable_data <- function(given, env) {
  home <- environment(given$formula) %||% emptyenv()
  name <- given$call[["data"]]
  reachable <- identical(env, home) ||
    inherits(given$data, "data_parts") ||
    (is.name(name) && identical(get0(as.character(name), home), given$data))
  if (!reachable) given$data
}

fit_terms <- function(fit) {
  fit[["terms"]] %||%
    abort(
      "unsupported", "This needs a formula, but the fit was made from a matrix."
    )
}

check_same_rows <- function(source, fit, changes) {
  if (length(changes) > 0L && source$survey$rows < fit$survey$rows) {
    abort(
      "different_rows",
      if (is.null(changes$formula)) "`cluster` is" else "The added terms are",
      " missing in some rows of the fit. Fit the model without those rows."
    )
  }
  totals <- c("rows", "weight", "weighted_sum")
  same <- nearly_equal(source$survey[totals], fit$survey[totals], 1e-10)
  same_columns <- !is.null(changes$formula) ||
    identical(source$names, names(fit$coefficients))
  if (!same || !same_columns) {
    abort_changed_data()
  }
  if (is.null(changes$formula) && !has_fitted_values(source, fit)) {
    abort_changed_data()
  }
  source
}

# Whether the fit's coefficients leave its own residuals, in any order.
has_fitted_values <- function(source, fit) {
  source <- unseparated(source, fit)
  found <- fitted_rows(source, fit_engine(fit), fit$core, only_totals)$pearson
  # An exact fit's residuals are only rounding.
  allowed <- sum(1e-8 * fit$pearson, 1e-14 * fit$null.deviance, na.rm = TRUE)
  identical(found, fit$pearson) || isTRUE(abs(found - fit$pearson) <= allowed)
}
