#' The working association of a GEE fit
#'
#' @param fit A [qgee()] fit.
#' @return A list of class `"working_association"`:
#'   * `association` and `corstr`, as in [qgee()];
#'   * `parameters`: the correlations or odds ratios in use, by name;
#'   * `matrix`: their value for each pair of waves, with 1 on the diagonal.
#'     Without `waves` it is that of the largest cluster. Past 1000 rows it is
#'     `NULL`;
#'   * `shrinkage`: the factor by which log odds ratios were multiplied, 1 if
#'     they were left alone;
#'   * `held`: whether correlations were held inside their valid range.
#'
#'   [as.matrix()] gives the matrix.
#' @examples
#' fit <- qgee(outcome ~ treat + baseline, binomial, respiratory_trial,
#'   id = id, waves = visit, corstr = "unstructured", association = "odds_ratio"
#' )
#' working_association(fit)
#' @export
working_association <- function(fit) {
  check_fit(fit, "qgee")
  structure(
    list(
      association = fit$association,
      corstr = fit$corstr,
      parameters = association_parameters(fit),
      matrix = association_matrix(fit),
      shrinkage = fit$shrinkage,
      held = fit$held
    ),
    class = "working_association"
  )
}

association_parameters <- function(fit) {
  working <- fit$core$working
  layout <- fit$layout
  if (working$form == "independence") {
    return(numeric())
  }
  lag_names <- function(lags) paste("lag", signif(lags * layout$unit, 6L))
  if (working$form == "ar1") {
    return(setNames(working$alpha, lag_names(1)))
  }
  if (working$form == "exchangeable") {
    return(c(`any pair` = working$alpha))
  }
  if (fit$corstr %in% ordered_structures) {
    parameter <- pair_parameters(layout, fit$spec)
    cells <- match(seq_len(max(parameter)), parameter)
    lags <- wave_lags(layout)[cells]
    return(setNames(working$table[cells], lag_names(lags)[seq_along(lags)]))
  }
  pairs <- which(lower.tri(working$table), arr.ind = TRUE)
  setNames(
    working$table[pairs],
    paste0(layout$waves[pairs[, 2L]], ":", layout$waves[pairs[, 1L]])
  )
}

association_matrix <- function(fit) {
  working <- fit$core$working
  waves <- fit$layout$waves %||% seq_len(fit$layout$largest)
  size <- length(waves)
  if (size > most_dense_waves) {
    return(NULL)
  }
  values <- switch(
    working$form,
    independence = as.double(fit$spec$odds_ratio),
    exchangeable = working$alpha,
    ar1 = working$alpha^wave_lags(fit$layout),
    by_wave = working$table
  )
  values <- matrix(values, size, size, dimnames = list(waves, waves))
  diag(values) <- 1
  values
}

#' @export
as.matrix.working_association <- function(x, ...) {
  x$matrix %||% abort("too_large", "There are too many waves for a matrix.")
}

#' @export
print.working_association <- function(x, digits = 3L, ...) {
  cat(association_label(x), "\n", sep = "")
  if (length(x$parameters) > 1L && x$corstr %in% c("unstructured", "fixed")) {
    print(x$matrix, digits = digits)
  } else if (length(x$parameters) > 0L) {
    print(x$parameters, digits = digits)
  }
  writeLines(strwrap(association_notes(x)))
  invisible(x)
}

association_label <- function(x) {
  kind <- if (x$association == "odds_ratio") "odds ratio" else "correlation"
  paste0("Working ", kind, ": ", x$corstr)
}

association_notes <- function(x) {
  c(
    character(),
    if (x$shrinkage < 1) {
      paste0(
        "The log odds ratios were shrunk by a factor of ", x$shrinkage,
        ", to keep every working covariance safely positive definite."
      )
    },
    if (x$held) {
      paste(
        "The estimated working correlation was outside its valid range or gave",
        "no root, and was held well inside that range. Robust errors do not",
        "rely on it."
      )
    }
  )
}
