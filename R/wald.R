# Wald tests and intervals, under any covariance.

wald_table <- function(estimate, error, df) {
  statistic <- estimate / error
  p <- 2 * pt(-abs(statistic), replace(df, df == 0, NaN))
  letter <- if (any(is.finite(df))) "t" else "z"
  table <- cbind(estimate, error, statistic, p)
  colnames(table) <- c(
    "Estimate",
    "Std. Error",
    paste(letter, "value"),
    paste0("Pr(>|", letter, "|)")
  )
  table
}

two_sided_quantile <- function(level, df) {
  check_level(level)
  qt((1 + level) / 2, replace(df, df == 0, NaN))
}

interval_labels <- function(level) {
  percents <- 50 * (1 + c(-level, level))
  paste(format(percents, digits = 3L, trim = TRUE, scientific = FALSE), "%")
}

wald_interval <- function(estimate, error, df, level) {
  margin <- two_sided_quantile(level, df) * error
  ends <- cbind(estimate - margin, estimate + margin)
  colnames(ends) <- interval_labels(level)
  ends
}

match_columns <- function(parm, estimates) {
  columns <- if (is.character(parm)) {
    match(parm, names(estimates))
  } else {
    rethrow(seq_along(estimates)[parm], "bad_argument", "`parm` cannot be used")
  }
  if (anyNA(columns)) {
    abort(
      "bad_argument", "`parm` has coefficients that the fit lacks: ",
      enumerate(parm[is.na(columns)]), "."
    )
  }
  columns
}

f_test <- function(statistic, df1, df2) {
  p <- if (isTRUE(df1 > 0 && df2 > 0)) {
    pf(statistic, df1, df2, lower.tail = FALSE)
  } else {
    NA
  }
  c(statistic = statistic, df2 = df2, p.value = p)
}

#' The Wald test that contrasts are zero
#'
#' @param covariance The value of `testing_covariance()`.
#' @param contrasts Matrix with a contrast of the coordinates in each column.
#' @return The numbers `statistic` (F), `df2` and `p.value`.
#' @noRd
wald_test <- function(model, covariance, contrasts) {
  if (!is.null(covariance$sandwich) && ncol(contrasts) > 0L) {
    test <- cluster_wald_test(covariance$sandwich, covariance$matrix, contrasts)
    return(test[c("statistic", "df2", "p.value")])
  }
  known <- cluster_wald_test(model, covariance$matrix, contrasts, df = Inf)
  f_test(known[["statistic"]], ncol(contrasts), covariance$df[1L])
}

#' The small-sample Wald test that some contrasts have given values
#'
#' Hotelling's T-squared approximation of Tipton and Pustejovsky (2015).
#'
#' @param covariance Matrix: the covariance of the coordinates.
#' @param contrasts As for `joint_df()`.
#' @param df Number: the degrees of freedom of the covariance; Inf if known.
#' @param null Numbers: the contrasts' values under the hypothesis.
#' @return The numbers `df1`, `df2`, `statistic` (F) and `p.value`. All but the
#'   first are NA if the clusters are too few for the test, or if the
#'   covariance is blind to a contrast.
#' @noRd
cluster_wald_test <- function(
  sandwich,
  covariance,
  contrasts,
  df = joint_df(sandwich, contrasts),
  null = 0
) {
  q <- ncol(contrasts)
  result <- c(df1 = q, df2 = NA, statistic = NA, p.value = NA)
  blind <- any(blind_contrasts(covariance, contrasts))
  if (q == 0L || blind || !isTRUE(df > q - 1)) {
    return(result)
  }
  spread <- crossprod(contrasts, covariance %*% contrasts)
  errors <- sqrt(diag(spread))
  correlation <- spread / tcrossprod(errors)
  if (anyNA(correlation) || rcond(correlation) < 1e-13) {
    return(result)
  }
  z <- (crossprod(contrasts, sandwich$core$coordinates) - null) / errors
  statistic <- sum(z * solve(correlation, z)) / q * (1 - (q - 1) / df)
  df <- df - q + 1
  result[-1L] <- c(df, statistic, pf(statistic, q, df, lower.tail = FALSE))
  result
}
